"""A pull request's comments at one moment: what this gate wrote there, and what people did."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from council_gate.domain.case import Finding, Override
from council_gate.domain.frozen import Frozen
from council_gate.domain.hashing import digest
from council_gate.domain.record import Notice, Record
from council_gate.domain.review import Reason, Verdict
from council_gate.github.payloads import Comment, Pull, PullReview, Written
from council_gate.github.people import People
from council_gate.github.seal import Seal, Signer, seal_of

# A seal's label says what kind of comment it opens.
SUMMARY_LABEL = ""
ANSWER_LABEL = "answers"
_THREAD_LABEL = re.compile(r"F([1-9][0-9]{0,5})")


class Envelope(Frozen):
    """What is sealed into the summary comment."""

    version: Literal[1] = 1
    head: str
    verdict: Verdict
    reason: Reason
    override: Override | None = None
    record: Record | None = None
    remarks: str = ""
    """A digest of the comment's sentences that do not follow from the rest."""


class Posted(NamedTuple):
    """One of this gate's comments."""

    comment: Comment
    seal: Seal
    signed: bool


class FindingThread(NamedTuple):
    number: int
    first: Posted
    last_notice: Posted | None

    @property
    def id(self) -> int:
        return self.first.comment.id

    @property
    def finding(self) -> Finding | None:
        return self.first.seal.unpack(Finding)

    @property
    def genuine(self) -> bool:
        """Its number is the one that the gate gave to the text which people see there."""
        return self.first.signed and self.first.seal.intact

    @property
    def closed(self) -> bool:
        """A dismissal does not close it: only the record knows for which code that holds."""
        told = self.last_notice
        closings = (f"notice {self.id} fixed ", f"notice {self.id} withdrawn ")
        return told is not None and told.signed and told.seal.label.startswith(closings)

    def notice_label(self, notice: Notice) -> str:
        """It names the thread, so that one thread's closing cannot be copied into another."""
        return f"notice {self.id} {notice.kind} {digest(notice.id)[:12]}"

    def was_told(self, notice: Notice) -> bool:
        told = self.last_notice
        return told is not None and told.seal.label == self.notice_label(notice)


@dataclass(frozen=True)
class Conversation:
    pull: Pull
    signer: Signer
    ours: Sequence[Posted]
    written: Sequence[Written]
    """By people, the oldest of each kind first."""
    other_gates: Sequence[Comment]

    @cached_property
    def summary(self) -> Posted | None:
        for posted in self.ours:
            if posted.seal.label == SUMMARY_LABEL and not posted.comment.path:
                return posted
        return None

    @cached_property
    def claimed(self) -> Envelope | None:
        """What the summary holds, whoever put it there."""
        return self.summary.seal.unpack(Envelope) if self.summary else None

    @property
    def envelope(self) -> Envelope | None:
        return self.claimed if self.summary and self.summary.signed else None

    @property
    def record(self) -> Record | None:
        return self.envelope.record if self.envelope else None

    @cached_property
    def threads(self) -> dict[int, FindingThread]:
        """By the id of their first comment."""
        notices: dict[int | None, Posted] = {}
        for posted in self.ours:
            if posted.seal.label.startswith("notice "):
                notices[posted.comment.in_reply_to_id] = posted
        threads = {}
        for posted in self.ours:
            comment, number = posted.comment, _THREAD_LABEL.fullmatch(posted.seal.label)
            if number and comment.thread == comment.id:
                last_notice = notices.get(comment.id)
                threads[comment.id] = FindingThread(int(number[1]), posted, last_notice)
        return threads

    @cached_property
    def numbered(self) -> dict[int, FindingThread]:
        """By finding. Of two that racing runs opened, the first."""
        return {thread.number: thread for thread in reversed(self.threads.values())}

    @cached_property
    def answered(self) -> set[str]:
        """The ids of the commands that have been told why they did not count."""
        labels = [posted.seal.label.split() for posted in self.ours]
        return {id for label in labels if label[:1] == [ANSWER_LABEL] for id in label[1:]}

    def thread_of(self, written: Written) -> FindingThread | None:
        return self.threads.get(written.thread) if written.thread else None


def sort_out(
    pull: Pull,
    comments: Sequence[Comment],
    reviews: Sequence[PullReview],
    signer: Signer,
    people: People,
) -> Conversation:
    """Anyone can paste a seal, so its author is checked too."""
    ours, other_gates = [], []
    written: list[Written] = []
    for comment in comments:
        seal = seal_of(comment.body)
        if seal is None:
            written.append(comment)
        elif seal.key != signer.key:
            if comment.author.type == "Bot" or people.is_us(comment.author.login):
                other_gates.append(comment)
        elif people.is_us(comment.author.login):
            ours.append(Posted(comment, seal, signer.signed(seal)))
    written += [review for review in reviews if review.state != "PENDING"]
    by_people = [text for text in written if text.author.type == "User" and text.body]
    return Conversation(pull, signer, ours, by_people, other_gates)
