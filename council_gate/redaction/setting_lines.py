"""Splits a settings file into what is plainly structure, and values, which are all the rest.

A hunk may start anywhere, even inside a string, so no parser could read it. Each line is split
alone, and text that fits no form is a value: what is not understood is hidden, never shown.
"""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from council_gate.redaction.random_runs import has_random_run
from council_gate.redaction.values import is_key_like, is_password_like, is_random


class Format(Enum):
    DOTENV = auto()
    FLAT = auto()
    """INI and the like, where a value runs to the end of its line."""
    TABLES = auto()
    """TOML, and text of no known kind: sections, with lists and maps in brackets."""
    TREE = auto()
    """YAML and JSON."""
    XML = auto()


class Value(NamedTuple):
    start: int
    end: int
    key: str = ""
    """Its own, or that of the list or block around it, if that is in sight."""
    is_item: bool = False
    """It has no key of its own."""
    is_bare: bool = False
    """A shell that read its line would split it into words."""
    in_comment: bool = False


HOLE = "\0"
"""Stands for each character of a template's expression."""
QUOTED = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\n]|'')*+'"""
_ENCRYPTED = r"\$ANSIBLE_VAULT;[\d.]+;AES256|ENC\[AES256_GCM,\S+\]"
NO_VALUE = rf"true|false|null|~|\$\{{\w+\}}|\$[A-Z_]+|-{{3,5}}(?:[A-Z\d ]+-{{5}})?|{_ENCRYPTED}"
"""What stands in a value's place and is no secret."""

_LONGEST_KEY = 200
_WORD = rf"[\w/.@{HOLE}](?:[\w/.@{HOLE}-]|::)*+"
_SIGN = r"""(?P<sign>[ \t]*+(?:=(?!=++(?![^\s"']))|:(?!\S)|(?<=["']):)[ \t]*+)"""
_KEY = rf"(?P<key>{QUOTED}|<<|:?{_WORD}(?:[ \t]++{_WORD}){{0,4}}+){_SIGN}"
_INDENT = r"[\ufeff \t]*+(?:-(?:[ \t]++|$))*+"
_SECTION = r"""\[\[?(?P<name>[\w .:/@"-]++)\]\]?[ \t]*+(?=#|$)"""
_BLOCK_OR_ANCHOR = r"(?:(?:[&!]\S++ ++)?[|>][-+\d]*+|[&*][a-z_-]++) *+(?=(?<= )#|$)"
_VARIABLE = r"^export\s|^[A-Z_][A-Z\d_]*$"
_NO_VARIABLE = r"""^\d+[a-z]+\d[^._-]*$|^[^"'.]*@[^.]*$|-$|^[^(]*\)"""
_PLAIN = r"(?:(?![ \t]#).)*+"
_STARTS_IN_BRACKETS = r"""[\[\]{}"']|(?:[\d.-]++|true|false|null) *+(?:[,}\]]|// )"""
_END = r"\s*+(?:#|$)"
# A value or a list's item that is commented out. Prose has a space after its sign.
_ONE_WORD_COMMENT = rf"""\s*+[#;](?:\s*+(?:- |(?=["'])))?(?!!/)([^\s#;=-]\S*+){_END}"""
_PADDED = r"""["']?[A-Za-z\d+/]*[a-z][A-Za-z\d+/]*==?["']?,?"""
_UP_TO_A_SIGN = r"""(?P<key>\S*?)(?:=|:(?!\S)|(?<=["']):)"""
_KEY_IN_A_COMMENT = r"""[:("'`]*+(?:[\w./-]|::)*+[)"'`]*+"""
_IN_BRACKETS = (
    rf"(?P<comment>(?<!\S)(?:#|// ).*)|(?P<mark>[\[\]{{}}])|{_KEY}"
    rf"""|{QUOTED}|["'].*|[^\s,](?:(?![ \t]#| // )[^,\[\]{{}}])*+"""
)
_IN_XML = (
    r"<!--(?P<comment>(?s:.)*?)(?:-->|\Z)|<!\[CDATA\[(?P<data>(?s:.)*?)(?:\]\]>|\Z)|<!DOCTYPE[^>]*+"
    rf"|<(?P<closes>/)?\??(?P<tag>[A-Za-z][\w:.-]*+)(?=[\s/>])|[/?]?>|(?P<key>[\w:.-]++)=(?={QUOTED})"
    rf"|(?<==)(?P<attribute>{QUOTED})|(?P<text>\S[^<\n]*+)"
)
_CLOSES_ITS_QUOTES = r"""(?:[^"'\\#]|(?<=\S)#|\\.|"(?:[^"\\]|\\.)*+"|'[^']*+')*+(?:#.*)?"""


