"""From the old record, the change and what people wrote, to what must be asked."""

from collections.abc import Iterator, Sequence
from itertools import count
from typing import NamedTuple

from council_gate.domain.case import Finding
from council_gate.domain.record import MAX_ANSWERS, History, Lead, Record, ThreadReply, Tracked
from council_gate.domain.review import Reflection
from council_gate.record.checks import with_checks
from council_gate.record.dismissals import with_dismissals
from council_gate.record.readings import current_paths, still_good
from council_gate.record.revision import Revision
from council_gate.record.tracking import (
    changed,
    closed,
    followed,
    opened,
    out_of_view,
    unexamined,
    with_finding,
)

MAX_REPLIES = 8
MAX_REPLY_CHARS = 3000


class Due(NamedTuple):
    """A finding that must be put to the members."""

    finding: Finding
    as_new: bool
    """It is cross-examined. Otherwise every member is asked whether it still holds."""
    replies: tuple[ThreadReply, ...]
    """Masked."""
    key: str
    """The same question has the same key, whichever record it came from."""


class Agenda(NamedTuple):
    record: Record
    """Brought up to this revision as far as it can be with nobody asked."""
    revision: Revision
    local: bool
    to_read: frozenset[str]
    rules: tuple[str, ...]
    """The ids of the rules that must be judged on the change as a whole."""
    due: dict[int, Due]
    """By number."""

    @property
    def asks(self) -> bool:
        return bool(self.to_read or self.rules or self.due)

    @property
    def settled(self) -> tuple[Finding, ...]:
        """What members are asked not to raise anew."""
        return tuple(tracked.finding for tracked in self.record.findings if _is_settled(tracked))

    def questions(self, as_new: bool) -> tuple[dict[int, Finding], dict[int, list[str]]]:
        """The findings that are due in one way, and the replies to each, by number."""
        chosen = {number: due for number, due in self.due.items() if due.as_new == as_new}
        findings = {number: due.finding for number, due in chosen.items()}
        replies = {number: [each.text for each in due.replies] for number, due in chosen.items()}
        return findings, replies

    def in_view(self, tracked: Tracked) -> bool:
        return not (self.local and out_of_view(tracked, self.revision))


def plan(history: History, revision: Revision) -> Agenda:
    survey = revision.survey
    old = with_dismissals(history.record or Record(), history.dismissals, revision.mask)
    numbers = count(_last_number(old, history) + 1)

    findings = []
    for tracked in old.findings:
        if tracked.kind == "finding":
            tracked = followed(tracked, old.survey, revision, history.local)
            # Not for other seats alone: a push can seat a specialist.
            if old.council != revision.council:
                tracked = unexamined(tracked)
        findings.append(tracked)
    findings += _from_leads(history.leads, findings, revision, numbers)
    findings = with_checks(findings, revision, numbers, history.local)

    due = {}
    for index, tracked in enumerate(findings):
        if tracked.kind == "finding" and not (history.local and out_of_view(tracked, revision)):
            findings[index], question = _next_step(tracked, history.replies, revision)
            if question:
                due[tracked.number] = question

    keeps = _same_council(old, history, revision) and not revision.afresh
    readings = still_good(old, revision) if keeps else ()
    read = {path for reading in readings for path in current_paths(reading, revision)}
    rules_hold = keeps and all(each in readings for each in old.readings if not each.basis)
    record = Record(
        head=revision.head,
        council=revision.council,
        seats=old.seats if keeps else revision.seats,
        fast_path=keeps and old.fast_path,
        survey=survey,
        readings=readings,
        rules_judged=old.rules_judged if rules_hold else "",
        description_judged=old.description_judged if keeps else "",
        reflection=old.reflection if keeps and _same_patch(old, revision) else Reflection(),
        findings=tuple(sorted(findings, key=lambda tracked: tracked.number)),
        last_number=next(numbers) - 1,
        commands=old.commands,
        spent=old.spent,
        seconds=old.seconds,
    )
    to_read = frozenset(survey.basis.keys() - read)
    return Agenda(record, revision, history.local, to_read, _rules_due(record, revision), due)


