"""From the council's answers to the new record."""

from collections.abc import Sequence

from council_gate.council.results import PartAnswer
from council_gate.domain.calls import total
from council_gate.domain.case import Finding, quorum
from council_gate.domain.record import Reading, Record, Tracked
from council_gate.record.agenda import Agenda
from council_gate.record.answers import Answers
from council_gate.record.readings import in_force
from council_gate.record.rulings import after_examination, after_recheck
from council_gate.record.shrink import dropping, without_files
from council_gate.record.tracking import changed, moved_to, opened, reopened
from council_gate.record.twins import accounts_for, is_twin

MAX_SPARE_READINGS = 40
MAX_CLOSED = 200


def advance(agenda: Agenda, answers: Answers) -> Record:
    """Whatever was not answered stays on the next run's agenda."""
    old, revision = agenda.record, agenda.revision
    findings = {tracked.number: _ruled_on(tracked, agenda, answers) for tracked in old.findings}
    last_number = old.last_number
    for answer, finding in _blockers(answers.parts):
        if any(accounts_for(known, finding, answer) for known in findings.values()):
            continue
        twins = [known for known in findings.values() if is_twin(known, finding)]
        twin = max(twins, key=lambda known: (known.stands, known.state == "open"), default=None)
        if twin is None:
            last_number += 1
        number = twin.number if twin else last_number
        raised = _raised(number, finding, answer, agenda)
        findings[number] = _joined(twin, raised, agenda) if twin else raised

    seats = revision.seats[:1] if answers.fast_path else old.seats
    fast_path = answers.fast_path or old.fast_path
    needed = quorum(len(seats), fast_path)
    read = [answer for answer in wanted(agenda, answers) if answer.result.has_quorum(needed)]
    judged = bool(agenda.rules) and any(set(agenda.rules) <= set(a.change_rules) for a in read)
    rules_hold = judged or not agenda.rules
    return Record(
        head=old.head,
        council=old.council,
        seats=seats,
        fast_path=fast_path,
        survey=old.survey,
        readings=_readings(agenda, answers, read),
        rules_judged=revision.survey.patch if rules_hold else old.rules_judged,
        description_judged=revision.description if judged else old.description_judged,
        reflection=answers.reflection or old.reflection,
        findings=_without_oldest_closed(list(findings.values())),
        last_number=last_number,
        commands=old.commands,
        spent=total([old.spent, *(call.usage for call in answers.calls)]),
        seconds=round(old.seconds + answers.seconds, 2),
    )


def unanswered(agenda: Agenda, answers: Answers) -> Agenda:
    """What this run has yet to ask. A call that failed is left to the next run."""
    asked = {path for answer in answers.parts for path in answer.result.paths}
    judged = {rule for answer in answers.parts for rule in answer.change_rules}
    ruled = answers.rechecks.keys() | answers.examined.keys()
    return agenda._replace(
        to_read=agenda.to_read - asked,
        rules=tuple(rule for rule in agenda.rules if rule not in judged),
        due={number: due for number, due in agenda.due.items() if due.key not in ruled},
    )


def wanted(agenda: Agenda, answers: Answers) -> list[PartAnswer]:
    """Where a racing run has read the same files, its reading stands."""
    return [
        answer
        for answer in answers.parts
        if not agenda.to_read.isdisjoint(answer.result.paths)
        or (agenda.rules and not answer.result.paths)
    ]


def _ruled_on(tracked: Tracked, agenda: Agenda, answers: Answers) -> Tracked:
    due = agenda.due.get(tracked.number)
    if due and due.key in answers.rechecks:
        return after_recheck(tracked, due, answers.rechecks[due.key], agenda.revision)
    if due and due.key in answers.examined:
        return after_examination(tracked, due, answers.examined[due.key], agenda.revision)
    return tracked


def _blockers(parts: Sequence[PartAnswer]) -> list[tuple[PartAnswer, Finding]]:
    """In the report's order, so that F1 is the first that a reader meets."""
    found = [(answer, each) for answer in parts for each in answer.findings if each.blocks]
    return sorted(found, key=lambda pair: pair[1].weight)


def _raised(number: int, finding: Finding, answer: PartAnswer, agenda: Agenda) -> Tracked:
    tracked = opened(number, finding, answer.result.paths, agenda.revision)
    if finding.status == "contested" and (finding.unanswered or not answer.examined):
        return tracked  # Its examination is left to the next run.
    return changed(tracked, checked=agenda.revision.checked_with(finding))


def _joined(known: Tracked, raised: Tracked, agenda: Agenda) -> Tracked:
    """A ballot has raised it again, which is a member's word that it is still there."""
    if known.state == "open" and (known.dismissal or _outweighs(known, raised)):
        return known
    before = next((t for t in agenda.record.findings if t.number == known.number), known)
    if before.state != "open" and known.state != "open":
        known = reopened(known, agenda.revision)
    elif known.state != "open":
        # Its recheck has just closed it, against the word of this ballot.
        known = changed(known, since=before.since, notice=before.notice)
    backers = tuple(sorted({*known.finding.backers, *raised.finding.backers}))
    authors = tuple(sorted({*known.finding.authors, *raised.finding.authors}))
    finding = raised.finding.model_copy(update={"backers": backers, "authors": authors})
    return changed(
        moved_to(known, finding, agenda.revision),
        state="open",
        dismissal=None,
        anchors=raised.anchors,
        base=raised.base,
        checked=raised.checked,
        before_fix={},
    )


def _outweighs(known: Tracked, raised: Tracked) -> bool:
    if known.checked and not raised.checked:
        return True
    is_proven = known.stands and bool(known.checked) and known.finding.status == "confirmed"
    return is_proven and raised.finding.status != "confirmed"


def _readings(agenda: Agenda, answers: Answers, read: Sequence[PartAnswer]) -> tuple[Reading, ...]:
    revision, survey = agenda.revision, agenda.revision.survey
    unread = [answer for answer in wanted(agenda, answers) if answer not in read]
    missed = {path for answer in unread for path in answer.result.paths}
    fresh = []
    for answer in read:
        part = answer.result
        paths = [path for path in part.paths if path in agenda.to_read and path not in missed]
        if part.paths and not paths:
            continue
        reading = Reading(
            patch=survey.patch,
            basis={path: survey.basis[path] for path in paths},
            looked_at=revision.looked_at(part.lookups, part.paths),
            part=part,
            remarks=tuple(finding for finding in answer.findings if not finding.blocks),
        )
        fresh.append(reading)
    replaced = {pair for reading in fresh for pair in reading.basis.items()}
    judged = {rule for answer in read for rule in answer.change_rules}
    earlier = [each for each in agenda.record.readings if not _is_superseded(each, judged)]
    readings = (*fresh, *without_files(earlier, replaced))
    current = {id(reading) for reading in in_force(readings, revision)}
    spare = [reading for reading in readings if id(reading) not in current]
    return dropping(readings, spare[MAX_SPARE_READINGS:])


def _is_superseded(reading: Reading, judged: set[str]) -> bool:
    """It is about rules alone, and all of them have been judged again."""
    rules = {rule for ballot in reading.part.ballots for rule in ballot.rules}
    return bool(judged) and not reading.basis and rules <= judged


def _without_oldest_closed(findings: list[Tracked]) -> tuple[Tracked, ...]:
    closed = [tracked.number for tracked in findings if tracked.state != "open"]
    forgotten = set(closed[:-MAX_CLOSED])
    return tuple(tracked for tracked in findings if tracked.number not in forgotten)
