"""A change is split, never cut: every line lands in exactly one part."""

import zlib
from collections.abc import Iterator, Sequence

from council_gate.diff.lines import hunk_of
from council_gate.diff.names import is_test, subject
from council_gate.domain.change import FileChange, Hunk, Line

Files = tuple[FileChange, ...]

HEADER = 40
"""About what a prompt spends to introduce a file."""
SMALLEST = 400
"""Characters of diff under which splitting further cannot help."""


def hunk_size(hunk: Hunk) -> int:
    return sum(map(len, hunk.lines)) + len(hunk.lines)


def size(files: Sequence[FileChange]) -> int:
    return sum(HEADER + len(file.path) + sum(map(hunk_size, file.hunks)) for file in files)


def split(files: Sequence[FileChange], budget: int) -> list[Files]:
    """Parts of at most about `budget` characters.

    Files are sorted into a binary tree by the hashes of their folders and names, and a branch
    that fits is a part. So neighbours stay together, and a file that grows, shrinks or arrives
    disturbs only the parts beside it, where packing in order would shift every later one.
    """
    sizes = {file.path: size([file]) for file in files}
    keys = _keys(files)

    def fits(branch: list[FileChange]) -> bool:
        return sum(sizes[file.path] for file in branch) <= budget

    def packed(branch: list[FileChange]) -> list[list[FileChange]]:
        if fits(branch):
            return [branch]
        left, right = map(packed, _halves(branch, keys))
        # Branches alone would leave parts half empty, and each costs a call for every seat.
        if fits(joined := left[-1] + right[0]):
            return [*left[:-1], joined, *right[1:]]
        return left + right

    parts: list[Files] = []
    for file in files:
        if not fits([file]):
            parts += [(piece,) for piece in _pieces(file, budget)]
    for branch in filter(None, packed([file for file in files if fits([file])])):
        parts.append(tuple(sorted(branch, key=lambda file: file.path)))
    return sorted(parts, key=lambda part: part[0].path)


def _halves(branch: list[FileChange], keys: dict[str, int]) -> list[list[FileChange]]:
    """Parted at the first bit in which their keys differ."""
    branch = sorted(branch, key=lambda file: (keys[file.path], file.path))
    differing = keys[branch[0].path] ^ keys[branch[-1].path]
    if differing:
        bit = 1 << (differing.bit_length() - 1)
        middle = sum(1 for file in branch if not keys[file.path] & bit)
    else:
        middle = len(branch) // 2
    return [branch[:middle], branch[middle:]]


def split_again(files: Files) -> list[Files] | None:
    """Smaller parts, for a member that refused these as too long. None if there are none."""
    whole = size(files)
    if whole <= SMALLEST:
        return None
    parts = split(files, whole * 2 // 3)
    return parts if len(parts) > 1 else None


def slices(hunk: Hunk, budget: int) -> Iterator[Hunk]:
    """The hunk in runs of whole lines, with any line over the budget in slices of its own."""
    if hunk_size(hunk) <= budget:
        yield hunk
        return
    run: list[Line] = []
    used = 0
    for line in hunk.numbered():
        cost = len(line.text) + 2
        if run and used + cost > budget:
            yield hunk_of(run, hunk)
            run, used = [], 0
        if cost <= budget:
            run.append(line)
            used += cost
            continue
        for start in range(0, len(line.text), budget - 2):
            piece = line._replace(text=line.text[start : start + budget - 2])
            yield hunk_of([piece], hunk).model_copy(update={"cut_line": True})
    if run:
        yield hunk_of(run, hunk)


def _pieces(file: FileChange, budget: int) -> list[FileChange]:
    room = max(budget - HEADER - len(file.path), SMALLEST // 2)
    runs: list[list[Hunk]] = [[]]
    used = 0
    for hunk in (piece for whole in file.hunks for piece in slices(whole, room)):
        cost = hunk_size(hunk)
        if runs[-1] and used + cost > room:
            runs.append([])
            used = 0
        runs[-1].append(hunk)
        used += cost
    return [file.model_copy(update={"hunks": tuple(run)}) for run in runs]


def _keys(files: Sequence[FileChange]) -> dict[str, int]:
    """A test takes the place of the file that it tests, when that is in the change too."""
    paths = sorted(file.path for file in files)
    homes = {subject(path): path for path in paths if not is_test(path)}
    hashed = {}
    for path in paths:
        home = path
        if is_test(path):
            home = homes.get(subject(path), path)
        steps = (*home.split("/")[:-1], subject(path), path)
        hashed[path] = b"".join(zlib.crc32(step.encode()).to_bytes(4) for step in steps)
    width = max(map(len, hashed.values()), default=0)
    return {path: int.from_bytes(key.ljust(width, b"\0")) for path, key in hashed.items()}