def values(text: str, form: Format) -> Iterator[Value]:
    if form is Format.XML:
        yield from _in_xml(text)
        return
    lines = list(re.finditer(r".*[^\r\n]", text))
    # After a quote that is left open, a shell reads the other quotes inside out.
    are_quotes_in_doubt = form is Format.DOTENV and not all(
        re.fullmatch(_CLOSES_ITS_QUOTES, line[0]) for line in lines
    )
    above: list[tuple[int, str]] = []
    for line in lines:
        for value in _on_a_line(line[0], form, above):
            if are_quotes_in_doubt:
                value = value._replace(is_bare=True, in_comment=False)
            yield value._replace(start=line.start() + value.start, end=line.start() + value.end)


def inside_quotes(value: Value, text: str) -> tuple[int, int]:
    """Without the space and quotes at its edges."""
    written = text[value.start : value.end]
    inside = written.strip().strip("\"'")
    start = value.start + written.index(inside)
    return start, start + len(inside)


def with_holes(pattern: str, text: str) -> str:
    """What matches is to stay in sight, and every offset stays as it is."""
    return re.sub(pattern, lambda found: re.sub(r"[^\r\n]", HOLE, found[0]), text)


def _on_a_line(line: str, form: Format, above: list[tuple[int, str]]) -> Iterator[Value]:
    """`above` holds the column and name of each key around this line, and is kept up to date."""
    at = _end_of(_INDENT, line, 0)
    if line.startswith(("#", "// "), at) or (form is Format.FLAT and line.startswith(";", at)):
        yield from _in_comment(line, at)
        return
    section = re.compile(_SECTION).match(line, at)
    if section and form in (Format.FLAT, Format.TABLES) and _is_a_key(section["name"]):
        yield from _in_comment(line, section.end())
        return
    while above and above[-1][0] >= at:
        above.pop()
    entry = re.compile(_KEY).match(line, at)
    if not entry or not _is_a_key(entry["key"], entry["sign"]):
        key = above[-1][1] if above else ""
        yield from _rest(line, Value(at, len(line), key, is_item=True, is_bare=True), form)
        return
    key = entry["key"].strip("\"'")
    if form is not Format.DOTENV:
        above.append((at, key))
    rest = Value(entry.end(), len(line), key)
    if entry["sign"][0] == "=" and (form is Format.DOTENV or re.search(_VARIABLE, key)):
        rest = rest._replace(is_bare=True)
        if entry["sign"] != "=":  # A shell runs the b of `A= b`.
            rest = rest._replace(key="", is_item=True)
    yield from _rest(line, rest, form)


def _rest(line: str, rest: Value, form: Format) -> Iterator[Value]:
    at = rest.start
    if form in (Format.TABLES, Format.TREE):
        if opening := re.compile(_BLOCK_OR_ANCHOR).match(line, at):
            yield from _in_comment(line, opening.end())
            return
        if re.compile(_STARTS_IN_BRACKETS).match(line, at):
            yield from _in_brackets(line, rest)
            return
    if quoted := re.compile(rf"(?:{QUOTED})(?=[ \t]++#|[ \t]*+$)").match(line, at):
        value = rest._replace(end=quoted.end(), is_bare=False)
    elif form is Format.FLAT:
        value = rest
    elif line.startswith(" #", at - 1):
        value = rest._replace(end=at)
    else:
        value = rest._replace(end=_end_of(_PLAIN, line, at))
    yield value
    yield from _in_comment(line, value.end)


