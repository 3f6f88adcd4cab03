"""The steps of a review after its opening. `pipeline` puts them in order."""

from functools import partial

from council_gate.app.job import Job
from council_gate.app.masking import redactor
from council_gate.app.review.memory import Memory
from council_gate.app.review.outcome import Outcome, recourse
from council_gate.app.review.revision import ChangeInView
from council_gate.domain.calls import Council
from council_gate.domain.case import Override, Stop
from council_gate.domain.events import Event
from council_gate.domain.record import History, Record
from council_gate.domain.review import Review, Transcript
from council_gate.record.advance import unanswered
from council_gate.record.agenda import Agenda, plan
from council_gate.record.dismissals import MAX_REASON

# To post the result has an allowance of its own, as it must happen after a time-out too.
POSTING_SECONDS = 120
MAX_TRIES = 3


async def settle(job: Job, memory: Memory, outcome: Outcome) -> None:
    """Select and mask the change, take away what the record has read, and ask about the rest."""
    change = ChangeInView(job)
    outcome.label = await job.wait_for(change.label)
    history = await job.wait_for(memory.history)
    survey = await job.wait_for(partial(change.survey, history))
    hold = await _find_hold(job)
    council = await _council(job, needed=bool(survey.basis) and not hold and not outcome.override)
    if council and survey.basis:
        outcome.council = change.seated(council, survey)
        job.notes += council.notes

    for tries_left in reversed(range(MAX_TRIES)):
        outcome.agenda = await job.run.restarted().wait_for(
            partial(_plan, change, history, council)
        )
        to_ask = unanswered(outcome.agenda, outcome.answers)
        if hold and (to_ask.asks or hold.reason == "draft"):
            job.halt(hold)
        if not tries_left:
            break
        if to_ask.asks and outcome.council and not job.stop and not outcome.override:
            async with job.step():
                await _ask(job, change, outcome.council, to_ask, outcome)
        if job.run.interrupt.is_set():
            break
        # Meanwhile a racing run may have written, or a person.
        earlier, history = history, await job.run.restarted().wait_for(memory.history)
        if history == earlier:
            break


async def _ask(
    job: Job, change: ChangeInView, council: Council, agenda: Agenda, outcome: Outcome
) -> None:
    from council_gate.app.review.asking import ask_council  # Many runs ask nobody.

    await _begin(job)
    prepared = await job.wait_for(lambda: change.prepared)
    await ask_council(job, prepared, council, agenda, outcome)


def _plan(change: ChangeInView, history: History, council: Council | None) -> Agenda:
    return plan(history, change.revision(history, council))


async def _find_hold(job: Job) -> Stop | None:
    return await job.wait_for(partial(job.forge.hold, job.settings)) if job.forge else None


async def _council(job: Job, needed: bool) -> Council | None:
    """If none can be seated, the job stops, and still reports its proofs and its record."""
    if not needed:
        return job.council if job.has_council else None
    async with job.step():
        if job.council.on_trial:
            from council_gate.app.review.trial import qualify  # It loads the stages.

            return await qualify(job.council, job.run, job.settings.timeout)
        return job.council
    return None


async def _begin(job: Job) -> None:
    if job.forge:
        await job.wait_for(partial(job.forge.begin, job.settings))


async def find_override(job: Job) -> Override | None:
    forge = job.forge
    if not forge or not job.has_policy:
        return None
    override = await job.wait_for(lambda: forge.override(job.settings))
    if override is None:
        return None
    reason = await job.wait_for(lambda: redactor(job.settings, job.run).text(override.reason))
    return Override(by=override.by, reason=reason[:MAX_REASON], commit=override.commit)


async def confirm_head(job: Job, outcome: Outcome) -> None:
    """No PASS is given for a pull request that may have moved on. A finding is still true."""
    if not job.forge or not job.has_policy or (job.run.interrupt.is_set() and job.stop):
        return
    override, outcome.override = outcome.override, None
    await job.run.restarted().wait_for(job.forge.confirm_head, POSTING_SECONDS)
    outcome.override = override


async def publish(job: Job, review: Review, record: Record | None) -> tuple[str, ...]:
    """Notes on what could not be posted."""
    forge = job.forge
    if not forge or job.run.interrupt.is_set():
        return ()
    try:
        posting = job.run.restarted()
        return await posting.wait_for(
            lambda: forge.publish(review, record, job.settings), POSTING_SECONDS
        )
    except Exception as error:  # noqa: BLE001 (The verdict stands whatever fails here.)
        cause = await job.explain(error)
        return (f"Posting the review did not finish, and the verdict stands. {cause.message}",)


def as_posted(job: Job, transcript: Transcript, notes: tuple[str, ...]) -> Transcript:
    """What could not be posted cannot be answered there."""
    if not notes:
        return transcript
    now = {"notes": (*transcript.review.notes, *notes), "recourse": recourse(job)}
    review = transcript.review.model_copy(update=now)
    return transcript.model_copy(update={"review": review})


def finished(review: Review) -> Event:
    return Event(
        kind="finished",
        text=review.summary,
        verdict=review.verdict,
        reason=review.reason,
        change=review.change,
        head_sha=review.head_sha,
    )
