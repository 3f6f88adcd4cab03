"""Finds secrets that have no name: in an address, or in a command or a call that logs in."""

import re
from collections.abc import Iterator

from council_gate.redaction.hits import LONGEST, Hit
from council_gate.redaction.names import Tells, names_no_secret
from council_gate.redaction.places import PLAIN_WORD
from council_gate.redaction.values import is_commit, is_key_like, is_secret
from council_gate.redaction.word_search import WordSearch

_SECRET = rf"""(?P<secret>"[^"\n]{{1,200}}"|'[^'\n]{{1,200}}'|{PLAIN_WORD})"""
_LATER = r"\b(?:[^\n|;&]|\\\r?\n){0,200}?\s"
_AFTER_AN_ACCOUNT = r"""{}["'`]?(?:, ?| ?/ |:| )["'`]?(?P<secret>[\w!%*#@^+-]{{8,40}}+)(?![(./=])"""
# Each form is tried only where its first word stands.
_PASSWORDS = {
    b"://": rf"://[\w.%+@-]{{0,100}}:(?P<secret>[^\s/\"'\\<>]{{1,{LONGEST}}})@(?!sha256:)[\w\[$%{{]",
    b"identified ": rf"(?:IDENTIFIED (?:WITH \w+ )?BY |identified .{{0,40}}by (?=')){_SECRET}",
    b"curl ": rf"curl{_LATER}(?:-u|--user)[ =]?[\"']?[\w.@$-]*:{_SECRET}",
    b"mysql": rf"mysql\w{{0,20}}{_LATER}-p{_SECRET}",
    b"openssl ": rf"openssl{_LATER}-k {_SECRET}",
    b"sshpass": rf"sshpass -p ?{_SECRET}",
    b"ldap": rf"ldap\w{{0,20}}{_LATER}-w {_SECRET}",
    b"redis-cli": rf"redis-cli{_LATER}-a {_SECRET}",
}
_KEYS = {
    b" -u": rf" -[uU] ?\S{{1,80}}{_LATER}-[pP] ?{_SECRET}",
    b"appid=": r"appid=(?P<secret>[\w+/=-]{16,200})",
    b"user ": rf"(?i:user) (?:\w+ )?\w+ {_SECRET}(?=\r?\n|\Z)",
    b"{noop}": rf"\{{noop\}}{_SECRET}",
    b"@": _AFTER_AN_ACCOUNT.format(r"@(?<=\w@)[\w-]{1,60}\.[a-z.]{2,20}"),
    b"admin": _AFTER_AN_ACCOUNT.format(r"(?i:admin(?:istrator)?)"),
    b"bearer ": r"(?i:bearer) (?P<secret>[\w.~+/-]+=*)",
    b"sqlplus": r"sqlplus(?: -\w)* \w+/(?P<secret>[^\s@]+)",
    b"zip ": rf"zip (?:-\w+ )*?-P {_SECRET}",
    b"community ": rf"community {_SECRET}",
    b"root:": r"(?:(?<=[ -] )|(?<![^\n]))root:(?P<secret>[^\s:]+)\r?(?![^\n])",
    b"/user:": rf"(?i:/user:)\S+ {_SECRET}",
    b"$2": r"\$2[aby]\$\d\d\$(?P<secret>[\w./]{53})",
}
_NO_COMMIT = r"(?![\da-f]{40}\b)"
_RANDOM_KEYS = {
    b" -t ": rf" -t {_NO_COMMIT}(?P<secret>[A-Za-z\d+/]{{24,64}}+=*+)(?![\w.:/-])",
    b"/v": rf"/v\d/{_NO_COMMIT}(?P<secret>[A-Za-z\d]{{32,64}}+)(?![\w./-])",
}
_PASSWORD_ABROAD = (
    "senha|kennwort|mot de passe|wachtwoord|contraseña|hasło|lösenord|şifre|пароль|mật khẩu"
    "|密码|密碼|パスワード|비밀번호"
)
_IN_ANOTHER_LANGUAGE = (
    rf"""(?i:{_PASSWORD_ABROAD})["'*]{{0,2}} ?[:=\uff1a][ *`"']{{0,4}}(?P<secret>[\w!%*#@^+-]++)"""
)
# Of these the word comes last.
_BEFORE = {
    b"@tcp(": r"\w:(?P<secret>[^\s\"':]+)$",
    b"chpasswd": r"\w:(?P<secret>[^\s\"']+)[\"']? *\| *(?:sudo )?$",
    b"sudo -s": rf"echo {_SECRET} *\| *$",
}
_LITERAL = r"""(?=[^\s"']{0,40}?(?:[\d!*]|[a-z][A-Z]{2}))([^\s"'\\]{8,600}+)(?=\\?["'])"""
_OPEN_CALL = (
    r"(?:(?:auth|cred|jwt|hmac|crypt|secret|passw)(?:[\w.]|::|\(\)\.){0,40}+"
    r"|log_?in|auth|cred|conn|pdo|sql|sequelize|user|ldap|bind|smtp|ftp|ssh|client|hmac|sign"
    r"|verify|crypt|cipher|fernet|aes|jwt|keys|tokens|secret|passw|cookie|session|wifi|certificate"
    r"|keystore|vault|unlock|btoa|bot\b)"
    r"""[\w.]{0,30}+(?:::new)?["']?(?: ?[=:] ?)?[(\[{]"""
    r"""(?:"[^"\n]*+"|'[^'\n]*+'|[^"'()\[\];]|\[\]|\([^()\n]*+\))*+"""
    r"(?:\(\w?\\?)?\Z"
)
_ROW_OF_PASSWORDS = r"insert into [^;]*\b(?:pass|secret|token|api_key)[^;]*\Z"
_SPEAKS_OF_ONE = r"passw|secret|securestring|api[_ -]?key|(?:access|auth|api)[_ -]?token"
_HINTS_AT_A_KEY = r"key(?![a-z])|auth(?![a-z])|app_?id|client_?id|subscription"
_EARLIER_ARGUMENTS = r"(?:[^()]|\([^()]*\))*"
# The field, call or command that takes the literal, and nothing else on its line.
_ABOUT_A_COMMIT = (
    r"(?:(?:commit|checkout|revision)\w*|sha|re[fv])"
    rf"""(?:["']? *(?:=>|[:=]) *| |\({_EARLIER_ARGUMENTS})\Z"""
    rf"""|[(\[]["']git["'], ?["'][\w-]+["']{_EARLIER_ARGUMENTS}\Z"""
)
_SHORTEST_KEY = 24
_NAME_BEFORE = r"""([\w./-]+)["']? ?(?:=>|[:=]) ?\w?\Z"""
_REACH = 200

