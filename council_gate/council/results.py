"""What the stages hand to the record, which can so be read without loading them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from council_gate.domain.case import Finding, PartResult


@dataclass(eq=False)
class PartAnswer:
    """It is filled in as the answers come, so a run that stops keeps what was found."""

    result: PartResult
    change_rules: tuple[str, ...] = ()
    """The ids of the rules about the whole change that were put with it."""
    findings: Sequence[Finding] = ()
    examined: bool = False


class Recheck(NamedTuple):
    finding: Finding
    """With this round's rulings alone."""
    in_doubt: frozenset[str] = frozenset()
    """Members who asked for code and then gave no ruling."""
