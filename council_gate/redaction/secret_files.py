"""Finds every value in a file that is there to hold secrets, whatever its keys are called."""

import re
from collections.abc import Iterator
from itertools import chain

from council_gate.redaction.default_commands import Commands, commands_with_defaults
from council_gate.redaction.hidden_code import may_be_code
from council_gate.redaction.hits import KEY_SIZE, Hit
from council_gate.redaction.setting_lines import (
    HOLE,
    NO_VALUE,
    QUOTED,
    Format,
    Value,
    inside_quotes,
    values,
    with_holes,
)
from council_gate.redaction.templates import (
    EXPRESSION,
    Default,
    controls_as_comments,
    values_in_templates,
)
from council_gate.redaction.values import is_password_like

_DOTENV = r"\.env(?:[._-][\w.-]+)?|[\w.-]+\.env"
# Files of logins, and where the secret stands in each.
_LOGINS = {
    r"[._]netrc": rf"\b(?:password|account)\s++({QUOTED}|\S+)",
    r"\.pgpass": r"(?m)^(?:[^\n:]*+:){4}(.+)",
    r"\.?htpasswd": r"(?m)^[^\n:]*+:(.+)",
    r"\.git-credentials": r"://(\S+)@",
    r"\.vault[_-]pass[\w.]*|[\w.-]+\.key": r"(?m)^\ufeff?(.+)",
}
_FORMATS = {
    **dict.fromkeys(("json", "yml", "yaml"), Format.TREE),
    **dict.fromkeys(("toml", "tfvars", "txt"), Format.TABLES),
    **dict.fromkeys(("ini", "cfg", "conf", "properties"), Format.FLAT),
    "xml": Format.XML,
}
_SUFFIX = rf"(?:\.auto)?\.(?:{'|'.join(_FORMATS)})"
_SECRETS = r"(?:secrets?|credentials?|creds|passwords?)"
_STAGE = r"(?:prod(?:uction)?|dev(?:elopment)?|stag(?:e|ing)|test(?:ing)?|local|live|qa|uat|ci)"
_NAMED = (
    rf"(?:^|[/._-]){_SECRETS}(?:[._-]{_STAGE})?(?:{_SUFFIX})?$"
    rf"|(?:^|/)\.?{_SECRETS}/{_STAGE}{_SUFFIX}$"
)
# An encrypted file may be saved decrypted, and a copy holds what its original does.
_COPY = r"(?:\.(?:dec|decrypted|bak|backup|old|orig)|~){1,3}$"
_ENCRYPTION = r"(?<=\w)\.(?:(?:en|de)c(?:rypted)?|sops)(?=(?:\.\w+){1,2}$)"
_NOT_THE_REAL_ONE = r"example|sample|template|\.dist$|\.(?:\w*sh|py|[cm]?[jt]s|rb|php|md)$"
_HOLDS_CODE_OR_TEXT = (
    r"(?:^|/)(?:\.github|\.circleci|tasks|bin|locales?|i18n|lang|schemas?|layout|drawable)/"
)
# Such a file does something with secrets, and holds none.
_ABOUT_SECRETS = r"(?:external|rotate|sync|fetch|get|load|scan|check|reset|forgot|change)[._-]"

# These say what a thing is, so members need them.
_LABELS = {
    Format.TREE: r"apiVersion|kind|name|namespace|type|image|uses|[\w.]+/hook",
    Format.XML: r"name|key|type|version|encoding|xmlns(?::\w+)?",
}
# SOPS's own key, for one recipient. In JSON and dotenv its line ends are escaped.
_ENCRYPTED_KEY = (
    r"-----BEGIN (AGE ENCRYPTED FILE|PGP MESSAGE)-----(?:(?!-----)[\s\S]){0,4000}+"
    r"-----END \1-----(?:\\[rn])*+"
)
_SOPS_FIELD = r'(?m)^[ \t]*+"(?:data": "ENC\[|mac": "ENC\[|recipient": "age1)'
_ONE_WORD = r"""(?![A-Z_]+=)[^\s\["']+\s*"""


