"""Which lines of a template may be commands, once its defaults are filled in."""

import re
from bisect import bisect
from collections.abc import Callable
from typing import NamedTuple

from council_gate.redaction.hidden_code import is_run, may_be_code
from council_gate.redaction.setting_lines import HOLE, Format, Value, values, with_holes
from council_gate.redaction.templates import EXPRESSION, controls_as_comments, with_defaults


class Commands(NamedTuple):
    offsets: frozenset[int] = frozenset()
    """In those lines."""
    anywhere: bool = False
    """A default may name the key that says to run a value, so every value is in doubt."""


def commands_with_defaults(text: str, form: Format) -> Commands:
    text = re.sub(EXPRESSION, lambda found: found[0].replace("\n", " "), text)
    settings = controls_as_comments(text)
    joined, apart = with_defaults(settings), with_defaults(settings, apart=True)
    in_sight = with_holes(EXPRESSION, settings)

    def rows(view: str, test: Callable[[Value, str], bool]) -> set[int]:
        line_ends = [found.start() for found in re.finditer("\n", view)]
        return {bisect(line_ends, value.start) for value in values(view, form) if test(value, view)}

    for view, test in ((joined, is_run), (apart, is_run), (apart, _has_a_key_of_pieces)):
        if rows(view, test) - rows(in_sight, test):
            return Commands(anywhere=True)
    commands = rows(joined, may_be_code) | rows(apart, is_run) | rows(apart, _has_no_key)
    lines = list(re.finditer(r"(?m)^.*", text))
    return Commands(frozenset(at for row in commands for at in range(*lines[row].span())))


def _has_a_key_of_pieces(value: Value, text: str) -> bool:
    return len(re.findall(f"[^{HOLE}]+", value.key)) > 1


def _has_no_key(value: Value, text: str) -> bool:
    return value.is_item and not value.key and value.end > value.start
