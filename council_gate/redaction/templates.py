"""The expressions of Helm, Jinja and ERB in a settings file, and the values written inside them."""

import re
from collections.abc import Iterator

from council_gate.redaction.setting_lines import QUOTED

EXPRESSION = (
    r"\{\{(?:-|/\*)(?s:.{0,1000}?)\}\}|\{\{(?:(?:[ .$(]|[a-z]+ ).{0,500}?|[a-z_.]+)\}\}"
    r"|<%[=#-]? .{0,500}?%>|\{%-? .{0,500}?%\}"
)
_INTERPOLATION = r"#\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}"
_LITERAL = rf'"(?:{_INTERPOLATION}|[^"\\\n]|\\.)*+"|{QUOTED}|`[^`\n]*+`'
_ARGUMENT = r"(?:[^(),]|\((?:[^()]|\([^()]*+\))*+\))++"
_BEFORE_A_VALUE = (
    r"(?:\b(?:default|b64enc|quote|or(?: [.$][\w.]++)?)[ (]+|\|\||^\{\{-?"
    rf"|\bfetch[( ]{_ARGUMENT}(?:,|\) *\{{)) *\Z"
)


def values_in_templates(text: str) -> Iterator[tuple[int, int]]:
    """Where a literal is a default, or is printed as it stands. Any other is a name."""
    for expression in re.finditer(EXPRESSION, text):
        yield from _values_in(expression, is_ruby=expression[0].startswith("<%"))


def _values_in(code: re.Match[str], is_ruby: bool) -> Iterator[tuple[int, int]]:
    text = code.string
    literals = re.compile(_LITERAL)
    for literal in literals.finditer(text, *code.span()):
        before = literals.sub('""', text[code.start() : literal.start()])
        inner = []
        if is_ruby and literal[0][0] == '"':
            inner = list(re.compile(_INTERPOLATION).finditer(text, *literal.span()))
        for interpolation in inner:
            yield from _values_in(interpolation, is_ruby)
        if literal[0][0] != "`" and re.search(_BEFORE_A_VALUE, before):
            yield from _around(inner, literal)


def _around(inner: list[re.Match[str]], literal: re.Match[str]) -> Iterator[tuple[int, int]]:
    """The literal's own text. What it interpolates is code."""
    starts = [literal.start(), *(found.end() for found in inner)]
    ends = [*(found.start() for found in inner), literal.end()]
    for start, end in zip(starts, ends, strict=True):
        if not inner or re.search(r"\w", literal.string[start:end]):
            yield start, end
