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
# What may stand between two empty strings.
_PERHAPS_CODE = r"[\s)\]},|+~.;=!].*[\s(\[{,|+~=:?]"
_AFTER_A_STRING = r"\)++[\s|.,;~+!=\[\]}]|;\s|,\w+\)|[.|][a-z_]{3,}[\s()|.?]"
_OPERATOR = r"[\s)\]},;:+~&|?]|else\s|\.[a-z]"
_MIXED_WORD = r"\b(?=\w*[a-z])(?=\w*[A-Z])\w*\d"
_ESCAPED = r'\\"((?:[^"\\\n]|\\[^"\n])*+)\\"'


class Default(NamedTuple):
    start: int
    text: str
    """With its quotes. What Ruby interpolates is code, and is given as a hole."""
    in_doubt: bool
    """It could also be code between two empty strings."""


def values_in_templates(text: str) -> Iterator[Default]:
    """Each literal that is a default, or is printed as it stands. Any other is a name."""
    for expression in re.finditer(EXPRESSION, text):
        code = _undoubled(_unescaped(expression[0]))
        for start, literal in _values_in(code, expression.start(), code.startswith("<%")):
            was_doubled = text.startswith("''", start - 1)
            in_doubt = was_doubled and bool(re.fullmatch(_PERHAPS_CODE, literal[1:-1]))
            yield Default(start, literal, in_doubt)


def _undoubled(code: str) -> str:
    """As YAML reads it inside single quotes, with the same offsets."""

    def single(found: re.Match[str]) -> str:
        return found[0] if found[1] is None or _is_plainly_code(found[1]) else f" '{found[1]}' "

    return code if "'" in code.replace("''", "") else re.sub(_DOUBLED, single, code)


def _is_plainly_code(between: str) -> bool:
    """A hunk need not show whether its setting is quoted, so this goes by the text itself."""
    if " " in between and between.startswith((")", "]", "}", ",", " ")):
        return True
    if re.match(_OPERATOR, between) and any(_values_in(between, 0, is_ruby=True)):
        return True  # Taken for one literal, it would keep that default from being masked.
    if " " not in between and re.search(_MIXED_WORD, re.sub(_LITERAL, "", between)):
        return False
    return bool(re.match(_AFTER_A_STRING, between) and re.fullmatch(_PERHAPS_CODE, between))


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
