"""What an examiner is shown: a finding's own file, and whatever else uses the same names."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from council_gate.council.lookups import LookedUp, answer_block
from council_gate.council.parts import Part, ReviewInput
from council_gate.diff.names import identifiers
from council_gate.diff.split import Files, hunk_size, slices
from council_gate.domain.case import Finding
from council_gate.domain.change import Hunk, Snippet
from council_gate.domain.lookups import Lookup, LookupAnswer
from council_gate.domain.votes import positions

SLICE_CHARS = 6000
# A name that is all over the change says nothing about where to look.
COMMON = 25
_CODE_IN_PROSE = re.compile(r"`[^`\n]+`|\b\w+(?=\()|\b\w*(?:_|[a-z][A-Z])\w*")


class Excerpt(NamedTuple):
    files: Files
    context: tuple[Snippet, ...]


class Excerpts:
    """Draws on the whole change, so one part's examination need not wait for another's ballots."""

    def __init__(self, review_input: ReviewInput) -> None:
        self._input = review_input

    def about(self, findings: Sequence[Finding], part: Part, budget: int) -> Excerpt:
        """Two thirds of the budget are for the change, and context is what gives way."""
        hunks = self._hunks(findings, budget * 2 // 3)
        changed = self._input.by_path
        paths = {finding.path for finding in findings if finding.path in changed} | hunks.keys()
        files = tuple(
            changed[path].model_copy(update={"hunks": tuple(hunks.get(path, ()))})
            for path in sorted(paths)
        )
        if budget <= SLICE_CHARS:
            return Excerpt(files, ())
        return Excerpt(files, self._context(findings, part, budget // 3))

    @cached_property
    def _slices(self) -> list[tuple[str, Hunk]]:
        hunks = ((file.path, hunk) for file in self._input.files for hunk in file.hunks)
        return [(path, piece) for path, hunk in hunks for piece in slices(hunk, SLICE_CHARS)]

    @cached_property
    def _users(self) -> dict[str, list[int]]:
        users = defaultdict(list)
        for index, (_, hunk) in enumerate(self._slices):
            for name in identifiers("\n".join(hunk.lines)):
                users[name].append(index)
        return dict(users)

    def _hunks(self, findings: Sequence[Finding], budget: int) -> dict[str, list[Hunk]]:
        chosen: set[int] = set()
        for finding in findings:
            self._choose(finding, budget // len(findings), chosen)
        hunks = defaultdict(list)
        for path, hunk in (self._slices[index] for index in sorted(chosen)):
            hunks[path].append(hunk)
        return hunks

    def _choose(self, finding: Finding, room: int, chosen: set[int]) -> None:
        """Adds the slices that bear on one finding to `chosen`."""
        left = room

        def take(indices: list[int], leaving: int) -> None:
            nonlocal left
            for index in indices:
                cost = hunk_size(self._slices[index][1])
                if index not in chosen and left - cost >= leaving:
                    chosen.add(index)
                    left -= cost

        own = self._nearest_first(finding)
        take(own[:1], leaving=-SLICE_CHARS)  # The quote's slice is shown even if it does not fit.
        take(own, leaving=room // 2)  # A large file must not crowd out the others.
        take(self._sharing_names(finding), leaving=0)
        take(own, leaving=0)

    def _nearest_first(self, finding: Finding) -> list[int]:
        """The slices of the finding's own file."""

        def distance(index: int) -> tuple[int, bool]:
            hunk, line = self._slices[index][1], finding.line or 0
            numbers = (row.old if finding.side == "old" else row.new for row in hunk.numbered())
            wrong_slice_of_line = hunk.cut_line and finding.quote[:40] not in hunk.lines[0]
            return min(abs(number - line) for number in numbers), wrong_slice_of_line

        own = [index for index, (path, _) in enumerate(self._slices) if path == finding.path]
        return sorted(own, key=distance)

    def _sharing_names(self, finding: Finding) -> list[int]:
        """The slices that use the finding's names, those with the rarest first."""
        weights: Counter[int] = Counter()
        for name in _names(finding):
            users = self._users.get(name, [])
            if len(users) <= COMMON:
                for index in users:
                    weights[index] += 1000 // len(users)
        return sorted(weights, key=lambda index: (-weights[index], index))

    def _context(self, findings: Sequence[Finding], part: Part, budget: int) -> tuple[Snippet, ...]:
        """What the findings turn on, then the related context that their authors were shown."""
        surroundings, room = self._input.surroundings, budget // 2 // len(findings)
        asked = [(f.path, f.line, f"{f.quote}\n{f.title}\n{f.explanation}") for f in findings]
        surroundings.look_ahead(asked)
        candidates = []
        for path, line, text in asked:
            candidates += surroundings.for_finding(path, line, text, room)

        names = set().union(*map(_names, findings))
        paths = {finding.path for finding in findings}
        for snippet in part.context:
            text = " ".join(snippet.lines) or snippet.why
            if snippet.path in paths or names & identifiers(text):
                candidates.append(snippet)
        return _within(budget, candidates)


def looked_up_about(
    findings: Sequence[Finding], known: Sequence[LookedUp], budget: int
) -> list[LookupAnswer]:
    """What those who back these findings, or have ruled on them, looked up. Misses count too."""
    members = {member for finding in findings for member in positions(finding)}
    answers = {each.answer for each in known if each.member in members}
    names = set().union(*map(_names, findings))
    paths = {finding.path for finding in findings}

    def most_telling_first(answer: LookupAnswer) -> tuple[bool, int, str]:
        on_its_file = any(snippet.path in paths for snippet in answer.snippets)
        on_its_names = bool(names & identifiers(answer.lookup.name))
        text = answer_block(answer).text
        return not (on_its_file or on_its_names), -len(text), text

    kept: dict[Lookup, LookupAnswer] = {}
    for answer in sorted(answers, key=most_telling_first):
        cost = len(answer_block(answer).text)
        if cost <= budget and answer.lookup not in kept:
            kept[answer.lookup] = answer
            budget -= cost
    return list(kept.values())


def _within(budget: int, snippets: Sequence[Snippet]) -> tuple[Snippet, ...]:
    """Those that fit, in order, less any that shows nothing new."""
    kept: list[Snippet] = []
    shown: set[tuple[str, int]] = set()
    for snippet in dict.fromkeys(snippets):
        lines = {(snippet.path, snippet.start + n) for n in range(len(snippet.lines))}
        cost = sum(map(len, snippet.lines)) or len(snippet.why)
        is_remark = not lines  # Such as that a name is used nowhere else.
        if cost <= budget and (is_remark or not lines <= shown):
            kept.append(snippet)
            shown |= lines
            budget -= cost
    return tuple(kept)


def _names(finding: Finding) -> set[str]:
    prose = f"{finding.title} {finding.explanation} {finding.trigger}"[:4000]
    return identifiers(" ".join([finding.quote, *_CODE_IN_PROSE.findall(prose)]))
