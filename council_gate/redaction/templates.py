"""The expressions of Helm, Jinja and ERB in a settings file, and the values written inside them."""

import re
from collections.abc import Iterator

from council_gate.redaction.setting_lines import QUOTED

EXPRESSION = (
    r"\{\{(?:-|/\*)(?s:.{0,1000}?)\}\}|\{\{(?:(?:[ .$(]|[a-z]+ ).{0,500}?|[a-z_.]+)\}\}"
    r"|<%[=#-]? .{0,500}?%>|\{%-? .{0,500}?%\}"
)
_INTERPOLATION = r"#\{[^{}\n]*+\}"
_LITERAL = rf'"(?:{_INTERPOLATION}|[^"\\\n]|\\.)*+"|{QUOTED}|`[^`\n]*+`'
_ARGUMENT = r"(?:[^(),]|\((?:[^()]|\([^()]*+\))*+\))++"
_BEFORE_A_VALUE = (
    r"(?:\b(?:default|b64enc|quote|or(?: [.$][\w.]++)?)[ (]+|\|\||^\{\{-?"
    rf"|\bfetch[( ]{_ARGUMENT}(?:,|\) *\{{)) *\Z"
)


def values_in_templates(text: str) -> Iterator[tuple[int, int]]:
    """Where a literal is a default, or is printed as it stands. Any other is a name."""
    for expression in re.finditer(EXPRESSION, text):
        yield from _values_in(expression)


def _values_in(code: re.Match[str]) -> Iterator[tuple[int, int]]:
    text = code.string
    literals = re.compile(_LITERAL)
    for literal in literals.finditer(text, *code.span()):
        before = literals.sub('""', text[code.start() : literal.start()])
        if literal[0][0] != "`" and re.search(_BEFORE_A_VALUE, before):
            yield literal.span()
            continue
        for inner in re.compile(_INTERPOLATION).finditer(text, *literal.span()):
            yield from _values_in(inner)
