"""Finds, on the base branch, the guideline files that govern a change."""

import json
import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from council_gate.config.settings import Settings
from council_gate.council.guidelines import Guideline, Guidelines, folders_above
from council_gate.diff.paths import is_inside
from council_gate.diff.patterns import ignorer, matcher
from council_gate.domain.change import Base, Submission

# Without an archive, GitHub takes a request for each.
MAX_READ = 100


class FoundGuidelines(NamedTuple):
    guidelines: Guidelines
    """Whole and unmasked."""
    edited: frozenset[str]
    """The change's paths that are guideline files, or will be once it is merged."""
    notes: tuple[str, ...]


def find_guidelines(settings: Settings, submission: Submission) -> FoundGuidelines:
    """Does I/O."""
    base, ignored = submission.base, ignorer(settings.ignore)
    changed = {path for file in submission.change.files for path in file.paths}
    folders = folders_above(path for path in changed if not ignored(path))
    entries = [entry for entry in settings.guidelines if not entry.startswith("!")]
    excepted = matcher([entry[1:] for entry in settings.guidelines if entry.startswith("!")])

    known = sorted(changed)
    if base and any(map(_is_pattern, entries)):
        known = sorted({*changed, *base.paths()})
    named = {entry: _named_by(entry, folders, known) for entry in entries}
    places: dict[str, str] = {}
    for by_entry in named.values():
        for path, folder in by_entry.items():
            if folder in folders and is_inside(path) and not excepted(path):
                places[path] = min(folder, places.get(path, folder), key=len)

    present = set(base.present(places.keys())) if base and places else set()
    notes = []
    if "guidelines" in settings.model_fields_set:
        unmatched = [entry for entry in entries if _names_nothing(entry, named[entry], present)]
        notes += [
            f"The base branch has no guidelines {each} for this change." for each in unmatched
        ]
    files: list[Guideline] = []
    if base and present:
        wanted = {path: folder for path, folder in places.items() if path in present}
        files, left_out = _read(base, wanted, ignored)
        notes += left_out
    return FoundGuidelines(
        Guidelines(tuple(files)), frozenset(changed & places.keys()), tuple(notes)
    )


def _is_pattern(entry: str) -> bool:
    return bool(re.search(r"[*?\[]|/$", entry))


def _named_by(entry: str, folders: Collection[str], known: Sequence[str]) -> dict[str, str]:
    """The paths that an entry of the setting may mean, each with the folder that it governs."""
    if entry.startswith("./"):
        entry = entry.removeprefix(".")
    if _is_pattern(entry):
        return {path: _governed(entry, path) for path in filter(matcher([entry]), known)}
    if "/" in entry:
        return {entry.removeprefix("/"): ""}
    return {folder + entry: folder for folder in sorted(folders)}


def _governed(pattern: str, path: str) -> str:
    """The folder that a pattern's wildcard stands for. `docs/**/*.md` only collects files."""
    *parents, name = pattern.split("/")
    wild = [at for at, parent in enumerate(parents) if _is_pattern(parent)]
    if not parents:
        steps_up = 1
    elif wild and (wild[0] == 0 or not _is_pattern(name)):
        steps_up = len(parents) - wild[-1]
    else:
        return ""
    return "".join(f"{step}/" for step in path.split("/")[:-steps_up])


def _names_nothing(entry: str, named: Collection[str], present: set[str]) -> bool:
    """A pattern's matches in other folders show that it is not misspelt."""
    return not named if _is_pattern(entry) else present.isdisjoint(named)


def _read(
    base: Base, places: dict[str, str], ignored: Callable[[str], bool]
) -> tuple[list[Guideline], list[str]]:
    """The files, the most general first, and a note for each kind of file that is left out."""
    in_order = sorted(places, key=lambda path: (places[path].count("/"), places[path]))
    allowed = [path for path in in_order if not ignored(path)]
    found = base.read(allowed[:MAX_READ])
    files: dict[tuple[str, str], Guideline] = {}
    for path in allowed:
        if data := found.get(path):
            text = "\n".join(data.decode(json.detect_encoding(data), "replace").splitlines())
            # A copy, as CLAUDE.md often is of AGENTS.md, is sent once.
            files.setdefault((places[path], text), Guideline(path, places[path], text))

    unreadable = [path for path in allowed[:MAX_READ] if path not in found]
    left_out = {
        "they match `ignore`": list(filter(ignored, in_order)),
        "they are links, or over 2 MB": [path for path in unreadable if _twin(path) not in found],
        f"a review reads {MAX_READ} at most": allowed[MAX_READ:],
    }
    notes = [
        f"Guidelines were left out because {why}: {', '.join(paths)}."
        for why, paths in left_out.items()
        if paths
    ]
    return list(files.values()), notes


def _twin(path: str) -> str:
    """One of these two is often a link to the other, and then nothing is lost."""
    folder, slash, name = path.rpartition("/")
    return folder + slash + {"AGENTS.md": "CLAUDE.md", "CLAUDE.md": "AGENTS.md"}.get(name, name)
