"""Parts a patch into whole hunks and the lines between them."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple

from council_gate.diff.allowance import check_limits
from council_gate.domain.errors import GateError

_HEADER = re.compile(rb"\n@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@[^\n]*")
_END_OF_MARKS = re.compile(rb"\n(?![-+ \\]|\r?\n)")
# `\ No newline at end of file`, in the language of whoever wrote the patch.
_NO_NEWLINE = re.compile(rb"\n\\[^\n]*")


class RawHunk(NamedTuple):
    old_start: int
    new_start: int
    body: bytes
    """The marked lines, with line feeds between them."""
    added: int
    removed: int
    unterminated: bytes = b""
    """The marks of the lines that end their file without a line feed."""

    @property
    def length(self) -> int:
        return self.body.count(b"\n") + 1


def damaged(number: int, cause: str) -> GateError:
    # The line is not quoted: it has not been searched for secrets yet.
    return GateError(
        f"The patch is truncated or damaged at line {number}: {cause}. "
        "Write it again with `git diff --output=FILE`."
    )


def scan(data: bytes) -> Iterator[tuple[int, bytes | RawHunk]]:
    """Each hunk and each other line, with its number. The data ends in a line feed.

    A hunk stays one piece of bytes, so a huge one that will be left out costs little.
    """
    data = b"\n" + data  # From here on, a line is a line feed and what follows it.
    position, number, items = 0, 1, 0
    while True:
        header = _HEADER.search(data, position)
        between = data[position : header.start() if header else -1]
        items += between.count(b"\n") + 1
        check_limits(lines=items)
        for line in between.split(b"\n")[1:]:
            yield number, line.removesuffix(b"\r")
            number += 1
        if not header:
            return
        body = _body(header, number)
        yield number, _hunk(header, body, number)
        position = header.end() + len(body)
        number += body.count(b"\n") + 1


def _lengths(header: re.Match[bytes]) -> tuple[int, int]:
    return int(header[2] or 1), int(header[4] or 1)


def _body(header: re.Match[bytes], number: int) -> bytes:
    """The lines that the header counts."""
    end = _END_OF_MARKS.search(header.string, header.end())
    assert end  # The last line feed always matches.
    lines = header.string[header.end() : end.start()]
    added, removed, kept, remarks = (lines.count(b"\n" + m) for m in (b"+", b"-", b" ", b"\\"))
    all_marked = added + removed + kept + remarks == lines.count(b"\n")
    if all_marked and (kept + removed, kept + added) == _lengths(header):
        return lines
    return _counted_by_unidiff(header, lines, number)


def _counted_by_unidiff(header: re.Match[bytes], lines: bytes, number: int) -> bytes:
    """For a hunk that is cut short, has bare empty lines, or runs into what follows it."""
    from unidiff.errors import UnidiffParseError  # What git writes never needs it.
    from unidiff.patch import PatchSet

    # It takes a step for each line. Ignored files may be this long, so there is room to spare.
    check_limits(lines=lines.count(b"\n") // 4)
    # unidiff gets no real file header, since it misreads many, and no encoding can fail it.
    patch = BytesIO(b"--- a\n+++ b" + header[0] + lines + b"\n")
    try:
        hunk = PatchSet(patch, "latin-1", metadata_only=True)[0][0]  # type: ignore[arg-type]
    except UnidiffParseError as error:
        raise damaged(number, "the hunk does not have the lines that its header counts") from error

    left, size = hunk.source_length + hunk.added, 0
    for line in BytesIO(lines[1:] + b"\n"):
        if not line.startswith(b"\\"):
            if not left:
                break
            left -= 1
        size += len(line)
    return lines[:size]


def _hunk(header: re.Match[bytes], body: bytes, number: int) -> RawHunk:
    if header[0].endswith(b"\r"):  # The patch has CRLF line ends, and not just the file in it.
        body = body.replace(b"\r\n", b"\n").removesuffix(b"\r")
    unterminated = b""
    for remark in _NO_NEWLINE.finditer(body):
        line_before = body.rfind(b"\n", 0, remark.start()) + 1
        unterminated += body[line_before : line_before + 1]
    if unterminated:
        body = _NO_NEWLINE.sub(b"", body)
    added, removed = body.count(b"\n+"), body.count(b"\n-")
    if not added + removed:
        raise damaged(number, "the hunk adds and removes nothing, as in a word diff")
    old_length, new_length = _lengths(header)
    if body.count(b"\n ") + removed < old_length:  # Editors strip the mark of an empty line.
        body = re.sub(rb"\n\r?(?=\n|\Z)", b"\n ", body)
    old_start = int(header[1]) + (old_length == 0)
    new_start = int(header[3]) + (new_length == 0)
    return RawHunk(old_start, new_start, body[1:], added, removed, unterminated)
