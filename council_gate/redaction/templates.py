"""The expressions of Helm, Jinja and ERB in a settings file, and the values written inside them."""

import re
from collections.abc import Iterator

from council_gate.redaction.setting_lines import with_holes

EXPRESSION = (
    r"\{\{(?:-|/\*)(?s:.{0,1000}?)\}\}|\{\{(?:(?:[ .$(]|[a-z]+ ).{0,500}?|[a-z_.]+)\}\}"
    r"|<%[=#-]? .{0,500}?%>|\{%-? .{0,500}?%\}"
)
_INTERPOLATION = r"#\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}"
_LITERAL = rf""""(?:{_INTERPOLATION}|[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.|'')*+'|`[^`\n]*+`"""
_ARGUMENT = r"(?:[^(),]|\((?:[^()]|\([^()]*+\))*+\))++"
_BEFORE_A_VALUE = (
    r"(?:\b(?:default|b64enc|quote|or(?: [.$][\w.]++)?)[ (]+|\|\||^\{\{-?"
    rf"|\bfetch[( ]{_ARGUMENT}(?:,|\) *\{{)) *\Z"
)
_EMPTY_STRING = r"(?<=[\s(\[{,|+~=:?])''(?=[\s)\]},|;:]|\.[a-z_]+[\s(?)]|-?%>|==)"
_DOUBLED = r"''([^'\n]*+)''"
_DOUBLED_PASSWORD = r"''(?=[^\s']*?[A-Z])(?=[^\s']*?\d)[^\s']++''"
_ESCAPED = r'\\"((?:[^"\\\n]|\\[^"\n])*+)\\"'


def values_in_templates(text: str) -> Iterator[tuple[int, str]]:
    """Each literal that is a default, or is printed as it stands, after its offset.

    Any other literal is a name. What Ruby interpolates is code, and is given as a hole.
    """
    for expression in re.finditer(EXPRESSION, text):
        is_ruby = expression[0].startswith("<%")
        yield from _values_in(_unescaped(expression[0]), expression.start(), is_ruby)


def _unescaped(code: str) -> str:
    """In a quoted setting, its own quotes are doubled or escaped. The offsets stay as they are."""
    if _has_doubled_quotes(code):
        code = re.sub(_DOUBLED, r" '\1' ", code)
    return code if re.search(r'(?<!\\)"', code) else re.sub(_ESCAPED, r' "\1" ', code)


def _has_doubled_quotes(code: str) -> bool:
    """If the file is filled in before it is parsed, two quotes are an empty string instead."""
    if "'" in code.replace("''", ""):
        return False
    return "'" in re.sub(_EMPTY_STRING, "", code) or bool(re.search(_DOUBLED_PASSWORD, code))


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