def _in_brackets(line: str, rest: Value) -> Iterator[Value]:
    key, is_item = rest.key, rest.is_item
    for token in re.compile(_IN_BRACKETS).finditer(line, rest.start):
        if token["comment"]:
            yield from _in_comment(line, token.start())
        elif token["mark"]:
            is_item = True
            if token["mark"] != "[":  # Only a list's items belong to the key before it.
                key = ""
        elif not token["key"]:
            is_bare = rest.is_bare and not re.fullmatch(QUOTED, token[0])
            yield Value(*token.span(), key, is_item, is_bare)
            is_item = True
        elif _is_a_key(token["key"], token["sign"]):
            key, is_item = token["key"].strip("\"'"), False
        else:
            yield Value(*token.span("key"), is_item=True)


def _in_xml(text: str) -> Iterator[Value]:
    tag = key = ""
    for token in re.finditer(_IN_XML, text):
        if token["tag"]:
            tag = "" if token["closes"] else token["tag"][:_LONGEST_KEY]
        elif token["key"]:
            key = token["key"]
        elif token["attribute"]:
            yield Value(*token.span(), key)
        elif token["text"]:
            yield Value(*token.span(), f"<{tag}>", is_item=not tag)
        elif token.lastgroup:
            is_comment = token.lastgroup == "comment"
            for line in re.compile(r"[^\r\n]+").finditer(text, *token.span(token.lastgroup)):
                yield Value(*line.span(), f"<{tag}>", in_comment=is_comment)


def _in_comment(line: str, at: int) -> Iterator[Value]:
    """A setting that is commented out, and any word before it that looks like a password."""
    alone = re.match(_ONE_WORD_COMMENT, line)
    for word in re.compile(r"\S++").finditer(line, at):
        start = _end_of(r"[#;]*+", line, word.start())
        written = line[start : word.end()]
        is_base64 = len(written.strip("\"',")) % 4 == 0 and re.fullmatch(_PADDED, written)
        if is_base64 and re.compile(_END).match(line, word.end()):
            yield Value(start, word.end(), in_comment=True)
        elif setting := re.compile(_UP_TO_A_SIGN).match(line, start):
            is_key = _is_a_key_in_a_comment(setting["key"])
            yield Value(setting.end() if is_key else start, len(line), in_comment=True)
            return
        elif _may_be_a_secret(written) or (alone and alone.start(1) == start):
            yield Value(start, word.end(), in_comment=True)


def _may_be_a_secret(word: str) -> bool:
    bare = word.strip("\"'`().,")
    steps = re.split(r"[/?&:@]", bare.partition("#")[0])  # A webhook's address holds its key.
    return is_password_like(bare) or any(map(is_key_like, (bare, *steps)))


def _is_a_key_in_a_comment(word: str) -> bool:
    is_plain = re.fullmatch(_KEY_IN_A_COMMENT, word) and not is_password_like(word)
    return bool(is_plain) and _is_a_key(word, "=")


def _is_a_key(key: str, sign: str = "") -> bool:
    """It is neither a token that stands as a key, nor the start of a value with `=` in it."""
    if len(key) > _LONGEST_KEY or (sign == "=" and re.search(_NO_VARIABLE, key)):
        return False
    is_mixed = key not in (key.lower(), key.upper())
    if (is_mixed or re.search(r"\d\D+\d", key)) and has_random_run(key.encode()):
        return False
    if sign != "=" or not is_mixed or " " in key:
        return True
    return not (is_password_like(key) or (key.replace("/", "").isalnum() and is_random(key)))


def _end_of(pattern: str, line: str, at: int) -> int:
    found = re.compile(pattern).match(line, at)
    return found.end() if found else at
