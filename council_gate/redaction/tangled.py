"""Where a value may start in an expression that cannot be taken apart, or in a comment."""

import re
from collections.abc import Iterator

from council_gate.redaction.expressions import (
    AFTER_A_VALUE,
    FETCHES,
    GO_CALLS,
    GO_CHOOSES,
    LEADS,
    NUMBER,
    STRING,
    is_digs_default,
    is_plain,
    without_brackets,
)
from council_gate.redaction.values import is_password_like

_GO_LITERAL = rf""""(?:[^"\\]|\\.)*+"|`[^`]*+`|{NUMBER}"""
_OPENS_A_VALUE = rf"""(?!""[^"'`]*\Z)["'`\\]|&#?\w+;|%[qQ]?[({{\[]|{NUMBER}"""
_AFTER_AN_INTERPOLATION = r"""#\{[^{}]*+\}(?=[^"#]*?\w{6})"""
_PERHAPS_A_VALUE = (
    rf"(?:{LEADS}|{FETCHES}.*?[,{{])\s*(?={_OPENS_A_VALUE})|{_AFTER_AN_INTERPOLATION}"
)
_ONLY_A_CONDITION = r"\{[{%]-? *(?:else |el)?if\b(?!.*\$\w+ *:?=)"
_OR_BRACKETS = r"\bor\s+\("
_JINJA_CHOOSES = r"\b(?:coalesce|ternary)\("
# In a comment too: prose would have words between the call and its literal.
_ONLY_ARGUMENTS = (
    r'(?:\b(?:coalesce|ternary)|\(or|\bor(?=\s++[.$_"]))'
    r'(?:\s++(?:[.$_][\w.]*+|""|nil|true|false))*+\s[\s(]*+\Z'
)
_DIGS_AMONG_ESCAPES = rf"""{GO_CALLS}dig\s(?=[^|]*?\\")"""
_ANY_CHOICE = f"{GO_CHOOSES}|{_JINJA_CHOOSES}|{_DIGS_AMONG_ESCAPES}|{_OR_BRACKETS}"
_FUNCTION_OR_FIELD = r"[|(] *[a-z]+\d*[a-z]+\b|[ (]\$?\.Values[\w.]*"
_WORD = r"""[^\s"'`\\(){}\[\]|,]+"""


def where_values_may_start(tangled: str) -> Iterator[int]:
    if lead := re.search(_PERHAPS_A_VALUE, tangled):
        yield lead.end()
    yield from _choices(tangled)
    for literal in re.finditer(_GO_LITERAL, tangled):
        before, after = tangled[: literal.start()], tangled[literal.end() :]
        if literal[0] != '""' and is_digs_default(without_brackets(before), after):
            yield literal.start()
    if quoted := re.search(r"""(?s)["'`].*""", tangled[:-2]):
        ends_as_a_value = re.search(rf"""\w{{3}}[^"'`]*+["'`]+{AFTER_A_VALUE}""", quoted[0])
        words = re.findall(_WORD, re.sub(_FUNCTION_OR_FIELD, "", quoted[0]))
        if ends_as_a_value or any(map(is_password_like, words)):
            yield quoted.start()


def _choices(tangled: str) -> Iterator[int]:
    without_prose = re.sub(STRING, lambda string: re.sub(r"\w", "_", string[0]), tangled)
    chooses = _OR_BRACKETS if is_plain(tangled) else _ANY_CHOICE  # values_in() finds the others.
    up_to_a_choice = rf"(?s)(?!{_ONLY_A_CONDITION}).*?(?:{chooses}).*?(?<!\w\w)(?={_OPENS_A_VALUE})"
    if lead := re.match(up_to_a_choice, without_prose):
        yield lead.end()
    for opening in re.finditer(rf'(?<=[\s(])(?!"")(?:{_OPENS_A_VALUE})', tangled):
        if re.search(_ONLY_ARGUMENTS, without_brackets(tangled[: opening.start()])):
            yield opening.start()
