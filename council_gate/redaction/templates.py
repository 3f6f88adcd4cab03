"""The expressions of Helm, Jinja and ERB in a settings file, and the values written inside them.

A template may be filled in before its file is parsed, or after, so escaped and nested quotes can be
paired in several ways. Only a plain expression, which has none, is taken apart. In any other, all
from the first default on is masked, and may be code.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from council_gate.redaction.values import is_generated, is_password_like, is_setting

EXPRESSION = (
    r"\{\{(?:-|/\*)(?s:.{0,1000}?)\}\}|\{\{(?:(?:[ .$(]|[a-z]+ ).{0,500}?|[a-z_.]+)\}\}"
    r"|<%[=#-]? .{0,500}?%>|\{%-? .{0,500}?%\}"
)

# A password may hold such signs too, so a tag without spaces is doubted but never shown for it.
TIGHT_TAG = r"<%(?s:.){0,500}?%>"

_TEXT = r"""(?:(?!#\{|<%|\{[{%])[^"'`\\\n])*+"""
_STRING = rf"""(?<![\w"'$?])(?:"{_TEXT}"|'{_TEXT}')(?![\w"'])"""
_NUMBER = r"(?<![\w.$])-?(?:0x[\da-fA-F]+|\d[\d_.]{2,}\d)"
_LITERAL = f"{_STRING}|{_NUMBER}"
_PLAIN = rf"(?:{_STRING}|[\w\s.$|(),:=!?<>+~*&@\[\]{{}}-])*+"
_RUNS_ITS_ARGUMENT = (
    r"\b(?:system|exec|\w*eval|spawn|(?:popen|pipeline|capture\d)\w*|\w*send|tpl)[ (]"
    r"""|\b(?:run|shell\w*|load|require)\(|\b(?:pipe|lines)["']|\bcmd\.\w+["'(]"""
)
# ERB's tags make one program, so a quote in an earlier tag turns the later strings inside out.
_GOES_ON_IN_RUBY = (
    r"(?:[^\w$@!#]|![=~]|(?:if|unless|while|until|and|or|rescue|then|in)\b).*[A-Za-z]"
)
_COMMENT = r"\{\{-? ?/\*|<%#"
_STATEMENT = r"\{%|<%[^=]|\{\{-? *\$\w+ *:?="
_CONTROL = rf"{_STATEMENT}|{_COMMENT}|\{{\{{-? *(?:if|else|end|range|with)\b"
_LINE_OF_CONTROLS = rf"(?m)^[ \t]*+(?:(?={_CONTROL})(?>{EXPRESSION})[ \t]*+)++(?=#|\r?$)"
# Its value goes into a variable or a block, so its own line does not tell whether it is run.
_KEEPS = rf"^(?:{_STATEMENT})|:=|(?<![\w.])(?:with|range|set|do)\b|^<%.+(?<![=!<>])=(?![=~>])"
_OPENS_A_MACRO = r"\{[{%]-? *(?:define|macro|block|set \w+ *-?%)|<%.* (?:def |capture\b)"

# A printed string that holds braces passes an expression on to another program.
_PRINTS = r"""^\{\{-?(?! *["'`]+(?:\{\{|\}\}))|^<%=(?! *(?:`|"#\{))"""
_LEADS = (
    r"\b(?:default|(?:default_)?value) ?=|\bd\(|(?:\|\||\belse\b| [?:] )[\s(]*"
    rf"|\b(?:default|b64enc|quote|or(?: [.$][\w.]++)?)[\s(]+|{_PRINTS}"
)
_ARGUMENT = r"(?:[^(),]|\((?:[^()]|\([^()]*+\))*+\))++"
_FETCHES = r"""\b(?:fetch[( ]|get["'\]]*\()"""
_BEFORE_A_VALUE = rf"(?=((?:{_LEADS}|{_FETCHES}{_ARGUMENT}(?:,|\) *\{{))\s*))"
_OPENS_A_VALUE = rf"""(?!""[^"'`]*\Z)["'`\\]|&#?\w+;|%[qQ]?[({{\[]|{_NUMBER}"""
_GO_ARGUMENT = rf" +(?:[.$][\w.]*+|{_STRING}|\([^()]*+\))"
_BEFORE_A_NAME = (
    rf"(?:\w\[|{_FETCHES}|\b(?:include|template|define)[ (]|\blookup\( *{_STRING},"
    rf"|\b(?:index|get|lookup)(?:{_GO_ARGUMENT})*+)\s*\Z"
)
_AFTER_A_VALUE = r" *+(?:\| *(?:b64enc|quote)|(?:if|unless)\b)"
_AFTER_AN_INTERPOLATION = r"""#\{[^{}]*+\}(?=[^"#]*?\w{6})"""
_PERHAPS_A_VALUE = (
    rf"(?:{_LEADS}|{_FETCHES}.*?[,{{])\s*(?={_OPENS_A_VALUE})|{_AFTER_AN_INTERPOLATION}"
)
_FUNCTION_OR_FIELD = r"[|(] *[a-z]+\d*[a-z]+\b|[ (]\$?\.Values[\w.]*"
_WORD = r"""[^\s"'`\\(){}\[\]|,]+"""
# YAML doubles a quote to escape it. After an empty string comes what no password looks like.
_AFTER_AN_EMPTY_STRING = r"[)\]},].* | +(?:[^\w\s]|(?:if|else|or|and)\b)|[)\]}%-]\W*\Z"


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
        if _is_plain(code):
            is_kept = in_a_macro or bool(re.search(_KEEPS, re.sub(_STRING, "", code)))
            for value in _values_in(code):
                may_be_run = is_kept and _may_name_a_program(value[0].strip("\"'"))
                in_doubt = may_be_run or _may_be_inside_out(value)
                yield Default(at + value.start(), at + value.end(), in_doubt)
        elif first := min(_where_values_may_start(code), default=None):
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
        for literal in re.finditer(_LITERAL, code) if _is_plain(code) else ():
            if not _may_be_inside_out(literal):
                offsets.difference_update(range(at + literal.start(), at + literal.end()))
    return offsets


def controls_as_comments(text: str, hole: str) -> str:
    """An `if` or `end` stands at any column and closes no block, just as a comment does."""

    def comment(line: re.Match[str]) -> str:
        return "\n".join("#".ljust(len(row), hole)[: len(row)] for row in line[0].split("\n"))

    return re.sub(_LINE_OF_CONTROLS, comment, text)


def with_defaults(text: str, hole: str) -> str:
    """As it reads when no variable is set. Each expression must be on one line."""

    def printed(expression: re.Match[str]) -> str:
        code = expression[0]
        values = [value[0].strip("\"'") for value in _values_in(code)] if _is_plain(code) else []
        return ("" if len(values) == 1 else hole) + "".join(values)

    return re.sub(EXPRESSION, printed, text)


def _is_plain(code: str) -> bool:
    if not re.fullmatch(_PLAIN, code[2:-2]) or re.search(_RUNS_ITS_ARGUMENT, code):
        return False
    after_empty = (code[value.end() :] for value in _values_in(code) if value[0] == "''")
    return all(re.match(_AFTER_AN_EMPTY_STRING, rest.partition("''")[0]) for rest in after_empty)


def _values_in(code: str) -> Iterator[re.Match[str]]:
    """A bracket or a comma in an earlier string is not the call's."""
    without_text = re.sub(_STRING, lambda string: re.sub("[(),|]", "_", string[0]), code)
    starts = {lead.end(1) for lead in re.finditer(_BEFORE_A_VALUE, without_text)}
    for literal in re.finditer(_LITERAL, code):
        before, after = without_text[: literal.start()], without_text[literal.end() :]
        seems_one = re.match(_AFTER_A_VALUE, after) or is_password_like(literal[0][1:-1])
        if literal.start() in starts or (seems_one and not re.search(_BEFORE_A_NAME, before)):
            yield literal


def _where_values_may_start(tangled: str) -> Iterator[int]:
    if lead := re.search(_PERHAPS_A_VALUE, tangled):
        yield lead.end()
    if quoted := re.search(r"""(?s)["'`].*""", tangled[:-2]):
        ends_as_a_value = re.search(rf"""\w{{3}}[^"'`]*+["'`]+{_AFTER_A_VALUE}""", quoted[0])
        words = re.findall(_WORD, re.sub(_FUNCTION_OR_FIELD, "", quoted[0]))
        if ends_as_a_value or any(map(is_password_like, words)):
            yield quoted.start()


def _may_name_a_program(value: str) -> bool:
    return "/" in value or (bool(re.search("[A-Za-z]", value)) and not is_generated(value))


def _may_be_inside_out(literal: re.Match[str]) -> bool:
    inside = literal[0][1:-1]
    is_ruby = literal.string.startswith("<%")
    return is_ruby and bool(re.match(_GOES_ON_IN_RUBY, inside)) and not is_setting(inside)
