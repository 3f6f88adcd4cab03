"""Puts what is on the agenda to the council, within the clock and the budget."""

from collections.abc import Sequence
from dataclasses import replace

from council_gate.app.calling import calling, time_limit
from council_gate.app.job import Job
from council_gate.app.review.estimate import check_budget, plan_ballots
from council_gate.app.review.fast_path import may_go_fast, read_by_fast_path
from council_gate.app.review.outcome import Outcome, conclude
from council_gate.app.review.prepare import PreparedChange
from council_gate.app.review.warm_up import warming_up
from council_gate.app.run import INTERRUPTED, WAITING
from council_gate.calls.caller import Caller
from council_gate.council.deliberation import Deliberation, deliberate
from council_gate.council.full_depth import reflect
from council_gate.council.parts import Part, divide, guideline_notes, with_context
from council_gate.council.recheck import examine_anew, recheck
from council_gate.domain.calls import Council
from council_gate.domain.case import Stop
from council_gate.domain.decide import decide
from council_gate.domain.errors import GateError
from council_gate.domain.events import Event
from council_gate.domain.threads import to_the_end
from council_gate.record.agenda import Agenda
from council_gate.record.answers import Answers


async def ask_council(
    job: Job, prepared: PreparedChange, council: Council, agenda: Agenda, outcome: Outcome
) -> None:
    """The answers go into `outcome` as they come."""
    settings, answers = job.settings, outcome.answers
    review_input = replace(prepared.review_input, settled=agenda.settled)
    parts = await job.wait_for(lambda: divide(review_input, agenda.to_read, agenda.rules))
    job.notes += guideline_notes(review_input, parts)
    caller = outcome.caller or await _open_caller(job, prepared, council, len(parts))
    outcome.caller, answers.calls = caller, caller.calls
    if settings.max_cost is not None:
        parts = await job.wait_for(lambda: [with_context(review_input, part) for part in parts])
        planned = await plan_ballots(council, review_input, parts, caller.cache)
        check_budget(planned, settings.max_cost)
    names = tuple(member.name for member in council.members)
    job.run.on_event(Event(kind="seated", members=names, parts=len(parts)))

    quick = settings.depth == "quick"
    whole = Deliberation(caller, council, review_input, answers.parts, quick, settings.rounds)
    if may_go_fast(job, agenda, whole, parts):
        await read_by_fast_path(job, outcome, whole, parts)
    else:
        # Side by side, so that a push that fixes a finding costs one round of calls.
        with warming_up():
            await to_the_end(deliberate(whole, parts), _recheck(whole, agenda, answers))
    if not caller.waiting:
        await _examine_anew(job, outcome, whole, agenda)
    if settings.depth == "full" and parts and not caller.waiting:
        await _reflect(job, outcome, whole, parts)
    answers.seconds = job.run.seconds

    if caller.clock.interrupted:
        raise GateError(INTERRUPTED)
    if caller.waiting:
        job.halt(Stop(reason="waiting", message=WAITING))


async def _open_caller(job: Job, prepared: PreparedChange, council: Council, parts: int) -> Caller:
    seconds = time_limit(job.settings, council, max(parts, 1))
    if not job.settings.timeout:
        # A first trial and a download can take long, and the default limit is not meant for them.
        seconds += job.run.seconds
    caller = calling(job.settings, job.run, seconds, prepared.mask)
    return await job.stack.enter_async_context(caller)


async def _recheck(deliberation: Deliberation, agenda: Agenda, answers: Answers) -> None:
    findings, replies = agenda.questions(as_new=False)
    due = [tracked for tracked in agenda.record.findings if tracked.number in findings]
    pushed = {path for tracked in due for path in tracked.before_fix}
    for number, result in (await recheck(deliberation, findings, replies, pushed)).items():
        answers.rechecks[agenda.due[number].key] = result


async def _examine_anew(
    job: Job, outcome: Outcome, deliberation: Deliberation, agenda: Agenda
) -> None:
    findings, replies = agenda.questions(as_new=True)
    if not findings:
        return
    case, record = conclude(job, outcome)
    for tracked in record.findings if record else ():
        if tracked.checked and not replies.get(tracked.number):
            findings.pop(tracked.number, None)  # A ballot has raised it, and that was examined.
    voted = {ballot.member for part in case.parts for ballot in part.ballots}
    answering = [member for member in deliberation.council.members if member.name in voted]
    if len(answering) < deliberation.quorum:
        return
    for number, finding in (await examine_anew(deliberation, findings, replies, answering)).items():
        outcome.answers.examined[agenda.due[number].key] = finding


async def _reflect(
    job: Job, outcome: Outcome, deliberation: Deliberation, parts: Sequence[Part]
) -> None:
    case, _ = conclude(job, outcome)
    if not any(part.ballots for part in case.parts):
        return
    verdict = decide(case, job.policy.rubric, job.settings.confidence_threshold).verdict
    # A built-in check also reads files that no model may see.
    shown = deliberation.review_input.by_path
    known = tuple(found for found in case.findings if found.path in shown or not found.check)
    told = case.model_copy(update={"findings": known})
    outcome.answers.reflection = await reflect(deliberation, parts, told, verdict)
