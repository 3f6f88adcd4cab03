"""The expressions of Helm, Jinja and ERB in a settings file: what to mask, and what may be code.

If an expression is not plain, or calls something unknown, all from its first value on is masked,
and may be code.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from council_gate.redaction.expressions import (
    LITERAL,
    STRING,
    is_plain,
    may_be_inside_out,
    values_in,
)
from council_gate.redaction.setting_lines import HOLE, NO_VALUE
from council_gate.redaction.tangled import where_values_may_start
from council_gate.redaction.template_calls import may_run_a_value
from council_gate.redaction.values import is_generated

EXPRESSION = (
    r"\{\{(?:-|/\*)(?s:.{0,1000}?)\}\}|\{\{(?:(?:[ .$(]|[a-z]+ ).{0,500}?|[a-z_.]+)\}\}"
    r"|<%[=#-]? .{0,500}?%>|\{%-? .{0,500}?%\}"
)

# A password may hold such signs too, so a tag without spaces is doubted but never shown for it.
TIGHT_TAG = r"<%(?s:.){0,500}?%>"

_COMMENT = r"\{\{-? ?/\*|<%#"
_STATEMENT = r"\{%|<%[^=]|\{\{-? *\$\w+ *:?="
_CONTROL = rf"{_STATEMENT}|{_COMMENT}|\{{\{{-? *(?:if|else|end(?= *-?\}})|range|with)\b"
_LINE_OF_CONTROLS = rf"(?m)^[ \t]*+(?:(?={_CONTROL})(?>{EXPRESSION})[ \t]*+)++(?=#|\r?$)"
# Its value goes into a variable or a block, so its own line does not tell whether it is run.
_KEEPS = rf"^(?:{_STATEMENT})|:=|(?<![\w.])(?:with|range|set|do)\b|^<%.+(?<![=!<>])=(?![=~>])"
_OPENS_A_MACRO = r"\{[{%]-? *(?:define|macro|block|set \w+ *-?%)|<%.* (?:def |capture\b)"


class Default(NamedTuple):
    start: int
    end: int
    in_doubt: bool


def values_in_templates(text: str) -> Iterator[Default]:
    """Each literal that is a default, is printed or looks like a password. Any other is a name."""
    line_end, in_a_macro = 0, False
    for expression in re.finditer(EXPRESSION, text):
        code, at = expression[0], expression.start()
        in_a_macro = in_a_macro or bool(re.match(_OPENS_A_MACRO, code))
        if expression.end() <= line_end:
            continue
        if _is_harmless(code):
            is_kept = in_a_macro or bool(re.search(_KEEPS, re.sub(STRING, "", code)))
            for value in values_in(code):
                may_be_run = is_kept and may_name_a_program(value[0].strip("\"'"))
                in_doubt = may_be_run or may_be_inside_out(value)
                yield Default(at + value.start(), at + value.end(), in_doubt)
        elif first := min(_where_to_mask_from(code), default=None):
            # A string may hold what looks like the end of the expression.
            line_end = end if (end := text.find("\n", expression.end())) > 0 else len(text)
            yield Default(at + first, line_end, in_doubt=True)


def code_in_templates(text: str) -> set[int]:
    """The offset of each character of an expression that is not surely within a literal."""
    offsets = set[int]()
    for expression in re.finditer(f"{EXPRESSION}|{TIGHT_TAG}", text):
        code, at = expression[0], expression.start()
        if re.match(_COMMENT, code):
            continue
        offsets.update(range(*expression.span()))
        for literal in re.finditer(LITERAL, code) if _is_harmless(code) else ():
            if not may_be_inside_out(literal):
                offsets.difference_update(range(at + literal.start(), at + literal.end()))
    return offsets


def controls_as_comments(text: str) -> str:
    """An `if` or `end` stands at any column and closes no block, just as a comment does."""

    def comment(line: re.Match[str]) -> str:
        return re.sub("(?m)^.", "#", re.sub(".", HOLE, line[0]))

    return re.sub(_LINE_OF_CONTROLS, comment, text)


def with_defaults(text: str, apart: bool = False) -> str:
    """As it reads when no variable is set. Each expression must be on one line.

    A default that is never printed could disguise another, unless they are kept `apart`.
    """

    def printed(expression: re.Match[str]) -> str:
        code = expression[0]
        prints = is_plain(code) and not re.match(_CONTROL, code)
        values = [value[0].strip("\"'") for value in values_in(code)] if prints else []
        if apart:
            masked = (value for value in values if not re.fullmatch(NO_VALUE, value))
            return re.sub(r"[^\w.-]", HOLE, " ".join(["", *masked, ""]))
        return ("" if len(values) == 1 else HOLE) + "".join(values)

    return re.sub(EXPRESSION, printed, text)


def _is_harmless(code: str) -> bool:
    return is_plain(code) and not may_run_a_value(code)


def _where_to_mask_from(code: str) -> Iterator[int]:
    yield from where_values_may_start(code)
    if is_plain(code):
        yield from (value.start() for value in values_in(code) if value[0].strip("\"'"))


def may_name_a_program(value: str) -> bool:
    return "/" in value or (bool(re.search("[A-Za-z]", value)) and not is_generated(value))
