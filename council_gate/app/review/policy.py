"""The rules of a review, read from the tip of the base branch and never from the change."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import get_args

from council_gate.app.masking import masked, redactor
from council_gate.app.review.guidelines import find_guidelines
from council_gate.app.run import Run
from council_gate.config.load import CONFIG_NAMES, Layers, read_file
from council_gate.config.policy_file import read_policy_file
from council_gate.config.rubrics import built_in, load_rubric, with_rules
from council_gate.config.settings import RepoConfig, Settings, Tier
from council_gate.council.guidelines import Guidelines
from council_gate.council.personas import describe
from council_gate.diff.paths import is_inside
from council_gate.diff.patterns import matcher
from council_gate.diff.select import attribute_paths
from council_gate.domain.change import Change, Submission
from council_gate.domain.errors import GateError
from council_gate.domain.members import parse_member
from council_gate.domain.rubric import Rubric
from council_gate.domain.worktree import work_tree


@dataclass(frozen=True)
class ReviewPolicy:
    settings: Settings
    rubric: Rubric
    guidelines: Guidelines = field(default_factory=Guidelines)
    """Those that govern the change, whole and unmasked."""
    attributes: Mapping[str, bytes] = field(default_factory=dict)
    files: frozenset[str] = frozenset(CONFIG_NAMES)
    """The repository's files that the rules come from, or could."""
    guideline_files: frozenset[str] = frozenset()
    """Those of `files` that are guidelines, which may hold any text."""
    named_config: str | None = None
    """The repository's file that --config names, if it names one."""
    notes: tuple[str, ...] = ()


def read_policy(layers: Layers, submission: Submission, run: Run) -> ReviewPolicy:
    named = layers.settings().config
    reader = _Reader(submission, run)
    config = {str(named): reader.named(str(named), "config")} if named else reader.config()
    named_config = next(iter(reader.watched), None) if named else None
    policy = only_policy(config)
    settings = layers.settings(policy)
    check_personas(settings, settings.personas)

    def rubric_file(name: str) -> bytes | None:
        if policy and name == policy.rubric and not named:
            return reader.from_base([os.path.normpath(name)]).get(os.path.normpath(name))
        return reader.rubric(name)

    rubric = with_rules(load_rubric(settings.rubric, rubric_file), settings.rules)
    if settings.personas or settings.rules or settings.rubric.lower() not in built_in():
        mask = redactor(settings, run).text
        rubric = Rubric.model_validate(masked(rubric.model_dump(), mask))
        settings = settings.model_copy(update={"personas": masked(settings.personas, mask)})
    settings, tier_notes = _with_tier_of_paths(settings, submission.change)
    found = find_guidelines(settings, submission)
    return ReviewPolicy(
        settings=settings,
        rubric=rubric,
        guidelines=found.guidelines,
        attributes=reader.from_base(attribute_paths(submission.change.files), watch=False),
        files=frozenset({*CONFIG_NAMES, *reader.watched, *found.edited}),
        guideline_files=found.edited - reader.watched,
        named_config=named_config,
        notes=(*reader.notes, *tier_notes, *found.notes),
    )


def _with_tier_of_paths(settings: Settings, change: Change) -> tuple[Settings, list[str]]:
    """The highest tier that a touched path asks for, and a note if that raises it."""
    paths = [path for file in change.files for path in file.paths]
    order = get_args(Tier)
    for tier in reversed(order[1:]):
        if path := next(filter(matcher(settings.tiers.get(tier, ())), paths), None):
            # A path that asks for care is not left to one member, whatever the tier already is.
            careful = settings.model_copy(update={"fast_path": False})
            if order.index(tier) <= order.index(settings.tier):
                return careful, []
            note = f"The tier is {tier}, because this change touches {path}."
            return careful.model_copy(update={"tier": tier}), [note]
    return settings, []


