"""What a text declares, found by its language's patterns."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Literal, NamedTuple

from council_gate.context.languages import Language

Kind = Literal["function", "type", "value"]

_MAX_SIGNATURE = 2_000
_PARENTHESES = r"\((?:[^()]++|\((?:[^()]++|\([^()]*+\))*+\))*+\)"


class Declaration(NamedTuple):
    name: str
    kind: Kind
    line: int
    """Counted from 0, as all lines are in this package."""
    indent: int
    owner: str
    """The type that it is a member of, if any."""
    offset: int


def outline(text: str, language: Language) -> list[Declaration]:
    """The declarations that other code can name: those inside a function are left out."""
    text = f"\n{text}"
    pattern, kinds = _declaring(language)
    found: list[Declaration] = []
    around: list[Declaration] = []
    line = seen = 0
    for match in outside_strings(pattern, text, language.fence):
        at, indent, group = match.start(), len(match[1]), match.lastindex or 0
        while around and _has_ended(around[-1], indent, text[seen + 1 : at], language):
            around.pop()
        line += text.count("\n", seen, at)
        seen = at
        if around and around[-1].kind == "function":
            continue
        owner = around[-1].name if around and around[-1].kind == "type" else ""
        kind = kinds[group - 2]
        if not kind and match[group] != owner:
            continue
        found.append(Declaration(match[group], kind or "function", line, indent, owner, at))
        around.append(found[-1])
    return found


def declares(text: str, language: Language) -> set[str]:
    """The names that these lines could declare, whatever stands around them."""
    pattern, kinds = _declaring(language)
    groups = ((match, match.lastindex or 0) for match in pattern.finditer(f"\n{text}"))
    return {match[group] for match, group in groups if kinds[group - 2]}


def header(text: str, declaration: Declaration) -> str:
    """From the start of a declaration to the end of the line that closes its parameters."""
    start = declaration.offset
    match = re.match(rf"(?:[^(){{\n]++|{_PARENTHESES})*+", text[start : start + _MAX_SIGNATURE])
    return match[0] if match else ""


def signature(text: str, declaration: Declaration) -> str:
    """What a user of the declaration relies on, however it is laid out."""
    if declaration.kind == "value":
        return ""
    return "".join(header(text, declaration).split()).replace(",)", ")")


def _has_ended(outer: Declaration, indent: int, between: str, language: Language) -> bool:
    """By the next declaration's indentation, or by a statement before it."""
    if outer.indent >= indent:
        return True
    dedent = _dedent(outer.indent, outer.kind, language.family)
    return any(outside_strings(dedent, between, language.fence))


def outside_strings(pattern: re.Pattern[str], text: str, fence: str) -> Iterator[re.Match[str]]:
    stretches = text.split(fence) if fence else [text]
    if len(stretches) % 2 == 0:  # A stray fence, so there is no telling.
        stretches = [text]
    start = 0
    for n, stretch in enumerate(stretches):
        if n % 2 == 0:
            yield from pattern.finditer(text, start, start + len(stretch))
        start += len(stretch) + len(fence)


@cache
def _declaring(language: Language) -> tuple[re.Pattern[str], list[Kind | None]]:
    """With the kind of each group. None is for a constructor, which may be a mere call."""
    table: dict[Kind | None, tuple[str, ...]] = {
        "type": language.types,
        "function": language.functions,
        "value": language.values,
        None: (language.bare_constructor,) if language.bare_constructor else (),
    }
    choices = "|".join(pattern for patterns in table.values() for pattern in patterns)
    kinds = [kind for kind, patterns in table.items() for _ in patterns]
    return re.compile(rf"\n([ \t]*+)(?:{choices})", re.MULTILINE), kinds


@cache
def _dedent(indent: int, kind: Kind, family: str) -> re.Pattern[str]:
    """What closes a declaration at this indentation. A brace may lie in a string of a type."""
    first = r"[\w($;]" if family == "javascript" else r"\w"
    statement = rf"(?!(?!else|try)\w++:$|where\b){first}"
    closes = rf"{statement}|\}}$" if kind == "function" else statement
    return re.compile(rf"\n[ \t]{{0,{indent}}}+(?:{closes})", re.MULTILINE)
