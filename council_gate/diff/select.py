"""Decides which files are put to the council, which are skipped, and which cannot be read."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from council_gate.diff.attributes import applying_to, generated, stored_in_lfs
from council_gate.diff.media import named_family
from council_gate.diff.paths import is_inside
from council_gate.diff.patterns import ignorer
from council_gate.diff.renames import why_added
from council_gate.diff.shorten import in_short, without_lines
from council_gate.domain.calls import CHARS_PER_TOKEN
from council_gate.domain.case import FileResult
from council_gate.domain.change import FileChange, Submission
from council_gate.domain.errors import TooLarge
from council_gate.domain.limits import HOW_TO_NARROW, MAX_CHANGE_TOKENS

_EXECUTABLE = "100755"
_EXECUTABLE_MEDIA = (
    "media is skipped only if it is not executable; run `chmod -x` and `git add --chmod=-x` "
    "on it, and commit"
)
_ALL_FOREIGN = (
    "the patch compares files outside the repository, and the base's patterns match them all; "
    "write it from inside the compared folder"
)


class Selection(NamedTuple):
    read: tuple[FileChange, ...]
    left_out: tuple[FileResult, ...]


class _SkipRules:
    """They come from the base, so the change cannot skip its own files."""

    def __init__(self, ignore: Sequence[str], attributes: Mapping[str, bytes]) -> None:
        self._ignored = ignorer(ignore)
        self._generated = generated(attributes)
        self._in_lfs = stored_in_lfs(attributes)

    def why(self, path: str) -> str:
        if not is_inside(path):  # `vendor/../app.py` is not in vendor.
            return ""
        if self._ignored(path):
            return "matches `ignore`"
        return "marked linguist-generated" if self._generated(path) else ""

    def covers(self, path: str) -> bool:
        return bool(self.why(path))

    def is_media(self, file: FileChange) -> bool:
        family = named_family(file.path)
        if not (family and file.binary) or file.new_mode == _EXECUTABLE:
            return False
        if file.pointer:  # Its bytes are out of reach, which only the base can allow.
            return self._in_lfs(file.path)
        return file.kind == "deleted" or file.media == family


def attribute_paths(files: Sequence[FileChange]) -> list[str]:
    """The .gitattributes files to fetch from the base for `select`."""
    paths = {path for file in files for path in file.paths if is_inside(path)}
    return sorted({name for path in paths for name in applying_to(path)})


def completed(
    submission: Submission, ignore: Sequence[str], attributes: Mapping[str, bytes]
) -> Submission:
    """With the content that only policy could say was needed. Does I/O. Comes before masking."""
    skipped = _SkipRules(ignore, attributes).covers
    files = submission.reload(skipped) if submission.reload else submission.change.files
    reasons = {file.path: why_added(file, skipped) for file in files}
    moved = [f for f in files if reasons[f.path] and not (f.binary or f.unreadable)]
    if moved:
        whole = submission.as_added(moved) if submission.as_added else ()
        at_hand = {file.path: file for file in whole}
        additions = {f.path: _addition(f, at_hand.get(f.path), reasons[f.path]) for f in moved}
        submission = submission._replace(as_moved=files)
        files = tuple(additions.get(file.path, file) for file in files)
    change = submission.change.model_copy(update={"files": files})
    return submission._replace(change=change, reload=None)


def _addition(file: FileChange, whole: FileChange | None, why: str) -> FileChange:
    if whole is None:
        advice = "write the patch with `git diff --no-renames`"
        return without_lines(file, f"{why}, and not all of its content is at hand; {advice}")
    note = f"{why}, so all of it is shown as added"
    return in_short(whole.model_copy(update={"notes": (*whole.notes, note)}))


def select(
    files: Sequence[FileChange],
    ignore: Sequence[str],
    attributes: Mapping[str, bytes],
    unmasked: Sequence[FileChange] = (),
) -> Selection:
    """`unmasked` are the same files with their real paths, which are what the patterns mean."""
    rules = _SkipRules(ignore, attributes)
    real_files = unmasked or files
    covered = [file for file in real_files if all(map(rules.covers, file.paths))]
    if len(covered) == len(files) and any(file.foreign for file in files):
        return Selection((), tuple(_left_out(file, "unread", _ALL_FOREIGN) for file in files))

    # A series can write a file under a skipped path, and then move it out.
    written_unseen = {file.path for file in covered if file.added}
    read, left_out = [], []
    for file, real in zip(files, real_files, strict=True):
        if why := _why_skipped(real, rules):
            left_out.append(_left_out(file, "skipped", why))
        elif real.old_path in written_unseen:
            why = "the change wrote it under a path that is skipped"
            left_out.append(_left_out(file, "unread", why))
        elif not (why := _why_unread(file)):
            read.append(file)
        elif file.kind == "deleted" or rules.covers(real.path) or rules.is_media(real):
            read.append(_by_path(file, why))
        else:
            left_out.append(_left_out(file, "unread", why))
    _check_tokens(read)
    return Selection(tuple(read), tuple(left_out))


def _why_skipped(file: FileChange, rules: _SkipRules) -> str:
    """A move is skipped only if both ends are, or members would not learn that a file left."""
    if all(map(rules.covers, file.paths)):
        return rules.why(file.path)
    if not rules.is_media(file):
        return ""
    if file.old_path and not (named_family(file.old_path) or rules.covers(file.old_path)):
        return ""
    return "media"


def _why_unread(file: FileChange) -> str:
    if file.unreadable or not file.binary:
        return file.unreadable
    family = named_family(file.path)
    may_be_media = file.media == family or not file.sniffed
    if family and may_be_media and file.new_mode == _EXECUTABLE:
        return _EXECUTABLE_MEDIA
    if file.pointer:
        return "it is stored in Git LFS, and only the pointer is at hand"
    if not file.sniffed and file.kind != "deleted":
        return "it is binary, and its bytes are not at hand; review the commits instead of a patch"
    return f"it is binary, and does not start as a {family} does" if family else "it is binary"


def _by_path(file: FileChange, why: str) -> FileChange:
    """What is gone, or has gone where nothing is read, can only be missed."""
    facts = {"unreadable": "", "elided": file.added + file.removed}
    if file.unreadable:
        facts["notes"] = (f"its content is not shown, since {why}",)
    return file.model_copy(update=facts)


def _left_out(file: FileChange, status: Literal["skipped", "unread"], note: str) -> FileResult:
    return FileResult(
        path=file.path, added=file.added, removed=file.removed, status=status, note=note
    )


def _check_tokens(files: Sequence[FileChange]) -> None:
    size = sum(len("\n".join(hunk.lines)) for file in files for hunk in file.hunks)
    tokens = size // CHARS_PER_TOKEN
    if tokens > MAX_CHANGE_TOKENS:
        raise TooLarge(
            f"The change is too large: about {tokens:,} tokens are to be read, and the limit is "
            f"{MAX_CHANGE_TOKENS:,}. {HOW_TO_NARROW} Generated files can be listed under "
            "`ignore` in the base branch's .council-gate.yml."
        )