def checked_config(configs: Mapping[str, bytes], env: Mapping[str, str]) -> RepoConfig | None:
    """A config that is not in force yet, checked as a review would check it."""
    config = only_policy(configs)
    if config:
        check_personas(config, Layers({}, env).settings(config).personas)
    return config


def only_policy(configs: Mapping[str, bytes]) -> RepoConfig | None:
    if len(configs) > 1:
        raise GateError(f"Both {' and '.join(configs)} exist. Keep one.")
    return next((read_policy_file(name, data) for name, data in configs.items()), None)


def check_personas(policy: RepoConfig, personas: Mapping[str, str]) -> None:
    for member in policy.members:
        if persona := parse_member(member).persona:
            describe(persona, personas)


class _Reader:
    def __init__(self, submission: Submission, run: Run) -> None:
        self._base = submission.base
        self._root = Path(submission.root) if submission.root else None
        self._changed = submission.change.paths
        self._run = run
        self.notes: list[str] = []
        self.watched: set[str] = set()

    def from_base(self, paths: Collection[str], watch: bool = True) -> dict[str, bytes]:
        inside = [path for path in paths if is_inside(path)]
        found = self._base.read(inside) if self._base and inside else {}
        for path in inside if watch else ():
            self.watched.add(path)
            if path not in self._changed and self._differs_on_disk(path, found.get(path)):
                self.notes.append(
                    f"Policy comes from the base branch, where {path} is not as it is in the "
                    "working copy. To try a config first, name it with --config."
                )
        return found

    def config(self) -> dict[str, bytes]:
        found = self.from_base(CONFIG_NAMES)
        # To take it for missing would drop the policy, `ignore` included, without a word.
        if not found and self._base and (unusable := self._base.present(CONFIG_NAMES)):
            raise GateError(
                f"On the base branch, {unusable[0]} is a link or is over 2 MB. Make it an ordinary "
                "file. Until that is merged, name the policy with --config."
            )
        return found

    def named(self, name: str, what: str) -> bytes:
        """A file that a flag names. In a workflow, the checkout may be the change's own."""
        path = self._run.cwd / Path(name).expanduser()
        if self._base and (place := _in_workspace(path, self._run)):
            workspace, below = place
            # The checkout can be in any folder of the workspace.
            top = work_tree(self._run.cwd) or workspace
            inside = (top.is_relative_to(workspace) and _relative(workspace / below, top)) or below
            if found := self.from_base([inside]):
                return found[inside]
            if any(f"/{changed}/" in f"/{below}/" for changed in self._changed):
                raise GateError(f"This change brings its own {what}, {name}. Merge that first.")
            if path.resolve() != workspace / below:
                raise GateError(f"The {what} {name} is behind a link. Name the file itself.")
        return read_file(path, what)

    def rubric(self, name: str) -> bytes | None:
        path = self._run.cwd / Path(name).expanduser()
        inside = self._root and _relative(path, self._root)
        if inside and (found := self.from_base([inside])):
            return found[inside]
        is_path = path.exists() or bool(path.suffix)
        return self.named(name, "rubric") if is_path and name not in built_in() else None

    def _differs_on_disk(self, path: str, data: bytes | None) -> bool:
        if self._root is None:
            return False
        file = self._root / path
        try:
            on_disk = read_file(file, "file") if file.is_file() and not file.is_symlink() else None
        except GateError:
            return True
        return (on_disk or b"").splitlines() != (data or b"").splitlines()


def _in_workspace(path: Path, run: Run) -> tuple[Path, str] | None:
    """The real workspace of a workflow, and the path from it. The runner may name it by a link."""
    spelled = Path(run.env.get("GITHUB_WORKSPACE", ""))
    if not spelled.name:
        return None
    real = spelled.resolve()
    below = _relative(path, spelled) or _relative(path, real)
    return (real, below) if below else None


def _relative(path: Path, root: Path) -> str | None:
    """By spelling alone, since a link on the way may be the change's own."""
    relative = Path(os.path.relpath(path, root)).as_posix()
    return relative if is_inside(relative) else None
