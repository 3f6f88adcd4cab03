"""The changes to test on: picked from history, or listed in a file."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from council_gate.config.documents import read_mapping
from council_gate.config.load import read_file
from council_gate.config.settings import AnyCase, Strict
from council_gate.config.validation import validated
from council_gate.domain.backtest import Label
from council_gate.domain.change import Submission
from council_gate.domain.errors import GateError
from council_gate.sources import local, refs
from council_gate.sources.git import Git
from council_gate.sources.history import LandedCommits, is_code, read_commits


def _quoted(value: object) -> object:
    if isinstance(value, int | float):
        raise ValueError("YAML reads this as a number. It must be in quotes")
    return value


class Entry(Strict):
    label: Annotated[Label, AnyCase]
    commit: Annotated[str | None, BeforeValidator(_quoted)] = None
    repository: Path | None = None
    patch: Path | None = None
    name: str | None = None
    title: str | None = None
    description: str | None = None

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.commit) == bool(self.patch) or (self.patch and self.repository):
            raise ValueError("give either `patch`, or `commit` with an optional `repository`")
        return self


class Listing(Strict):
    version: Literal[1]
    changes: tuple[Entry, ...] = Field(min_length=1)


@dataclass(frozen=True)
class Sample:
    """Members are shown the submission, and nothing in it tells the label."""

    name: str
    label: Label
    submission: Submission


def from_history(cwd: Path, env: Mapping[str, str], last: int, limit: int) -> list[Sample]:
    """The newest changes to code of either label."""
    git = Git(cwd, env).at_root()
    history = LandedCommits(git, last) if refs.resolve(git, ["HEAD"]) else None
    entries = _label(history, limit) if history else []
    if not entries:
        raise GateError(
            "The history holds no change to code to test on. In a shallow clone run "
            "`git fetch --unshallow`; else raise --last, or list changes with --changes."
        )
    return [_sample(entry, cwd, cwd, env) for entry in entries]


def from_file(path: Path, cwd: Path, env: Mapping[str, str]) -> list[Sample]:
    values = read_mapping(str(path), read_file(cwd / path, "list of changes"))
    samples = []
    for index, entry in enumerate(validated(Listing, values, str(path)).changes):
        try:
            samples.append(_sample(entry, (cwd / path).parent, cwd, env))
        except GateError as error:
            raise GateError(f"{path}: changes.{index}: {error}") from error
    return samples


def _label(history: LandedCommits, limit: int) -> list[Entry]:
    """Only later commits bear on a label, so the walk back can end once there are enough."""
    accused: set[str] = set()
    picks: dict[Label, list[Entry]] = {"buggy": [], "sound": []}
    for commit in history.landed:
        label: Label = "buggy" if commit.sha in accused else "sound"
        if len(picks[label]) < limit and any(is_code(f.path) for f in history.files(commit)):
            picks[label].append(Entry(label=label, commit=commit.sha))
        if all(len(each) == limit for each in picks.values()):
            break
        accused |= history.named(commit) | history.blamed(commit)
    return picks["buggy"] + picks["sound"]


def _sample(entry: Entry, folder: Path, cwd: Path, env: Mapping[str, str]) -> Sample:
    if entry.commit:
        repository = folder / entry.repository.expanduser() if entry.repository else cwd
        name, submission = _commit(repository, env, entry.commit)
        name = f"{entry.repository.name} {name}".strip() if entry.repository else name
    else:
        assert entry.patch
        name = entry.patch.name
        submission = local.load(cwd, env, diff=str(folder / entry.patch.expanduser()))
    wording = entry.model_dump(include={"title", "description"}, exclude_none=True)
    return Sample(entry.name or name, entry.label, _worded(submission, wording | {"label": ""}))


def _commit(repository: Path, env: Mapping[str, str], name: str) -> tuple[str, Submission]:
    if not repository.is_dir():
        raise GateError(f"There is no folder {repository}. Clone the repository there.")
    git = Git(repository, env)
    if not (sha := refs.resolve(git, [name]).get(name)):
        raise refs.unknown_ref(git, "commit", name)
    [commit] = read_commits(git, "--max-count=1", sha)
    if not commit.parents:
        raise GateError(f"{name} has no parent to compare with. Drop it, or deepen the clone.")
    submission = local.load(repository, env, base=commit.parents[0], head=sha)
    return sha[:10], _worded(submission, {"title": commit.subject, "description": commit.body})


def _worded(submission: Submission, wording: Mapping[str, str]) -> Submission:
    return submission._replace(change=submission.change.model_copy(update=wording))
