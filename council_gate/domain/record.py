"""What is remembered of a pull request or a branch from one run to the next."""

from typing import Literal, NamedTuple

from council_gate.domain.calls import Usage
from council_gate.domain.case import Dismissal, FileResult, Finding, PartResult
from council_gate.domain.frozen import Frozen
from council_gate.domain.masks import Mask
from council_gate.domain.review import Reflection

MAX_ANSWERS = 3
"""How often the gate answers replies in one finding's thread."""
NoticeKind = Literal["fixed", "withdrawn", "upheld", "reopened", "dismissed"]


class Survey(Frozen):
    """What the gate finds in one patch by itself. The same patch need not be scanned again."""

    patch: str
    """A stamp of the whole change."""
    made_of: str = ""
    """A stamp of that and of the policy that selects from it."""
    files: tuple[FileResult, ...] = ()
    """All of them. Those that members are to read are the keys of `basis`."""
    content: dict[str, str] = {}
    """By path: a stamp of the file's paths, modes and both blobs."""
    basis: dict[str, str] = {}
    """By path: a stamp of its content, its guidelines and what it uses of other changed files."""
    proofs: dict[str, Finding] = {}
    """What the built-in checks found, each under a stamp of the content that it is about."""
    rules: tuple[str, ...] = ()
    """The ids of the rules that are judged on this change as a whole."""
    untracked: tuple[str, ...] = ()
    masks: tuple[Mask, ...] = ()
    notes: tuple[str, ...] = ()


class Reading(Frozen):
    """Files that a quorum read together, and what it said."""

    patch: str
    basis: dict[str, str] = {}
    """By path, as in the survey. Empty where only rules about the whole change were judged."""
    looked_at: str = ""
    """A stamp of all in the change that could alter the answers to its lookups."""
    part: PartResult
    remarks: tuple[Finding, ...] = ()
    """Its findings that do not block."""


class Notice(Frozen):
    """What a finding's thread is to be told."""

    id: str
    """The same news has the same id, so that it is posted once."""
    kind: NoticeKind
    explanation: str = ""
    quote: str = ""
    """The code that settles it."""
    last: bool = False
    """No further reply will be answered."""


class Tracked(Frozen):
    """A blocker, a built-in proof or an unread file that has been given a number."""

    number: int
    kind: Literal["finding", "proof", "unread"] = "finding"
    finding: Finding
    """For an unread file, it holds only the path and the reason."""
    state: Literal["open", "fixed", "withdrawn"] = "open"
    dismissal: Dismissal | None = None
    notice: Notice | None = None
    content: str = ""
    """The stamp of its file when it was last placed. For a proof, that of what is proved."""
    anchors: tuple[str, ...] = ()
    """The changed files that it was raised on."""
    base: str | None = None
    """The commit that they were compared with."""
    stands: bool = True
    """Its quote is in the code."""
    old_quotes: tuple[str, ...] = ()
    """How its code read before it was reworded."""
    since: str = ""
    """The patch at which it was opened or closed."""
    checked: str = ""
    """What the members last ruled on it with. Empty until it has been examined in full."""
    before_fix: dict[str, str] = {}
    """The files that have changed since it was last upheld, with the stamps that they had."""
    settled_by: dict[str, str] = {}
    """The quotes on which it was closed while its own code stood, each with its file."""
    taken_out: bool = False
    """It was closed when none of its files was in the change any more."""
    closed_as_old: bool = False
    """It was closed on a comparison to which its lines were not new."""
    heard: tuple[str, ...] = ()
    """The ids of the replies that members have seen."""
    answers: int = 0

    @property
    def blocks(self) -> bool:
        return self.state == "open" and self.dismissal is None


class Record(Frozen):
    version: Literal[1] = 1
    head: str | None = None
    council: str = ""
    """A stamp of the members, and of the rubric and settings under which they read."""
    seats: tuple[str, ...] = ()
    fast_path: bool = False
    survey: Survey | None = None
    readings: tuple[Reading, ...] = ()
    """The newest first."""
    rules_judged: str = ""
    """The patch on which the rules about the whole change were judged."""
    description_judged: str = ""
    """A stamp of the title and description with which they were."""
    reflection: Reflection = Reflection()
    findings: tuple[Tracked, ...] = ()
    last_number: int = 0
    commands: dict[str, str] = {}
    """By id, the dismissals that have been dealt with: why one did not count, or ""."""
    spent: Usage = Usage(cost=0)
    seconds: float = 0
    """Of the runs that asked a model."""


class Lead(Frozen):
    """A blocker known from unsigned text or from another pull request. It is examined as new."""

    number: int | None = None
    """That of its thread on this pull request, if it has one."""
    finding: Finding


class DismissCommand(Frozen):
    """Given by someone who may give it."""

    id: str
    number: int
    by: str
    reason: str


class ThreadReply(Frozen):
    """What the author or a maintainer wrote in a finding's thread."""

    id: str
    number: int
    text: str


class History(NamedTuple):
    """All that a store knows. Only `record` is signed, and only it is already masked."""

    record: Record | None = None
    key: str = ""
    """Keys the stamps, which are too short to be safe without one."""
    leads: tuple[Lead, ...] = ()
    last_number: int = 0
    """The highest that any thread has, open or closed."""
    dismissals: tuple[DismissCommand, ...] = ()
    replies: tuple[ThreadReply, ...] = ()
    """The oldest first."""
    local: bool = False
    """One branch is compared with several bases, so a finding can lie outside a change."""
