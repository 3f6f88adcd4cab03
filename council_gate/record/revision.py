"""The change as it now stands, in the terms that the record's rules need."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from council_gate.domain.case import Finding, LookupMade
from council_gate.domain.change import FileChange
from council_gate.domain.record import Survey
from council_gate.domain.rubric import Rubric
from council_gate.record.stamps import stamp

_ABOUT_THE_DESCRIPTION = r"(?i)descri|title|pull request|\bPRs?\b|commit message|ticket|issue"


class Revision(NamedTuple):
    """`locate` and `mask` are called only where something differs, as they are slow to start."""

    survey: Survey
    files: Sequence[FileChange]
    """Unmasked. Only stamps are made of them."""
    key: str
    council: str
    """A stamp of the members, and of the rubric and settings under which they read."""
    seats: tuple[str, ...]
    rubric: Rubric
    confidence_threshold: float
    locate: Callable[[Finding], Finding]
    """The finding where its quote now stands, or ungrounded if that is nowhere."""
    mask: Callable[[str], str]
    description: str = ""
    """A stamp of the title and the description."""
    head: str | None = None
    base: str | None = None
    afresh: bool = False
    """Everything is to be read again."""

    def content(self, path: str) -> str:
        """Empty for a file that the change leaves alone."""
        return self.survey.content.get(path, "")

    @property
    def description_rules(self) -> tuple[str, ...]:
        """The ids of the rules that an edit of the title or the description bears on."""
        return tuple(
            rule.id
            for rule in self.rubric.rules
            if rule.id in self.survey.rules and re.search(_ABOUT_THE_DESCRIPTION, rule.text)
        )

    def checked_with(self, finding: Finding) -> str:
        """While this stays the same, members are not asked about the finding again."""
        # A file's basis holds the guidelines that govern it.
        terms = self.survey.patch + self.survey.basis.get(finding.path, "")
        if finding.rule in self.description_rules:
            return terms + self.description
        return terms

    def looked_at(self, lookups: Sequence[LookupMade], paths: Sequence[str]) -> str:
        """A stamp of all in the change that could alter the answers to one part's lookups."""
        if not lookups:
            return ""
        answered = {path for lookup in lookups for path in (lookup.path, *lookup.found_in)}
        names = {lookup.name.rpartition(".")[2] for lookup in lookups} - {""}
        facts = [self.content(path) for path in sorted(answered)]
        for file in self.files:
            if file.path not in paths:
                facts += _changed_lines_with(names, file)
        return stamp(self.key, *facts)


def _changed_lines_with(names: set[str], file: FileChange) -> list[str]:
    changed = (line for hunk in file.hunks for line in hunk.lines if line[0] != " ")
    return [line for line in changed if any(name in line for name in names)]
