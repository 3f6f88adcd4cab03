"""Each part goes through ballots, grounding and examination."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial

from council_gate.calls.caller import Caller
from council_gate.council.ballots import take_ballots
from council_gate.council.examination import Examination
from council_gate.council.excerpts import Excerpts
from council_gate.council.grounding import gather_findings
from council_gate.council.lookups import Asker
from council_gate.council.parts import Part, ReviewInput, with_context
from council_gate.council.results import PartAnswer
from council_gate.council.rulings import RulingAsker
from council_gate.diff.split import size
from council_gate.domain.calls import CallFailed, Council
from council_gate.domain.case import PartResult, quorum
from council_gate.domain.threads import in_thread, to_the_end

BALLOT_SHARE = 0.7
"""Of the time that is left. Cross-examination keeps the rest."""


@dataclass(frozen=True)
class Deliberation:
    caller: Caller
    council: Council
    review_input: ReviewInput
    answers: list[PartAnswer] = field(default_factory=list)
    ballots_only: bool = False
    rounds: int = 0
    alone: bool = False
    """The fast path: the council is one member."""

    @cached_property
    def excerpts(self) -> Excerpts:
        return Excerpts(self.review_input)

    @cached_property
    def gathering(self) -> asyncio.Lock:
        """Parts take turns, so that the first is asked while the others get their context."""
        return asyncio.Lock()

    @property
    def quorum(self) -> int:
        return quorum(len(self.council.members), self.alone)


async def deliberate(deliberation: Deliberation, parts: Sequence[Part]) -> None:
    """Parts run side by side. None waits for another, and a crash in one lets the others end."""
    until = deliberation.caller.clock.share(1 if deliberation.ballots_only else BALLOT_SHARE)
    work = {}
    for part in parts:
        paths = () if part.overview else tuple(file.path for file in part.files)
        rules = tuple(rule.id for rule in part.rules if rule.scope == "change")
        answer = PartAnswer(PartResult(id=part.id, paths=paths, size=size(part.files)), rules)
        deliberation.answers.append(answer)
        work[part] = _deliberate_part(deliberation, part, until, answer)
    # The largest is likely to take the longest, so it starts first.
    await to_the_end(*(work[part] for part in sorted(parts, key=lambda part: -size(part.files))))


async def _deliberate_part(
    deliberation: Deliberation, part: Part, until: float, answer: PartAnswer
) -> None:
    caller, review_input = deliberation.caller, deliberation.review_input
    members, needed = deliberation.council.members, deliberation.quorum
    asker = Asker(caller, review_input.surroundings)
    with suppress(CallFailed):  # Time is up, so the ballots fail too, and say why.
        async with caller.clock.limit(until), deliberation.gathering:
            part = await in_thread(partial(with_context, review_input, part))

    readings, abstentions = await take_ballots(asker, review_input, part, members, needed, until)
    answer.findings = gather_findings(review_input, part, readings)
    answer.result = PartResult(
        id=part.id,
        paths=answer.result.paths,
        size=answer.result.size,
        ballots=tuple(reading.ballot for reading in readings),
        abstentions=tuple(abstentions),
        lookups=asker.made(),
        authors=tuple(sorted({name for found in answer.findings for name in found.authors})),
        backers=tuple(sorted({name for found in answer.findings for name in found.backers})),
    )
    waiting = any(abstention.kind == "waiting" for abstention in abstentions)
    if waiting or len(readings) < needed or deliberation.alone:
        return

    voted = {reading.ballot.member for reading in readings}
    answering = [member for member in members if member.name in voted]
    partial_view = not part.whole or any(reading.in_pieces for reading in readings)
    rulings = RulingAsker(asker, review_input, part, deliberation.excerpts)
    examination = Examination(rulings, answer.findings, answering, needed)
    answer.findings = examination.findings
    await examination.cross_examine(deliberation.ballots_only, partial_view)
    if not deliberation.ballots_only:
        await examination.debate(deliberation.rounds)
        await examination.go_to_chair(deliberation.council.chair)
    answer.result = answer.result.model_copy(update={"lookups": asker.made()})
    answer.examined = True
