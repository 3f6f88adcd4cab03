"""Finds the names that tell of a secret, such as DB_PASSWORD, and says how much each tells."""

import re
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from council_gate.redaction.word_search import WordSearch


class Tells(IntEnum):
    NOTHING = 0
    LITTLE = 1
    """Its value is a secret if it was drawn at random."""
    KEY = 2
    """Its value is a secret unless it is a word."""
    PASSWORD = 3
    """People choose its value, so that may be a word."""


class Name(NamedTuple):
    start: int
    end: int
    tells: Tells


_LONGEST = 80
_STEMS = (
    b"pass pw psk pepper _pat secret salt sig= signature= token key cred auth cookie login mnemonic"
)
_STEM_SEARCH = WordSearch(_STEMS.split())
_REST = re.compile(rb"[\w-]{0,80}")
# Most names in source stand far from any literal, and from anything that could be a password.
_REST_IN_SOURCE = re.compile(
    rb"""[\w-]{0,80}+(?=[^\n"'`\d!]{0,160}+(?:[^\n]|(?<=[=(:\\\r])\n)|[ :=]{1,3}[a-z]{14})"""
)
_BACKWARDS = re.compile(rb"[\w.-]*")

_PASSWORD = (
    r".*(?:password|passwd|passphrase|passcode|pwd|secret)|psk|mnemonic"
    r"|(?:db|root|admin|user|require|store|key|ssh|smtp|bind|mail|ftp)?(?:pass|pw)"
)
_KEY = (
    r".*token|(?:api|access|secret|private|auth|app|master|account|license)key|credentials?|creds"
    r"|(?:master|basic)?auth|authorization|salt|pepper|pat"
)
_HINT = rf"(?:{_PASSWORD}|{_KEY})s?|.*keys?|sig|signature|cookie|login"
_SECRET_KEY = (
    r"api|access|secret|private|auth|app|application|master|account|licen[cs]e|signing|sign|client"
    r"|encryption|crypto|hmac|jwt|aes|shared|preshared|subscription|admin|service|session|write"
)
# After the telling word these change nothing: SECRET_KEY_BASE, password_prod.
_AFTERTHOUGHT = (
    r"value|val|base|b|hex|str|string|text|plain|raw|bytes|prod|production|dev|test|staging|live"
    r"|local|old|new|default|v|confirm|confirmation"
)
_CHECKSUM = (
    r"sha|md|(?:check|sha)?sum|digest|integrity|fingerprint|thumbprint|commit|rev(?:ision)?|etag"
)
_ABOUT_A_SECRET = (
    rf"{_CHECKSUM}|ids?|names?|ur[il]|endpoint|path|file|dir|type|ref|arn|version|regexp?|pattern"
    r"|chars|alphabet|format|address"
)
_NO_SECRET = r"public|pub|publishable|cache|idempotency|partition|sort|foreign|gpg|host|page"
_ACTION = (
    r"get|read|load|fetch|find|reset|check|generate|forgot|change|show|hide|enter|invalid|wrong"
    r"|require|use|has|is|ask|prompt|existing|missing|no"
)


def telling_names(text: str, lowered: bytes, in_source: bool) -> Iterator[Name]:
    rest = _REST_IN_SOURCE if in_source else _REST
    end = 0
    for at, _ in _STEM_SEARCH.places(lowered):
        if at < end or not (after := rest.match(lowered, at)):
            continue
        before = _BACKWARDS.match(lowered[max(at - _LONGEST, 0) : at][::-1])
        assert before
        start, end = at - before.end(), after.end()
        if tells := what_it_tells(text[start:end]):
            yield Name(start, end, tells)


def words_of(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", name)]


@lru_cache(1 << 14)
def what_it_tells(name: str) -> Tells:
    words = words_of(name)
    while len(words) > 1 and re.fullmatch(_AFTERTHOUGHT, words[-1]):
        words.pop()
    if not words or re.fullmatch(_ABOUT_A_SECRET, words[-1]):
        return Tells.LITTLE if words[-2:] == ["secret", "id"] else Tells.NOTHING
    before, last = ["", *words][-2:]
    if re.fullmatch(_PASSWORD, last) or (before, last) == ("secret", "key"):
        is_action = any(re.fullmatch(_ACTION, word) for word in words)
        return Tells.KEY if is_action else Tells.PASSWORD
    if re.fullmatch(_NO_SECRET, before):
        return Tells.NOTHING
    if re.fullmatch(_KEY, last) or (last == "key" and re.fullmatch(_SECRET_KEY, before)):
        return Tells.KEY
    if "password" in words:
        return Tells.KEY
    return Tells.LITTLE if any(re.fullmatch(_HINT, word) for word in words) else Tells.NOTHING


def is_about_a_checksum(name: str) -> bool:
    """It names a digest, or the file or package that one is of."""
    if re.search(r"/|\.(?!key|pat|pass|auth)[a-z]{1,4}$", name):
        return True
    return any(re.fullmatch(f"{_CHECKSUM}|hash|release", word) for word in words_of(name))


def names_no_secret(name: str) -> bool:
    """Its value is something else, whatever stands near it."""
    if is_about_a_checksum(name):
        return True
    last = "".join(words_of(name)[-1:])
    return bool(re.fullmatch(f"{_ABOUT_A_SECRET}|user(?:name)?|host|email|model|database", last))