_AFTER = {
    **{word: (form, Tells.PASSWORD) for word, form in _PASSWORDS.items()},
    **{word: (form, Tells.KEY) for word, form in _KEYS.items()},
    **{word: (form, Tells.LITTLE) for word, form in _RANDOM_KEYS.items()},
}
_WORD_SEARCH = WordSearch([*_AFTER, *_BEFORE])
_SEARCH_ABROAD = WordSearch(_PASSWORD_ABROAD.encode().split(b"|"))


def logins(text: str, lowered: bytes) -> Iterator[Hit]:
    for at, word in _WORD_SEARCH.places(lowered):
        if word in _BEFORE:
            found = re.compile(_BEFORE[word]).search(text, max(at - _REACH, 0), at)
            yield from _hit(found, Tells.PASSWORD)
        else:
            form, tells = _AFTER[word]
            yield from _hit(re.compile(form).match(text, at), tells)
    yield from _in_another_language(text)
    yield from _literals(text)


def _in_another_language(text: str) -> Iterator[Hit]:
    if any(_SEARCH_ABROAD.places(text.lower().encode(errors="replace"))):
        for found in re.finditer(_IN_ANOTHER_LANGUAGE, text):
            yield from _hit(found, Tells.KEY)


def _hit(found: re.Match[str] | None, tells: Tells) -> Iterator[Hit]:
    if not found:
        return
    start, end = found.span("secret")
    if found["secret"][0] in "\"'":
        start, end = start + 1, end - 1
    if is_secret(found.string[start:end], tells):
        yield Hit(start, end, "password")


def _literals(text: str) -> Iterator[Hit]:
    for quote in "\"'":  # A pattern that starts with one fixed character is found far faster.
        for literal in re.finditer(quote + _LITERAL, text):
            start, end = literal.span(1)
            if user := re.compile(r"[a-z]\w{1,20}:(?=[^:/]{6,}$)").match(text, start, end):
                start = user.end()
            # An address or a list of options may hold a secret, but is none itself.
            tells = Tells.LITTLE if re.search(r"[:/=,]", text[start:end]) else Tells.KEY
            if _is_in_a_login(literal) and is_secret(text[start:end], tells):
                yield Hit(start, end, "secret")


def _is_in_a_login(literal: re.Match[str]) -> bool:
    """It is given to a call that logs in or signs, or its statement speaks of a secret."""
    text, start, end = literal.string, literal.start(), literal.end() + 1
    before = text[max(start - _REACH, 0) : start].lower()
    after = text[end : end + _REACH].partition("\n")[0].lower()
    on_its_line = before.rpartition("\n")[2]
    speaks = re.search(_SPEAKS_OF_ONE, f"{on_its_line} {after}")
    if len(literal[1]) >= _SHORTEST_KEY and is_key_like(literal[1]) and not is_commit(literal[1]):
        speaks = speaks or re.search(_HINTS_AT_A_KEY, on_its_line)
    if not (speaks or re.search(f"{_OPEN_CALL}|{_ROW_OF_PASSWORDS}", before)):
        return False
    if is_commit(literal[1]) and re.search(_ABOUT_A_COMMIT, on_its_line):
        return False
    if re.match(r":| ?=>", after):  # It is a field's name.
        return False
    name = re.search(_NAME_BEFORE, on_its_line[-80:])
    return not (name and names_no_secret(name[1]))