def _is_settled(tracked: Tracked) -> bool:
    if tracked.kind != "finding" or not tracked.stands:
        return False
    if tracked.state == "open":
        return tracked.dismissal is not None
    # One that no member wrote came from unsigned text, which must not steer what they overlook.
    return tracked.state == "withdrawn" and bool(tracked.finding.authors)


def _same_council(old: Record, history: History, revision: Revision) -> bool:
    if old.council != revision.council:
        return False
    if old.fast_path:
        # One member's word holds for the very change that it passed, and no further.
        return _same_patch(old, revision) and not history.leads
    return old.seats == revision.seats


def _same_patch(old: Record, revision: Revision) -> bool:
    return old.survey is not None and old.survey.patch == revision.survey.patch


def _last_number(old: Record, history: History) -> int:
    led = [lead.number or 0 for lead in history.leads]
    return max(old.last_number, history.last_number, *led)


def _from_leads(
    leads: Sequence[Lead], known: Sequence[Tracked], revision: Revision, numbers: Iterator[int]
) -> list[Tracked]:
    taken = {tracked.number for tracked in known}
    claims = {(tracked.finding.id, tracked.finding.title) for tracked in known}
    result = []
    for lead in leads:
        claim = lead.finding.id, lead.finding.title
        if lead.number in taken or (lead.number is None and claim in claims):
            continue
        if lead.finding.check and (lead.number is None or claim in claims):
            continue  # The survey finds it again if it is there.
        number = lead.number or next(numbers)
        taken.add(number)
        claims.add(claim)
        finding = _distrusted(lead.finding, revision)
        if finding.check:
            result.append(Tracked(number=number, kind="proof", finding=finding))
        else:
            result.append(opened(number, revision.locate(finding), (), revision))
    return result


def _distrusted(finding: Finding, revision: Revision) -> Finding:
    """Its claim alone, masked: anyone with write access could have written it."""
    mask = revision.mask
    return Finding(
        id=mask(finding.id),
        path=mask(finding.path),
        quote=mask(finding.quote),
        title=mask(finding.title),
        explanation=mask(finding.explanation),
        trigger=mask(finding.trigger),
        suggestion=mask(finding.suggestion),
        side=finding.side,
        severity=finding.severity,
        status="contested",
        rule=finding.rule if any(r.id == finding.rule for r in revision.rubric.rules) else None,
        check=finding.check,
        recalled=True,
    )


def _next_step(
    tracked: Tracked, replies: Sequence[ThreadReply], revision: Revision
) -> tuple[Tracked, Due | None]:
    thread = [reply for reply in replies if reply.number == tracked.number]
    if not tracked.blocks:
        # What is said once it is settled needs no answer, even if it reopens.
        return changed(tracked, heard=tuple(reply.id for reply in thread)), None
    if not revision.survey.basis:
        return closed(tracked, "fixed", revision, "Nothing is left to review."), None
    question = _due(tracked, thread, revision)
    return with_finding(tracked, unanswered=question is not None), question


def _due(tracked: Tracked, thread: Sequence[ThreadReply], revision: Revision) -> Due | None:
    if tracked.answers >= MAX_ANSWERS:
        thread = [reply for reply in thread if reply.id in tracked.heard]
    thread = thread[-MAX_REPLIES:]
    unheard = any(reply.id not in tracked.heard for reply in thread)
    now = revision.checked_with(tracked.finding)
    if tracked.checked == now and not unheard and not revision.afresh:
        return None
    masked = tuple(
        reply.model_copy(update={"text": revision.mask(reply.text)[:MAX_REPLY_CHARS]})
        for reply in thread
    )
    as_new = not tracked.checked
    if as_new and (tracked.before_fix or unheard):
        # Those who spoke before its examination broke off have not seen this code or this reply.
        tracked = unexamined(tracked)
    finding = tracked.finding
    key = repr((tracked.number, finding.id, now, as_new, [reply.id for reply in thread]))
    if as_new:
        finding = finding.model_copy(update={"status": "contested"})
    return Due(finding, as_new, masked, key)


def _rules_due(record: Record, revision: Revision) -> tuple[str, ...]:
    if not revision.survey.basis:
        return ()
    if record.rules_judged != revision.survey.patch:
        return revision.survey.rules
    if record.description_judged != revision.description:
        return revision.description_rules
    return ()
