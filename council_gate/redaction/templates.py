"""The expressions of Helm, Jinja and ERB in a settings file, and the values written inside them.

A template may be filled in before its file is parsed, or after. So an expression is read as it is
written, and as its setting's quotes would escape it. A default under either reading is masked.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

from council_gate.redaction.setting_lines import with_holes

EXPRESSION = (
    r"\{\{(?:-|/\*)(?s:.{0,1000}?)\}\}|\{\{(?:(?:[ .$(]|[a-z]+ ).{0,500}?|[a-z_.]+)\}\}"
    r"|<%[=#-]? .{0,500}?%>|\{%-? .{0,500}?%\}"
)
_TO_THE_LAST_END = r".*(?:\}\}|%>|%\})"
_REACH = 500

_INTERPOLATION = r"#\{(?:[^{}\n]|\{[^{}\n]*+\})*+\}"
_LITERAL = (
    rf""""(?:{_INTERPOLATION}|[^"\\\n]|\\.)*+"|"(?:[^"\\\n]|\\.)*+"|"""
    r"'(?:[^'\\\n]|\\.|'')*+'|`[^`\n]*+`|(?<![\w.$])\d[\d_]*+(?![\w.])"
)
# How Helm passes an expression on to another program.
_ESCAPED_EXPRESSION = r".\{\{-? ?\.[\w .|-]+\}\}."
_ARGUMENT = r"(?:[^(),]|\((?:[^()]|\([^()]*+\))*+\))++"
_BEFORE_A_VALUE = (
    r"(?:\bdefault ?=|\bd\(|\b(?:default|b64enc|quote|or(?: [.$][\w.]++)?)[ (]+|\|\||^\{\{-?"
    rf"|\bfetch[( ]{_ARGUMENT}(?:,|\) *\{{)) *\Z"
)
# How code may go on after an empty string. No password has a space as well as such a bracket.
_PERHAPS_CODE = r"[^\w$@].|(?:if|unless|while|until|rescue|else|or|and|in|is|not)\b"
_PLAINLY_CODE = r"[)\]},].* | |\.join\(|\)+[=!]=\Z"


class Default(NamedTuple):
    text: str
    """With its quotes. What Ruby interpolates is code, and is given as a hole."""
    offsets: Sequence[int]
    """In the file: of each character, and of its end."""
    in_doubt: bool
    """Under another reading it is code."""

    def doubted_if(self, reason: bool) -> Self:
        return self._replace(in_doubt=self.in_doubt or reason)


def values_in_templates(text: str) -> Iterator[Default]:
    """Each literal that is a default, or is printed as it stands. Any other is a name."""
    for expression in re.finditer(EXPRESSION, text):
        if "''" in expression[0] and "'" not in expression[0].replace("''", ""):
            yield from _in_single_quotes(expression)
        else:
            yield from _defaults(expression)
        if not re.search(r'(?<!\\)"', expression[0]):
            yield from _in_double_quotes(expression)


def _in_single_quotes(expression: re.Match[str]) -> Iterator[Default]:
    """There YAML doubles each quote. A hunk need not show whether one was opened."""
    for default in _defaults(expression):
        before = expression.string[expression.start() : default.offsets[0]]
        yield default.doubted_if(before.count("''") % 2 == 1)
    for default in _defaults(expression, escape="''"):
        between = default.text[1:-1]
        if not re.match(_PLAINLY_CODE, between):
            yield default.doubted_if(bool(re.match(_PERHAPS_CODE, between)))


def _in_double_quotes(expression: re.Match[str]) -> Iterator[Default]:
    for default in _defaults(expression, escape=r"\\."):
        yield default.doubted_if("\\'" in default.text)


def _defaults(expression: re.Match[str], escape: str = ".") -> Iterator[Default]:
    text, (start, end) = expression.string, expression.span()
    code, offsets = _unescaped(text, start, end, escape)
    length = len(code)
    # A literal may hold what looks like the end of the expression.
    if _has_a_stray_quote(code) and (rest := re.match(_TO_THE_LAST_END, text[end : end + _REACH])):
        code, offsets = _unescaped(text, start, end + rest.end(), escape)
    is_ruby = code.startswith("<%")
    for at, literal in _values_in(code, length, is_ruby):
        stop = at + len(literal)
        still_interpolates = is_ruby and literal.startswith('"') and "#{" in literal
        literal = re.sub("^`|`$", '"', literal)
        yield Default(literal, offsets[at : stop + 1], in_doubt=stop > length or still_interpolates)


def _unescaped(text: str, start: int, end: int, escape: str) -> tuple[str, list[int]]:
    """With the offsets. What matches `escape` stands for its own last character."""
    characters = list(re.compile(f"{escape}|(?s:.)").finditer(text, start, end))
    return "".join(one[0][-1] for one in characters), [*(one.start() for one in characters), end]


def _values_in(code: str, length: int, is_ruby: bool, offset: int = 0) -> Iterator[tuple[int, str]]:
    """Those that start within `length` characters."""
    for at, literal in _literals(code):
        if offset + at >= length:
            return
        if is_ruby and literal.startswith('"'):
            for inner in re.finditer(_INTERPOLATION, literal):
                yield from _values_in(inner[0], length, is_ruby, offset + at + inner.start())
            literal = with_holes(_INTERPOLATION, literal)
        is_a_command = is_ruby and literal.startswith("`")
        is_code = is_a_command or re.fullmatch(_ESCAPED_EXPRESSION, literal)
        if not is_code and _leads_to_a_value(code[:at]):
            yield offset + at, literal


def _leads_to_a_value(code: str) -> bool:
    """A bracket or a comma in an earlier literal is not the call's."""
    plain = re.sub(_LITERAL, lambda found: re.sub(r"[(),]", "", found[0]), code)
    return bool(re.search(_BEFORE_A_VALUE, plain))


def _literals(code: str) -> Iterator[tuple[int, str]]:
    """From left to right. After a stray quote, as in a pattern or a comment, any may open one."""
    pattern = f"(?=({_LITERAL}))" if _has_a_stray_quote(code) else f"({_LITERAL})"
    return ((found.start(), found[1]) for found in re.finditer(pattern, code))


def _has_a_stray_quote(code: str) -> bool:
    return bool(re.search("[\"']", re.sub(_LITERAL, "", code)))