def every_value(path: str, text: str, from_top: bool = True) -> Iterator[Hit]:
    if re.search(_NOT_THE_REAL_ONE, path.rpartition("/")[2].lower()):
        return
    original = re.sub(_ENCRYPTION, "", re.sub(_COPY, "", path.lower()))
    name = original.rpartition("/")[2]
    if re.fullmatch(_DOTENV, name):
        yield from _settings(text, Format.DOTENV)
    elif from_top and text.startswith("#!"):
        return
    elif login := next((form for form in _LOGINS if re.fullmatch(form, name)), None):
        yield from _logins(text, _LOGINS[login], may_be_a_script="vault" in name and not from_top)
    elif re.search(_NAMED, original):
        if re.match(_ABOUT_SECRETS, name) or re.search(_HOLDS_CODE_OR_TEXT, path):
            return
        form = _FORMATS.get(name.rpartition(".")[2], Format.TABLES)
        yield from _settings(text, form, may_be_a_script="." not in name and not from_top)


def _logins(text: str, field: str, may_be_a_script: bool) -> Iterator[Hit]:
    if re.search("-----(?:BEGIN|END) ", text):  # A key in armour, which may be a public one.
        return
    key = "" if may_be_a_script else "password"
    for found in re.finditer(field, text):
        in_comment = found[0].startswith("#") and found.start(1) > found.start()
        yield from _hits(Value(*found.span(1), key, in_comment=in_comment), text)


def _settings(text: str, form: Format, may_be_a_script: bool = False) -> Iterator[Hit]:
    """A template's expressions are code, so they stay in sight."""
    written = text
    text = with_holes(_ENCRYPTED_KEY, with_holes(EXPRESSION, controls_as_comments(text)))
    if _is_sops_json(text):
        form = Format.TREE
    defaults = list(values_in_templates(written))
    commands = commands_with_defaults(written, form) if defaults else Commands()
    hits = chain(
        _defaults(defaults, commands, written, form), _plain_values(text, form, may_be_a_script)
    )
    return (hit._replace(in_code=hit.in_code or commands.anywhere) for hit in hits)


def _plain_values(text: str, form: Format, may_be_a_script: bool) -> Iterator[Hit]:
    if form is Format.TABLES and not may_be_a_script and re.fullmatch(_ONE_WORD, text):
        yield from _hits(Value(0, len(text)), text)  # The whole file is one secret.
        return
    for value in values(text, form):
        if form in _LABELS and not value.is_item and re.fullmatch(_LABELS[form], value.key):
            continue
        if _is_from_sops(value, text):
            continue
        is_a_statement = may_be_a_script and value.is_item
        if is_a_statement and not is_password_like(text[value.start : value.end]):
            continue
        yield from _hits(value, text)


def _defaults(found: list[Default], commands: Commands, text: str, form: Format) -> Iterator[Hit]:
    for start, end, in_doubt in found:
        # To a shell, a default's opening quote may be the closing one of its setting.
        is_loose = form is Format.DOTENV and re.search(r"[\s;&|<>()]", text[start:end])
        in_code = in_doubt or start in commands.offsets or bool(is_loose)
        for line in re.compile(r"[^\r\n]+").finditer(text, start, end):
            for hit in _hits(Value(*line.span()), text):
                yield Hit(hit.start, hit.end, hit.kind, in_code=hit.in_code or in_code)


def _is_sops_json(text: str) -> bool:
    """SOPS writes this for any kind of file that it does not know."""
    return bool(re.search(_SOPS_FIELD, text)) and not re.search(r'(?m)^[^\s{}\]"]', text)


def _is_from_sops(value: Value, text: str) -> bool:
    """Its choice of what to encrypt, or its key as Azure wraps it, which has no armour."""
    if re.fullmatch(r"(?:sops_)?(?:un)?encrypted_(?:comment_)?regex", value.key):
        return True
    is_long = value.end - value.start > KEY_SIZE
    return is_long and bool(re.fullmatch(r"(?:\w+_)?enc", value.key)) and "vault_url" in text


def _hits(value: Value, text: str) -> Iterator[Hit]:
    start, end = inside_quotes(value, text)
    if start == end or re.fullmatch(NO_VALUE, text[start:end]):
        return
    in_code = may_be_code(value, text)
    if HOLE not in text[start:end]:
        yield Hit(start, end, "value", in_code=in_code)
        return
    for piece in re.compile(f"[^{HOLE}]+").finditer(text, start, end):
        if re.search(r"\w", piece[0]):
            yield Hit(*piece.span(), "value", in_code=in_code)
