"""A change as every source delivers it, and the files on either side of it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple, Protocol

from council_gate.domain.frozen import Frozen


class Line(NamedTuple):
    mark: str
    """`+`, `-` or a space."""
    old: int
    new: int
    """On the side where a line does not exist, its number is that of the next line that does."""
    text: str


class Hunk(Frozen):
    old_start: int
    new_start: int
    """The number of each side's first line, or of the line that follows if the side is empty."""
    lines: tuple[str, ...]
    """Each starts with its mark and has no line feed. Bytes that are not UTF-8 are escaped."""
    cut_line: bool = False
    """The hunk is one slice of a line too long for a part."""
    step: int = 0
    """In a series that touches the file again, each later commit counts one up."""

    def numbered(self) -> Iterator[Line]:
        old, new = self.old_start, self.new_start
        for line in self.lines:
            mark = line[0]
            yield Line(mark, old, new, line[1:])
            old += mark != "+"
            new += mark != "-"


class FileChange(Frozen):
    path: str
    """From the repository's root: the new path, or the old one of a deleted file."""
    kind: Literal["added", "modified", "deleted", "renamed", "copied"] = "modified"
    old_path: str | None = None
    """Set for a rename or a copy."""
    old_mode: str | None = None
    new_mode: str | None = None
    """git's modes, such as 100755, or 120000 for a link, where the source knows them."""
    old_blob: str | None = None
    new_blob: str | None = None
    """git's full id of each side's content. None where there is no such side, and in a patch."""
    added: int = 0
    removed: int = 0
    hunks: tuple[Hunk, ...] = ()
    binary: bool = False
    """The content is not text, so there are no hunks."""
    sniffed: bool = False
    """The leading bytes of binary content were looked at."""
    media: str = ""
    """What those bytes are the start of, if it is media: `picture`, `font` and so on."""
    pointer: str = ""
    """The id of the Git LFS object that the file stands for."""
    final_newline: Literal["added", "removed"] | None = None
    notes: tuple[str, ...] = ()
    """What members are told beside the hunks, such as how they were shortened."""
    elided: int = 0
    """How many of the added and removed lines a note stands for."""
    foreign: bool = False
    """A patch compared it outside the repository, so the base's patterns do not speak of it."""
    unreadable: str = ""
    """Why the source could not give this file's lines. Such a file is never counted as read."""

    @property
    def paths(self) -> tuple[str, ...]:
        """The new path, then the old one of a rename or a copy."""
        return (self.path, self.old_path) if self.old_path else (self.path,)


Skipped = Callable[[str], bool]
"""Whether the base's policy leaves a path out of review."""


class Change(Frozen):
    files: tuple[FileChange, ...]
    label: str = ""
    """What was compared, for the report: `main...working tree`, `o/r#12`, `fix.patch`."""
    title: str = ""
    description: str = ""
    base_sha: str | None = None
    head_sha: str | None = None
    untracked: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    """What the source wants the report to say."""

    @cached_property
    def paths(self) -> frozenset[str]:
        return frozenset(file.path for file in self.files)


class Snippet(Frozen):
    """Unchanged code from the reviewed commit, shown to members beside the change."""

    path: str
    start: int
    lines: tuple[str, ...]
    why: str
    """Such as `calls parse_row`. Never a line number: prompts must survive a rebase.

    A snippet with no lines only says something, such as that a name has no other use.
    """


class Files(Protocol):
    """The files of one revision."""

    def read(self, paths: Collection[str]) -> dict[str, bytes]:
        """Those that exist as regular files under the file size limit. Links are not followed."""


class Base(Files, Protocol):
    """The revision that holds the policy."""

    def present(self, paths: Collection[str]) -> list[str]:
        """Those that exist in any form, a link or an oversized file included."""

    def paths(self) -> Sequence[str]:
        """All of its files and links. In a large repository this is costly."""


class Tree(Files, Protocol):
    """A revision that can also be listed and searched."""

    def paths(self) -> Sequence[str]:
        """Its regular files, those that `read` does not give included."""

    def is_whole(self) -> bool:
        """False if files of the revision are missing here, as in a sparse checkout."""

    def search(self, words: Collection[str]) -> Mapping[str, Collection[str]]:
        """For each word that is found, the files that hold it whole. A failure is a GateError."""

    def containing(self, text: str) -> Collection[str]:
        """The files with a line that holds this exact text. A failure is a GateError."""


class Submission(NamedTuple):
    change: Change
    base: Base | None = None
    """Where policy is read: the tip of the base branch, never the merge base."""
    head: Tree | None = None
    """The reviewed revision, for context."""
    repository: str = ""
    """Tells repositories apart in the store: the root folder, or `host/owner/name`."""
    root: str | None = None
    """The top folder of the local checkout, if there is one."""
    branch: str = ""
    """The local branch under review. Empty for a patch, a detached head and a pull request."""
    reload: Callable[[Skipped], tuple[FileChange, ...]] | None = None
    """Set if the change is past a limit, and `change` only names its files. Reads it again
    without the content of skipped files, or raises TooLarge. Does I/O."""
    as_added: Callable[[Sequence[FileChange]], Sequence[FileChange]] | None = None
    """Gives these files with all of their new content as added lines. Does I/O."""
    as_moved: tuple[FileChange, ...] = ()
    """Set if `change` shows a moved file as an addition: the files with only their real edits."""
    history: Callable[[], Iterable[tuple[str, Sequence[FileChange]]]] | None = None
    """For a push: each commit that the remote lacks, with what it adds. Does I/O."""
