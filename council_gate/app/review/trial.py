"""A model that the gate picked by itself must tell buggy changes from sound ones, or not decide."""

from collections.abc import Sequence
from dataclasses import replace

from council_gate.app.calling import LOCAL_SECONDS, calling
from council_gate.app.review.trial_changes import SAMPLES, TrialChange
from council_gate.app.run import INTERRUPTED, Run
from council_gate.calls.caller import Caller, Forgetful
from council_gate.config.rubrics import load_rubric
from council_gate.config.settings import Settings
from council_gate.context.gather import Context
from council_gate.council.ballots import take_ballots
from council_gate.council.grounding import gather_findings
from council_gate.council.lookups import Asker
from council_gate.council.parts import Part, ReviewInput
from council_gate.council.personas import cast
from council_gate.domain.calls import Cache, CallFailed, Council, Member, Model
from council_gate.domain.errors import GateError, Unqualified
from council_gate.domain.events import Event, ignore
from council_gate.domain.hashing import digest
from council_gate.store.cache import DiskCache
from council_gate.store.folders import state_folder

PASSED = "passed the trial"
SECONDS_PER_MODEL = LOCAL_SECONDS * len(SAMPLES)
WAY_OUT = (
    "Set a key such as OPENROUTER_API_KEY, or use another model. `council-gate doctor --trial` "
    "tries again, and a model that is named with --members needs no trial."
)


async def qualify(council: Council, run: Run, timeout: float | None = None) -> Council:
    """The models that pass take all the seats. `timeout` counts from the start of the run."""
    models = list({m.models[0].identity: m.models[0] for m in council.members}.values())
    seconds = timeout or SECONDS_PER_MODEL * len(models)
    passed, notes, outage = [], [], False
    # The board shows the review's own calls, so these go unheard.
    unheard = replace(run, on_event=ignore)
    async with calling(Settings(no_cache=True), unheard, seconds, mask=str) as caller:
        for model in models:
            try:
                result = remembered(model, run) or await run_trial(model, caller, run)
            except CallFailed as failure:
                result, outage = f"could not finish the trial: {str(failure).rstrip('.')}", True
            if result == PASSED:
                passed.append(model)
            else:
                notes.append(f"{model.name} {result}.")
    if run.interrupt.is_set():
        raise GateError(INTERRUPTED)
    if not passed:
        raise (GateError if outage else Unqualified)(" ".join([*notes, WAY_OUT]))
    if not notes:
        return council._replace(on_trial=False)
    notes.append(f"So every seat went to {' and '.join(model.name for model in passed)}.")
    members = _reseated(council.members, passed)
    return council._replace(members=members, notes=(*council.notes, *notes), on_trial=False)


def remembered(model: Model, run: Run) -> str | None:
    """The result of this model's last whole trial."""
    return _results(run).get(_key(model))


async def run_trial(model: Model, caller: Caller, run: Run) -> str:
    """PASSED or how the model failed, which is remembered. CallFailed if it could not be told."""
    news = f"Trying {model.name} on {len(SAMPLES)} tiny changes. The result is remembered."
    run.on_event(Event(kind="note", text=news))
    result = PASSED
    for sample in SAMPLES:
        if mistake := await _mistake(model, sample, caller):
            result = f"failed the trial: it {mistake}"
            break
    _results(run).put(_key(model), result)
    return result


async def _mistake(model: Model, sample: TrialChange, caller: Caller) -> str | None:
    files = (sample.file,)
    nothing_around = Context(files, None, lambda path: False, lambda path, text: text)
    review_input = ReviewInput(files, load_rubric("default"), nothing_around, sample.title)
    part, seat = Part(files, whole=True), cast([Member(model.name, (model,))])
    asker = Asker(caller, nothing_around)
    readings, abstentions = await take_ballots(
        asker, review_input, part, seat, 1, caller.clock.deadline
    )
    for abstention in abstentions:
        if abstention.kind not in ("bad_reply", "too_long"):
            raise CallFailed(abstention.kind, abstention.cause)
        return "gave no valid ballot on a tiny change"
    blockers = [
        finding for finding in gather_findings(review_input, part, readings) if finding.backers
    ]
    if sample.fault:
        return None if any(finding.in_diff for finding in blockers) else f"missed {sample.fault}"
    rejects = blockers or readings[0].ballot.verdict == "reject"
    return "rejected a sound change" if rejects else None


def _reseated(seats: Sequence[Member], models: Sequence[Model]) -> tuple[Member, ...]:
    members = []
    for index, seat in enumerate(seats):
        lap, place = divmod(index, len(models))
        model = models[place]
        name = f"{model.name} ({lap + 1})" if lap else model.name
        members.append(Member(name, (model,), seat.persona))
    return tuple(members)


def _results(run: Run) -> Cache:
    """Apart from the answers, so that `--no-cache` does not cost a trial on every run."""
    folder = state_folder(run.env)
    return DiskCache(folder / "trials") if folder else Forgetful()


def _key(model: Model) -> str:
    return digest("trial-1", model.identity, repr(SAMPLES))
