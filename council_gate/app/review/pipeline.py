"""A review, from the request to the published verdict. It always gives one."""

from dataclasses import dataclass
from pathlib import Path

from council_gate.app.job import Job, JobRequest
from council_gate.app.review.memory import Memory
from council_gate.app.run import Run
from council_gate.config.settings import Settings
from council_gate.domain.review import Transcript
from council_gate.store.transcripts import Transcripts


# asyncio takes the repr of its main task's result, which is slow for a large review.
@dataclass(frozen=True, repr=False)
class Result:
    transcript: Transcript
    path: Path | None
    """Where the transcript is stored, if it could be."""
    settings: Settings


async def run_review(request: JobRequest, run: Run) -> Result:
    """Each step adds to `outcome`, and one that fails leaves the others' work as it is."""
    async with Job(request, run) as job:
        async with job.step():
            await job.open(broadcast=not request.rehearsal)
        # These load while the secret scanner does, if the change needs it.
        from council_gate.app.review import steps
        from council_gate.app.review.outcome import Outcome, conclude, write_up

        outcome = Outcome()
        async with job.step():
            outcome.override = await steps.find_override(job)
        memory = Memory(job)
        if not job.stop:
            async with job.step():
                await steps.settle(job, memory, outcome)
                if outcome.caller and not run.interrupt.is_set():
                    # One may have come meanwhile.
                    outcome.override = await steps.find_override(job)
        async with job.step():
            await steps.confirm_head(job, outcome)

        case, record = conclude(job, outcome)
        # A relay's replies are kept in its folder, and the record waits until all are there.
        to_keep = None if outcome.waiting else record
        if to_keep:
            memory.keep(to_keep)
        transcript = write_up(job, outcome, case, record)
        not_posted = await steps.publish(job, transcript.review, to_keep)
        transcript = steps.as_posted(job, transcript, not_posted)
        path = None if request.rehearsal else Transcripts(run.env).save(transcript)
        job.run.on_event(steps.finished(transcript.review))
    return Result(transcript, path, job.settings)
