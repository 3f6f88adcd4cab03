"""Puts labelled changes to one council under today's policy."""

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

from council_gate.app.backtest.figures import BacktestedChange, Thresholds, summarise
from council_gate.app.backtest.samples import Sample
from council_gate.app.calling import open_cache
from council_gate.app.job import Job, JobRequest, no_change
from council_gate.app.review.estimate import Planned, check_budget, plan_ballots
from council_gate.app.review.pipeline import run_review
from council_gate.app.review.prepare import prepare
from council_gate.app.review.seating import seat_for
from council_gate.app.run import Run
from council_gate.domain.backtest import Backtest
from council_gate.domain.calls import Usage, total
from council_gate.domain.errors import TooLarge
from council_gate.domain.review import Transcript

MOST_AT_ONCE = 4


@dataclass(frozen=True)
class PlannedChange:
    sample: Sample
    request: JobRequest
    title: str = ""
    """With secrets masked."""
    ballots: Sequence[Planned] = ()


@dataclass
class Bench:
    changes: Sequence[PlannedChange]
    job: Job
    """Holds today's policy and the council."""
    budget: float | None
    """What is left of --max-cost, which bounds the whole backtest."""

    @property
    def ballots(self) -> list[Planned]:
        return [ballot for change in self.changes for ballot in change.ballots]

    @property
    def estimate(self) -> Usage:
        return total(ballot.usage for ballot in self.ballots)

    async def measure(self, labels: str, advance: Callable[[], None]) -> Backtest:
        """`labels` says where they come from. `advance` is called as each change ends."""
        if self.budget is not None:
            check_budget(self.ballots, self.budget, "Or test fewer changes, with --limit.")
        turn = asyncio.Semaphore(self._at_once())

        async def outcome(change: PlannedChange) -> BacktestedChange:
            async with turn:
                transcript = await self._review(change)
            advance()
            return BacktestedChange(
                change.sample.name, change.title, change.sample.label, transcript
            )

        outcomes = await asyncio.gather(*map(outcome, self.changes))
        settings, rubric = self.job.settings, self.job.policy.rubric
        now = Thresholds(settings.confidence_threshold, rubric.minimum_score, settings.on_unclear)
        return summarise(outcomes, rubric, now, labels)

    def _at_once(self) -> int:
        """Each review keeps its own count of calls and money, so the shares are made here."""
        members = self.job.council.members
        if self.budget is not None or self.job.council.on_trial:
            return 1
        room = min(member.models[0].concurrency for member in members) // len(members)
        return max(1, min(room, MOST_AT_ONCE))

    async def _review(self, change: PlannedChange) -> Transcript:
        request = change.request
        if self.budget is not None:
            request = request.with_flags(max_cost=self.budget)
        # The time limit is each change's own.
        transcript = (await run_review(request, self.job.run.restarted())).transcript
        if self.budget is not None:
            self.budget = max(self.budget - _spent(change, transcript), 0)
        return transcript


@asynccontextmanager
async def set_up(samples: Sequence[Sample], request: JobRequest, run: Run) -> AsyncIterator[Bench]:
    """Seats the council and plans every ballot. No model is called."""
    async with Job(replace(request, source=no_change), run) as job:
        await job.open()
        changes = [await _planned(sample, job) for sample in samples]
        # A repository's own limit is meant for one review.
        yield Bench(changes, job, job.layers.settings().max_cost)


async def _planned(sample: Sample, today: Job) -> PlannedChange:
    submission = sample.submission._replace(base=today.submission.base, root=None)
    request = JobRequest(today.request.flags, lambda _: submission, today.council, rehearsal=True)
    async with Job(request, today.run.restarted()) as job:
        try:
            await job.open()
            prepared = await job.wait_for(lambda: prepare(job.submission, job.policy, job.run))
            parts = await job.wait_for(lambda: prepared.parts)
        except TooLarge:
            return PlannedChange(sample, request)  # Its review is refused too, and says why.
        seated = seat_for(job.council, prepared.review_input.files, job.settings)
        cache = open_cache(job.settings, job.run)
        ballots = await plan_ballots(seated, prepared.review_input, parts, cache)
    return PlannedChange(sample, request, prepared.change.title, ballots)


def _spent(change: PlannedChange, transcript: Transcript) -> float:
    """A call whose bill is unknown, such as a cancelled one, counts as the dearest ballot."""
    guess = max((ballot.usage.cost or 0 for ballot in change.ballots), default=0)
    return sum(guess if call.usage.cost is None else call.usage.cost for call in transcript.calls)
