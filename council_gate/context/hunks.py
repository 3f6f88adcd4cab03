"""Where a file's hunks lie in the new file, in lines counted from 0."""

import re
from collections.abc import Iterable, Mapping

from council_gate.context.source import is_code, is_comment, searchable
from council_gate.domain.change import FileChange

Shown = Mapping[str, set[int]]
"""For each file, the lines that the reader already sees in the diff."""


def shown_lines(files: Iterable[FileChange]) -> Shown:
    shown: dict[str, set[int]] = {}
    for file in files:
        lines = shown.setdefault(file.path, set())
        for hunk in file.hunks:
            count = sum(line[0] != "-" for line in hunk.lines)
            lines.update(range(hunk.new_start - 1, hunk.new_start - 1 + count))
    return shown


def changed_lines(file: FileChange, comments: bool = True) -> list[int]:
    """The added lines, and the line above each removal that nothing replaces."""
    added: set[int] = set()
    gaps: set[int] = set()
    for hunk in file.hunks:
        number = hunk.new_start - 1
        for line in hunk.lines:
            mark = line[0]
            if mark != " " and (comments or is_code(line[1:])):
                side = added if mark == "+" else gaps
                side.add(number)
            if mark != "-":
                number += 1
    return sorted(added | {max(line - 1, 0) for line in gaps - added})


def removes_lines(file: FileChange) -> bool:
    """Blank ones aside, which git often pairs with lines that are only added."""
    return any(re.search(r"\n-[ \t]*+\S", "\n".join(("", *hunk.lines))) for hunk in file.hunks)


def new_code(file: FileChange) -> str:
    """The added lines, without comments and those that were only moved or indented."""
    removed = set(map(str.strip, marked_code(file, "-").split("\n")))
    added = marked_code(file, "+").split("\n")
    return "\n".join(line for line in added if line.strip() not in removed)


def marked_code(file: FileChange, mark: str) -> str:
    """The added or the removed lines, without comments."""
    lines = (line[1:] for hunk in file.hunks for line in hunk.lines if line[0] == mark)
    return searchable([line.strip("\r\ufeff") for line in lines if not is_comment(line)])


def undone(file: FileChange, lines: list[str]) -> tuple[list[str], list[int]]:
    """The file as it was before these hunks, and which of its lines they remove."""
    before: list[str] = []
    removed, done = [], 0
    for hunk in file.hunks:
        if hunk.cut_line:
            continue
        for line in hunk.numbered():
            if line.mark == " ":
                continue
            at = max(line.new - 1, done)
            before += lines[done:at]
            if line.mark == "+":
                done = at + 1
            else:
                done = at
                removed.append(len(before))
                before.append(line.text.removesuffix("\r").removeprefix("\ufeff"))
    return before + lines[done:], removed
