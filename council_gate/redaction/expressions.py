"""One expression of Helm, Jinja or ERB, and which of its literals are values.

A template may be filled in before its file is parsed, or after, so escaped and nested quotes can be
paired in several ways. Only a plain expression, which has none, is taken apart.
"""

import re
from collections.abc import Iterator

from council_gate.redaction.values import is_password_like, is_setting

_TEXT = r"""(?:(?!#\{|<%|\{[{%])[^"'`\\\n])*+"""
STRING = rf"""(?<![\w"'$?])(?:"{_TEXT}"|'{_TEXT}')(?![\w"'])"""
NUMBER = r"(?<![\w.$])-?(?:0x[\da-fA-F]+|\d[\d_.]{2,}\d)"
LITERAL = f"{STRING}|{NUMBER}"
_PLAIN = rf"(?:{STRING}|[\w\s.$|(),:=!?<>+~*&@\[\]{{}}-])*+"
# ERB's tags make one program, so a quote in an earlier tag turns the later strings inside out.
_GOES_ON_IN_RUBY = (
    r"(?:[^\w$@!#]|![=~]|(?:if|unless|while|until|and|or|rescue|then|in)\b).*[A-Za-z]"
)

_IN_BRACKETS = r"\((?:[^()]|\([^()]*+\))*+\)"
_GO_ARGUMENT = rf"(?: +(?:[.$][\w.]*+|{STRING}|{_IN_BRACKETS}[\w.]*+))"

# A printed string that holds braces passes an expression on to another program.
_PRINTS = r"""^\{\{-?(?! *["'`]+(?:\{\{|\}\}))|^<%=(?! *(?:`|"#\{))"""
LEADS = (
    r"\b(?:default|(?:default_)?value) ?=|\bd\(|(?:\|\||\belse\b| [?:] )[\s(]*"
    rf"|\b(?:default|b64enc|quote|or)[\s(]+|{_PRINTS}"
)
_ARGUMENT = rf"(?:[^(),]|{_IN_BRACKETS})++"
FETCHES = r"""\b(?:fetch[( ]|get["'\]]*\()"""
_BEFORE_A_VALUE = rf"(?=((?:{LEADS}|{FETCHES}{_ARGUMENT}(?:,|\) *\{{))\s*))"
_BEFORE_A_NAME = (
    rf"(?:\w\[|{FETCHES}|\b(?:include|template|define)[ (]|\blookup\( *{STRING},"
    rf"|(?<![\w$.])(?:index|get|lookup){_GO_ARGUMENT}*+)\s*\Z"
)
GO_CALLS = r"(?:\{\{-?|[(|=]|\b(?:if|with|range))\s*"
# Any argument of these may be the one that is printed.
GO_CHOOSES = rf"{GO_CALLS}(?:or|coalesce|ternary)\s"
_AMONG_CHOICES = rf"(?:{GO_CHOOSES}[^(|]*+|[|.]\s*ternary\s*\([^(]*+)[\s(]*+\Z"
_AMONG_DIGS_ARGUMENTS = r"""(\|\s*+)?\bdig\s++["`.$_][^(|]*+\Z"""
AFTER_A_VALUE = r" *+(?:\| *(?:b64enc|quote)|(?:if|unless)\b)"
# YAML doubles a quote to escape it. After an empty string comes what no password looks like.
_AFTER_AN_EMPTY_STRING = r"[)\]},].* | +(?:[^\w\s]|(?:if|else|or|and)\b)|[)\]}%-]\W*\Z"


def is_plain(code: str) -> bool:
    if not re.fullmatch(_PLAIN, code[2:-2]):
        return False
    after_empty = (code[value.end() :] for value in values_in(code) if value[0] == "''")
    return all(re.match(_AFTER_AN_EMPTY_STRING, rest.partition("''")[0]) for rest in after_empty)


def values_in(code: str) -> Iterator[re.Match[str]]:
    """A bracket or a comma in an earlier string is not the call's."""
    without_text = re.sub(STRING, lambda string: re.sub("[(),|]", "_", string[0]), code)
    starts = {lead.end(1) for lead in re.finditer(_BEFORE_A_VALUE, without_text)}
    for literal in re.finditer(LITERAL, code):
        before, after = without_text[: literal.start()], without_text[literal.end() :]
        if literal.start() in starts or _seems_a_value(literal[0][1:-1], before, after):
            yield literal


def _seems_a_value(inside: str, before: str, after: str) -> bool:
    is_a_separator = len(inside) <= 2 and before.endswith("join ")
    if is_a_separator or re.search(_BEFORE_A_NAME, before):
        return False
    if is_password_like(inside) or re.match(AFTER_A_VALUE, after):
        return True
    flat = without_brackets(before)
    return bool(inside and (re.search(_AMONG_CHOICES, flat) or is_digs_default(flat, after)))


def is_digs_default(flat_before: str, after: str) -> bool:
    """Helm's `dig` takes keys, then a default, then the data unless that is piped in."""
    if not (call := re.search(_AMONG_DIGS_ARGUMENTS, flat_before)):
        return False
    data = "" if call[1] else r"\s++(?:[.$_][\w.]*+|dict|nil)"
    return bool(re.match(rf"{data}\s*+[|)}}*-]", without_brackets(after)))


def without_brackets(code: str) -> str:
    """Each pair becomes one word, whatever it holds."""
    levels = [""]
    for piece in re.split(r"([()])", code):
        if piece == "(":
            levels.append(piece)
        elif piece == ")" and len(levels) > 1:
            levels.pop()
            levels[-1] += " _"
        else:
            levels[-1] += piece
    return "".join(levels)


def may_be_inside_out(literal: re.Match[str]) -> bool:
    inside = literal[0][1:-1]
    is_ruby = literal.string.startswith("<%")
    return is_ruby and bool(re.match(_GOES_ON_IN_RUBY, inside)) and not is_setting(inside)
