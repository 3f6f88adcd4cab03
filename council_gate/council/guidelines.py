"""The project's guideline files, and which of them go with some paths."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from council_gate.domain.hashing import digest

MAX_CHARS = 16_000
"""In one prompt."""
MAX_FILES = 16
"""In one prompt, so that each has room to say something."""


class Guideline(NamedTuple):
    path: str
    folder: str
    """It governs the paths that start so: `web/`, or all if this is empty."""
    text: str


class Guidelines(NamedTuple):
    files: tuple[Guideline, ...] = ()
    """The most general first."""

    def masked(self, mask: Callable[[str], str]) -> "Guidelines":
        """Before any cut, which could leave half of a secret that no scanner knows."""
        return Guidelines(tuple(Guideline(*map(mask, file)) for file in self.files))

    def digest(self, paths: Iterable[str]) -> str:
        """It changes only if a guideline that governs one of these paths does."""
        return digest(*(field for file in self._governing(paths) for field in file))

    def text(self, paths: Iterable[str]) -> str:
        files = self._governing(paths)[:MAX_FILES]
        limit = _share(files)
        sections = []
        for file in files:
            scope = f", for {file.folder}" if file.folder else ""
            cut = "\n(The rest is left out.)" if len(file.text) > limit else ""
            sections.append(f"From {file.path}{scope}:\n{file.text[:limit]}{cut}")
        return "\n\n".join(sections)

    def shortfalls(self, paths: Iterable[str]) -> list[str]:
        """Notes on what `text` has no room for."""
        files = self._governing(paths)
        shown, left_out = files[:MAX_FILES], files[MAX_FILES:]
        limit = _share(shown)
        notes = [
            f"Members saw the first {limit:,} of the {len(file.text):,} characters of {file.path}."
            for file in shown
            if len(file.text) > limit
        ]
        if left_out:
            names = ", ".join(file.path for file in left_out)
            notes.append(f"A prompt holds {MAX_FILES} guideline files, so one left out {names}.")
        return notes

    def _governing(self, paths: Iterable[str]) -> list[Guideline]:
        folders = folders_above(paths)
        return [file for file in self.files if file.folder in folders]


def folders_above(paths: Iterable[str]) -> set[str]:
    """Each with its closing slash, and the root as an empty string."""
    folders = {""}
    for path in paths:
        folder = ""
        for name in path.split("/")[:-1]:
            folder += f"{name}/"
            folders.add(folder)
    return folders


def _share(files: Sequence[Guideline]) -> int:
    """How much of a file fits, if short ones stay whole and the long ones share the rest."""
    room = MAX_CHARS
    lengths = sorted(len(file.text) for file in files)
    for done, length in enumerate(lengths):
        share = room // (len(lengths) - done)
        if length > share:
            return share
        room -= length
    return MAX_CHARS
