"""What a council is given to read, and its division into parts."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from council_gate.council.guidelines import Guidelines
from council_gate.council.prompting import diff_block
from council_gate.diff.names import identifiers, is_test, subject
from council_gate.diff.patterns import matcher
from council_gate.diff.split import SMALLEST, Files, size, split, split_again
from council_gate.domain.case import Finding
from council_gate.domain.change import FileChange, Snippet
from council_gate.domain.hashing import digest
from council_gate.domain.lookups import Surroundings
from council_gate.domain.rubric import Rubric, Rule

# With its context and the instructions, a full part comes to about 20,000 tokens.
PART_CHARS = 48_000
CONTEXT_CHARS = 12_000
OVERVIEW_CHARS = 300_000
MAX_NAMED = 20
MAX_NAMED_AS_READ = 60


class Remark(NamedTuple):
    """What a linter or a test run said, about one file or about none."""

    path: str | None
    text: str


@dataclass(frozen=True, eq=False)
class ReviewInput:
    """All of it is already masked."""

    files: Files
    rubric: Rubric
    surroundings: Surroundings
    title: str = ""
    description: str = ""
    guidelines: Guidelines = field(default_factory=Guidelines)
    evidence: tuple[Remark, ...] = ()
    personas: dict[str, str] = field(default_factory=dict)
    """The user's own, by name."""
    left_out: tuple[str, ...] = ()
    """Changed files that are not sent, but that a rule about the whole change may ask about."""
    settled: tuple[Finding, ...] = ()
    """Dismissed or withdrawn on an earlier revision, and not to be raised again."""

    @cached_property
    def by_path(self) -> dict[str, FileChange]:
        return {file.path: file for file in self.files}

    @cached_property
    def by_subject(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for file in self.files:
            paths[subject(file.path)].append(file.path)
        return dict(paths)

    def paths_outside(self, files: Files) -> tuple[str, ...]:
        """Every changed path but those of these files."""
        inside = {file.path for file in files}
        return tuple(path for path in (*self.by_path, *self.left_out) if path not in inside)


@dataclass(frozen=True, eq=False)
class Part:
    files: Files
    rules: tuple[Rule, ...] = ()
    context: tuple[Snippet, ...] = ()
    lacks_context: bool = False
    """`with_context` has yet to gather it."""
    whole: bool = False
    """It is all of the change."""
    elsewhere: tuple[str, ...] = ()
    """Changed files outside it: those that it mentions or that test it, and some read earlier."""
    overview: bool = False
    """It is there only so that rules about the whole change are judged on the whole change."""
    number: int = 0

    @property
    def id(self) -> str:
        return f"part-{self.number}"

    @property
    def paths(self) -> list[str]:
        """The old paths of renames included."""
        return [path for file in self.files for path in file.paths]

    @cached_property
    def seed(self) -> str:
        """Of every shuffle in this part. It depends on nothing outside the part."""
        return digest(diff_block(self.files).text)


def divide(
    review_input: ReviewInput,
    only: Collection[str] | None = None,
    change_rules: Collection[str] | None = None,
) -> list[Part]:
    """`only` limits the parts to some paths, and `change_rules` the overview to some rules' ids."""
    chosen = tuple(file for file in review_input.files if only is None or file.path in only)
    groups = split(chosen, PART_CHARS) if chosen else []
    whole = len(groups) == 1 and len(chosen) == len(review_input.files)
    read_earlier = sorted(review_input.by_path.keys() - {file.path for file in chosen})
    parts = []
    for files in groups:
        related = () if whole else _elsewhere(review_input, files)
        part = Part(
            files=files,
            rules=_rules(review_input, files, whole),
            lacks_context=True,
            whole=whole,
            elsewhere=tuple(dict.fromkeys((*related, *read_earlier[:MAX_NAMED_AS_READ]))),
        )
        parts.append(part)

    spanning = rules_on_the_change(review_input)
    if change_rules is not None:
        spanning = tuple(rule for rule in spanning if rule.id in change_rules)
    if spanning and review_input.files and not whole:
        parts.append(_overview(review_input.files, spanning, OVERVIEW_CHARS))
    return [replace(part, number=number) for number, part in enumerate(parts, 1)]


def with_context(review_input: ReviewInput, part: Part) -> Part:
    """Does I/O."""
    if not part.lacks_context:
        return part
    # A small edit turns most on the code around it, and leaves the most room for that.
    room = max(CONTEXT_CHARS, 2 * CONTEXT_CHARS - size(part.files) // 2)
    context = tuple(review_input.surroundings.for_part(part.files, room))
    return replace(part, context=context, lacks_context=False)


def rules_on_the_change(review_input: ReviewInput) -> tuple[Rule, ...]:
    """The rules with `scope: change` that apply."""
    rules = _rules(review_input, review_input.files, whole=True)
    return tuple(rule for rule in rules if rule.scope == "change")


def guideline_notes(review_input: ReviewInput, parts: Sequence[Part]) -> list[str]:
    """For the report: the guidelines that some part has no room for."""
    notes = [note for part in parts for note in review_input.guidelines.shortfalls(part.paths)]
    return list(dict.fromkeys(notes))


def shrink(review_input: ReviewInput, part: Part) -> list[Part] | None:
    """For a member that refused the part as too long. Context is the first thing to go."""
    if part.context:
        return [replace(part, context=())]
    if part.overview:
        room = size(part.files) // 2
        return [_overview(part.files, part.rules, room)] if room > SMALLEST else None
    if (groups := split_again(part.files)) is None:
        return None
    local = tuple(rule for rule in part.rules if rule.scope == "file")
    pieces = [Part(files, local, elsewhere=_elsewhere(review_input, files)) for files in groups]
    if spanning := tuple(rule for rule in part.rules if rule.scope == "change"):
        pieces.append(_overview(part.files, spanning, size(part.files) // 2))
    return pieces


def covered(rule: Rule, paths: Sequence[str]) -> list[str]:
    return list(filter(matcher(rule.paths), paths)) if rule.paths else list(paths)


def _rules(review_input: ReviewInput, files: Files, whole: bool) -> tuple[Rule, ...]:
    paths = [path for file in files for path in file.paths]

    def applies(rule: Rule) -> bool:
        if rule.scope == "file":
            return bool(covered(rule, paths))
        return whole and bool(covered(rule, [*paths, *review_input.left_out]))

    return tuple(filter(applies, review_input.rubric.rules))


def _overview(files: Files, rules: tuple[Rule, ...], budget: int) -> Part:
    """Its prompt names every changed file that it has no room to show."""
    return Part(fitting(files, rules, budget), rules, overview=True)


def fitting(files: Files, rules: Sequence[Rule], budget: int) -> Files:
    """As many whole files as the budget allows, those that the rules cover first.

    If none fits, the start of one: nothing is judged on names alone.
    """
    paths = [file.path for file in files]
    wanted = {path for rule in rules for path in covered(rule, paths)}
    shown = []
    ranked = sorted(files, key=lambda file: (file.path not in wanted, size([file])))
    for file in ranked:
        if (cost := size([file])) <= budget:
            budget -= cost
            shown.append(file)
    if ranked and not shown:
        return split(ranked[:1], budget)[0]
    return tuple(sorted(shown, key=lambda file: file.path))


def _elsewhere(review_input: ReviewInput, files: Files) -> tuple[str, ...]:
    here = {file.path for file in files}
    text = "\n".join(line for file in files for hunk in file.hunks for line in hunk.lines)
    related: set[str] = set()
    for name in identifiers(text):
        related.update(review_input.by_subject.get(name, ()))
    for path in here:
        related.update(filter(is_test, review_input.by_subject[subject(path)]))
    return tuple(sorted(related - here)[:MAX_NAMED])
