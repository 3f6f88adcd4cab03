"""The expressions of Helm, Jinja and ERB in a settings file, and the values written inside them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from council_gate.redaction.setting_lines import with_holes

EXPRESSION = (
    r"\{\{(?:-|/\*)(?s:.{0,1000}?)\}\}|\{\{(?:(?:[ .$(]|[a-z]+ ).{0,500}?|[a-z_.]+)\}\}"
    r"|<%[=#-]? .{0,500}?%>|\{%-? .{0,500}?%\}"
)
_INTERPOLATION = r"#\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}"
_LITERAL = rf""""(?:{_INTERPOLATION}|[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.|'')*+'|`[^`\n]*+`"""
_ARGUMENT = r"(?:[^(),]|\((?:[^()]|\([^()]*+\))*+\))++"
_BEFORE_A_VALUE = (
    r"(?:\bdefault ?=|\b(?:default|b64enc|quote|or(?: [.$][\w.]++)?)[ (]+|\|\||^\{\{-?"
    rf"|\bfetch[( ]{_ARGUMENT}(?:,|\) *\{{)) *\Z"
)
_DOUBLED = r""""[^"\n]*+"|''([^'\n]*+)''"""
_OPEN_QUOTE = r"(?m)(?:[:,-] |\[|^) *'(?:[^']|'')*+\Z"
_NO_EMPTY_STRING = r"''[\w$#@&*^/<]|[\w$#@&*^/>!]''"
_COULD_JOIN_TWO_STRINGS = r"'[\s)\]},|+~.;=!].*[\s(\[{,|+~=:?]'"
_ESCAPED = r'\\"((?:[^"\\\n]|\\[^"\n])*+)\\"'
_REACH = 1000


class Default(NamedTuple):
    start: int
    text: str
    """With its quotes. What Ruby interpolates is code, and is given as a hole."""
    in_doubt: bool
    """It could also be code between two empty strings."""


def values_in_templates(text: str) -> Iterator[Default]:
    """Each literal that is a default, or is printed as it stands. Any other is a name."""
    for expression in re.finditer(EXPRESSION, text):
        at, is_ruby = expression.start(), expression[0].startswith("<%")
        # Nothing says whether the file is filled in before it is parsed, or after.
        for start, literal in _values_in(_unescaped(expression[0]), at, is_ruby):
            yield Default(start, literal, in_doubt=False)
        for start, literal in _values_in(_undoubled(expression), at, is_ruby):
            yield Default(start, literal, bool(re.fullmatch(_COULD_JOIN_TWO_STRINGS, literal)))


def _undoubled(expression: re.Match[str]) -> str:
    """As YAML reads it inside single quotes, with the same offsets. Empty if that is no code."""
    written, start = expression[0], expression.start()
    before = expression.string[max(start - _REACH, 0) : start]
    is_quoted = re.search(_OPEN_QUOTE, before) or re.search(_NO_EMPTY_STRING, written)
    if not is_quoted or "'" in written.replace("''", ""):
        return ""
    code = re.sub(_DOUBLED, lambda it: it[0] if it[1] is None else f" '{it[1]}' ", written)
    bare = re.sub(_LITERAL, "", code)
    return code if code != written and bare.count("(") == bare.count(")") else ""


def _unescaped(code: str) -> str:
    """As it is read inside double quotes."""
    return code if re.search(r'(?<!\\)"', code) else re.sub(_ESCAPED, r' "\1" ', code)


def _values_in(code: str, offset: int, is_ruby: bool) -> Iterator[tuple[int, str]]:
    for at, literal in _literals(code):
        if is_ruby and literal.startswith('"'):
            for inner in re.finditer(_INTERPOLATION, literal):
                yield from _values_in(inner[0], offset + at + inner.start(), is_ruby)
            literal = with_holes(_INTERPOLATION, literal)
        if not literal.startswith("`") and _leads_to_a_value(code[:at]):
            yield offset + at, literal


def _leads_to_a_value(code: str) -> bool:
    """A bracket or a comma in an earlier literal is not the call's."""
    plain = re.sub(_LITERAL, lambda found: re.sub(r"[(),]", "", found[0]), code)
    return bool(re.search(_BEFORE_A_VALUE, plain))


def _literals(code: str) -> list[tuple[int, str]]:
    """From left to right. After a stray quote, as in a pattern or a comment, any may open one."""
    has_a_stray = re.search("[\"']", re.sub(_LITERAL, "", code))
    pattern = f"(?=({_LITERAL}))" if has_a_stray else f"({_LITERAL})"
    return [(found.start(), found[1]) for found in re.finditer(pattern, code)]
