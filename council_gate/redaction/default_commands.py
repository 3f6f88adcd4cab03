"""Which lines of a template may be commands, once its defaults are filled in."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from council_gate.redaction.hidden_code import is_run, may_be_code
from council_gate.redaction.setting_lines import (
    HOLE,
    NO_VALUE,
    Format,
    Value,
    inside_quotes,
    values,
    with_holes,
)
from council_gate.redaction.templates import (
    EXPRESSION,
    controls_as_comments,
    may_name_a_program,
    with_defaults,
)


class Commands(NamedTuple):
    offsets: frozenset[int] = frozenset()
    """In those lines."""
    anywhere: bool = False
    """A default may name the key that says to run a value, so every value is in doubt."""


class _Reading:
    """The settings of a text, with its expressions filled in one way."""

    def __init__(self, text: str, form: Format) -> None:
        self._text, self._values = text, list(values(text, form))
        self._line_ends = [found.start() for found in re.finditer("\n", text)]

    def rows(self, test: Callable[[Value, str], int]) -> Counter[int]:
        """For each row, the sum of what the test gives for its values, if that is not 0."""
        found = Counter[int]()
        for value in self._values:
            found[bisect(self._line_ends, value.start)] += test(value, self._text)
        return +found


def commands_with_defaults(text: str, form: Format) -> Commands:
    text = re.sub(EXPRESSION, lambda found: found[0].replace("\n", " "), text)
    settings = controls_as_comments(text)
    in_sight = _Reading(with_holes(EXPRESSION, settings), form)
    joined = _Reading(with_defaults(settings), form)
    apart = _Reading(with_defaults(settings, apart=True), form)

    run = joined.rows(is_run) | apart.rows(is_run)
    if run - in_sight.rows(is_run) or _hides_a_key_and_its_value(apart, in_sight):
        return Commands(anywhere=True)
    commands = joined.rows(may_be_code) | apart.rows(is_run) | apart.rows(_has_no_key)
    lines = list(re.finditer(r"(?m)^.*", text))
    return Commands(frozenset(at for row in commands for at in range(*lines[row].span())))


def _hides_a_key_and_its_value(apart: _Reading, in_sight: _Reading) -> bool:
    """Whatever the key's default says, a template can make another key of it."""
    words = apart.rows(_may_hide_a_program)
    if words & (apart.rows(_pieces_of_its_key) - in_sight.rows(_pieces_of_its_key)):
        return True
    # A field called `value` takes its key from a name, which a condition may choose.
    hides_a_name = apart.rows(_pieces_of_a_name) - in_sight.rows(_pieces_of_a_name)
    return bool(hides_a_name and words & apart.rows(_is_named_elsewhere))


def _pieces(text: str) -> list[str]:
    return [piece for piece in text.split(HOLE) if re.search(r"\w", piece)]


def _may_hide_a_program(value: Value, text: str) -> bool:
    start, end = inside_quotes(value, text)
    written = text[start:end]
    is_shown = HOLE not in written and re.fullmatch(NO_VALUE, written)
    return not is_shown and any(map(may_name_a_program, _pieces(written)))


def _pieces_of_its_key(value: Value, text: str) -> int:
    return len(_pieces(value.key))


def _pieces_of_a_name(value: Value, text: str) -> int:
    is_a_name = value.key.strip("<>").lower() in ("name", "key")
    return len(_pieces(text[value.start : value.end])) if is_a_name else 0


def _is_named_elsewhere(value: Value, text: str) -> bool:
    return value.key.strip("<>").lower().endswith("value")


def _has_no_key(value: Value, text: str) -> bool:
    return value.is_item and not value.key and value.end > value.start
