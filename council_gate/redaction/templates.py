"""The expressions of Helm, Jinja and ERB in a settings file, and the values written inside them.

A template may be filled in before its file is parsed, or after, so escaped and nested quotes can be
paired in several ways. Only a plain expression, which has none, is taken apart. In any other, all
from the first default on is masked, and may be code.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

EXPRESSION = (
    r"\{\{(?:-|/\*)(?s:.{0,1000}?)\}\}|\{\{(?:(?:[ .$(]|[a-z]+ ).{0,500}?|[a-z_.]+)\}\}"
    r"|<%[=#-]? .{0,500}?%>|\{%-? .{0,500}?%\}"
)

_TEXT = r"""(?:(?!#\{|<%|\{[{%])[^"'`\\\n])*+"""
_STRING = rf"""(?<![\w"'$?])(?:"{_TEXT}"|'{_TEXT}')(?![\w"'])"""
_NUMBER = r"(?<![\w.$])-?(?:0x[\da-fA-F]+|\d[\d_.]{2,}\d)"
_PLAIN = rf"(?:{_STRING}|[\w\s.$|(),:=!?<>+~*&@\[\]{{}}-])*+"
_RUNS_ITS_ARGUMENT = r"""\b(?:system|exec|\w*eval|spawn|popen\w*|\w*send|tpl)[ (]|\bpipe["']"""

# A printed string that holds braces passes an expression on to another program.
_PRINTS = r"""^\{\{-?(?! *["'`]+(?:\{\{|\}\}))|^<%=(?! *(?:`|"#\{))"""
_LEADS = (
    r"\b(?:default|(?:default_)?value) ?=|\bd\(|\|\|"
    rf"|\b(?:default|b64enc|quote|or(?: [.$][\w.]++)?)[\s(]+|{_PRINTS}"
)
_ARGUMENT = r"(?:[^(),]|\((?:[^()]|\([^()]*+\))*+\))++"
_BEFORE_A_VALUE = rf"(?:{_LEADS}|\bfetch[( ]{_ARGUMENT}(?:,|\) *\{{))\s*\Z"
_OPENS_A_VALUE = rf"""["'`\\]|&#?\w+;|%[qQ]?[({{\[]|{_NUMBER}"""
_PERHAPS_A_VALUE = rf"(?:{_LEADS}|\bfetch\b.*?[,{{])\s*(?={_OPENS_A_VALUE})"
# YAML doubles a quote to escape it. After an empty string comes what no password looks like.
_AFTER_AN_EMPTY_STRING = r"[)\]},].* | +(?:[^\w\s]|(?:if|else|or|and)\b)|[)\]}%-]\W*\Z"


class Default(NamedTuple):
    start: int
    end: int
    in_doubt: bool


def values_in_templates(text: str) -> Iterator[Default]:
    """Each literal that is a default, or is printed as it stands. Any other is a name."""
    line_end = 0
    for expression in re.finditer(EXPRESSION, text):
        code, at = expression[0], expression.start()
        if expression.end() <= line_end or not (first := re.search(_PERHAPS_A_VALUE, code)):
            continue
        if _is_plain(code):
            yield from (Default(at + v.start(), at + v.end(), False) for v in _values_in(code))
        else:  # A string may hold what looks like the end of the expression.
            line_end = end if (end := text.find("\n", expression.end())) > 0 else len(text)
            yield Default(at + first.end(), line_end, in_doubt=True)


def _is_plain(code: str) -> bool:
    if not re.fullmatch(_PLAIN, code[2:-2]) or re.search(_RUNS_ITS_ARGUMENT, code):
        return False
    after_empty = (code[value.end() :] for value in _values_in(code) if value[0] == "''")
    return all(re.match(_AFTER_AN_EMPTY_STRING, rest.partition("''")[0]) for rest in after_empty)


def _values_in(code: str) -> Iterator[re.Match[str]]:
    """A bracket or a comma in an earlier string is not the call's."""
    without_text = re.sub(_STRING, lambda string: re.sub("[(),|]", "_", string[0]), code)
    for literal in re.finditer(f"{_STRING}|{_NUMBER}", code):
        if re.search(_BEFORE_A_VALUE, without_text[: literal.start()]):
            yield literal
