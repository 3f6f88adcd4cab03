"""`ask`: one question, from its material to the council's answer. It always gives a result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import get_args

from council_gate.app.ask.inputs import AskInput, gather
from council_gate.app.ask.searching import Searcher
from council_gate.app.calling import calling, time_limit
from council_gate.app.job import Job, JobRequest, no_change
from council_gate.app.review.trial import qualify
from council_gate.app.run import INTERRUPTED, WAITING, Run
from council_gate.config.load import SOURCES
from council_gate.config.settings import Settings
from council_gate.council.ask.consult import consult
from council_gate.council.ask.panel import Inquiry, Panel
from council_gate.council.ask.proposal import ROLES, describe_role
from council_gate.council.personas import DEFAULT_ORDER, cast, describe
from council_gate.domain.calls import Council, total
from council_gate.domain.case import Stop
from council_gate.domain.consultation import AskTranscript, Consultation, Mode
from council_gate.domain.decide import exit_code
from council_gate.domain.errors import GateError, nearest
from council_gate.domain.events import Event
from council_gate.store.transcripts import QUESTIONS, Transcripts

PROPOSAL_ROUNDS = 2
# To answer, to rank and to sum up: what the usual time limit is meant for.
USUAL_STEPS = 3


@dataclass(frozen=True)
class Query:
    """As the user gave it: nothing is masked yet."""

    question: str
    mode: Mode = "consensus"
    files: Sequence[str] = ()
    change: bool = False
    """Show the change. A flag that names a source implies it."""
    generate: bool = False
    search: bool = False


def with_choices(request: JobRequest, **choices: object) -> JobRequest:
    """What a server's client asks for, wherever the server's own flags leave it open."""
    left_open = {name: value for name, value in choices.items() if request.flags.get(name) is None}
    return request.with_flags(**left_open)


async def run_ask(query: Query, request: JobRequest, run: Run) -> Consultation:
    if not query.change and not any(request.flags.get(name) for name in SOURCES):
        request = replace(request, source=request.source or no_change)
    panel = None
    async with Job(request.with_flags(post=False), run) as job:
        async with job.step():
            await job.open(broadcast=True)
            panel = await _convene(query, job)
            await _consult(panel, query, job)

        result = _write_up(query, job, panel)
        if panel:
            transcript = AskTranscript(
                created=datetime.now(UTC),
                repository=job.submission.repository or str(run.cwd),
                consultation=result,
                calls=tuple(panel.caller.calls),
            )
            Transcripts(run.env, QUESTIONS).save(transcript)
        job.run.on_event(
            Event(
                kind="finished", verdict=result.verdict, reason=result.reason, text=result.summary
            )
        )
    return result


def _check(query: Query) -> None:
    if not query.question.strip():
        raise GateError('The question is empty. Write it like: council-gate ask "Is this safe?"')
    if query.mode not in get_args(Mode):
        raise GateError(f"There is no mode '{query.mode}'. {nearest(query.mode, get_args(Mode))}")
    if (query.generate or query.search) and query.mode != "proposal":
        raise GateError("--generate and --search are for proposals. Add --mode proposal.")


async def _convene(query: Query, job: Job) -> Panel:
    _check(query)
    council, settings = job.council, job.settings
    material = await job.wait_for(
        lambda: gather(query.question, query.files, job.submission, job.policy, job.run)
    )
    if council.on_trial and query.mode == "binary":
        council = await qualify(council, job.run, settings.timeout)
    order = ROLES if query.mode == "proposal" else DEFAULT_ORDER
    rotate_by = material.question if settings.rotate else None
    council = council._replace(members=cast(council.members, rotate_by, order))

    inquiry = _inquiry(query, material, council, settings)
    seconds = _time_limit(query, inquiry.rounds, council, settings)
    calls = calling(settings, job.run, seconds, material.mask)
    panel = Panel(await job.stack.enter_async_context(calls), council, inquiry)
    notes = (*material.notes, *council.notes)
    panel.keep(question=material.question, files=material.paths, notes=notes)
    return panel


def _inquiry(query: Query, material: AskInput, council: Council, settings: Settings) -> Inquiry:
    is_proposal, quick = query.mode == "proposal", settings.depth == "quick"
    rounds = settings.rounds
    if quick:
        rounds = 0
    elif is_proposal and "rounds" not in settings.model_fields_set:
        rounds = PROPOSAL_ROUNDS
    words_for = describe_role if is_proposal else describe
    personas = {m.persona: words_for(m.persona, settings.personas) for m in council.members}
    return Inquiry(
        question=material.question,
        mode=query.mode,
        material=material.blocks,
        personas=personas,
        surroundings=material.surroundings,
        rounds=rounds,
        quick=quick,
        generate=query.generate,
    )


def _time_limit(query: Query, rounds: int, council: Council, settings: Settings) -> float:
    if settings.timeout:
        return settings.timeout
    steps = USUAL_STEPS + rounds
    if query.generate:
        steps += 2
    if query.search:
        steps += 6  # Two searches, and the reframing between them.
    # To rank the answers takes about as long again as to give them.
    usual = time_limit(settings, council, parts=1 if query.mode == "binary" else 2)
    return usual * steps / USUAL_STEPS


async def _consult(panel: Panel, query: Query, job: Job) -> None:
    search = Searcher(job.run.env, panel.caller, panel.note) if query.search else None
    job.run.on_event(Event(kind="seated", members=tuple(m.name for m in panel.council.members)))
    await consult(panel, job.settings.confidence_threshold, search)
    if panel.caller.clock.interrupted:
        job.halt(Stop(reason="error", message=INTERRUPTED))
    elif panel.caller.waiting:
        job.halt(Stop(reason="waiting", message=WAITING))


def _write_up(query: Query, job: Job, panel: Panel | None) -> Consultation:
    result = panel.result if panel else Consultation()
    facts: dict[str, object] = {"seconds": round(job.run.seconds, 2)}
    if query.mode in get_args(Mode):
        facts["mode"] = query.mode
    if panel:
        facts["lookups"] = panel.asker.made()
        facts["waiting"] = tuple(sorted(set(panel.caller.waiting)))
        facts["usage"] = total(call.usage for call in panel.caller.calls)
    facts["notes"] = tuple(dict.fromkeys((*result.notes, *job.notes)))
    if job.stop:
        facts |= {"verdict": "UNCLEAR", "reason": job.stop.reason, "summary": job.stop.message}
    result = result.model_copy(update=facts)
    code = exit_code(result.verdict or "PASS", result.reason or "approved", job.settings.on_unclear)
    return result.model_copy(update={"exit_code": code})
