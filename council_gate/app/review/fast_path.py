"""One member reads a small change first. The council follows on a doubt, or as a sample check."""

from collections.abc import Sequence
from dataclasses import replace

from council_gate.app.job import Job
from council_gate.app.review.outcome import Outcome, conclude
from council_gate.council.deliberation import Deliberation, deliberate
from council_gate.council.fast_path import Audit, low_risk
from council_gate.council.parts import Part
from council_gate.domain.decide import decide
from council_gate.domain.hashing import digest
from council_gate.record.agenda import Agenda


def may_go_fast(job: Job, agenda: Agenda, whole: Deliberation, parts: Sequence[Part]) -> bool:
    settings = job.settings
    if not settings.fast_path or settings.depth == "full" or job.request.rehearsal:
        return False
    if any(tracked.state == "open" for tracked in agenda.record.findings):
        return False
    if not parts or whole.answers or not low_risk(whole.review_input, parts[0]):
        return False
    if settings.no_cache:
        job.notes.append("The fast path is off: its audit needs the cache.")
    return not settings.no_cache


async def read_by_fast_path(
    job: Job, outcome: Outcome, whole: Deliberation, parts: Sequence[Part]
) -> None:
    caller, answers = whole.caller, outcome.answers
    one = whole.council._replace(members=whole.council.members[:1])
    answers.fast_path = True
    await deliberate(replace(whole, council=one, alone=True), parts)
    if caller.waiting:
        return
    passed = not answers.parts[0].findings and _passes(job, outcome)
    models = sorted(member.models[0].name for member in whole.council.members)
    key = digest("audits-1", job.submission.repository, job.policy.rubric.name, *models)
    audit = Audit(caller.cache, key)
    if passed and not audit.due(parts[0]):
        return

    answers.fast_path = False
    answers.parts.clear()
    await deliberate(whole, parts)
    if not passed:
        return
    if answers.parts[0].result.has_quorum(whole.quorum) and not caller.waiting:
        audit.note(parts[0], agreed=_passes(job, outcome))
    if audit.trusted:
        job.notes.append("The whole council read this change, as a sample check on the fast path.")
    else:
        job.notes.append("The fast path is off: the whole council has disagreed with it too often.")


def _passes(job: Job, outcome: Outcome) -> bool:
    case, _ = conclude(job, outcome)
    return decide(case, job.policy.rubric, job.settings.confidence_threshold).verdict == "PASS"
