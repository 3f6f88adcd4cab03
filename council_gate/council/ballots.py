"""Each member reads a part, blind to the others."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import chain
from statistics import mean
from typing import NamedTuple

from council_gate.calls.clock import Stopwatch
from council_gate.calls.stragglers import side_by_side
from council_gate.council.ballot_form import (
    NO_RULE,
    BallotReply,
    RawFinding,
    ballot_prompt,
    ballot_question,
)
from council_gate.council.lookups import Asker, LastReply
from council_gate.council.parts import Part, ReviewInput, shrink
from council_gate.domain.calls import CallFailed, Member
from council_gate.domain.case import Abstention, Ballot, RuleStatus
from council_gate.domain.change import Snippet
from council_gate.domain.scores import CORRECTNESS

RULE_PRECEDENCE: tuple[RuleStatus, ...] = ("not_applicable", "met", "broken")


class MemberReading(NamedTuple):
    """One member's answer on all of one part."""

    ballot: Ballot
    reports: tuple[RawFinding, ...]
    in_pieces: bool
    looked_up: tuple[Snippet, ...] = ()


async def take_ballots(
    asker: Asker,
    review_input: ReviewInput,
    part: Part,
    members: Sequence[Member],
    quorum: int,
    until: float,
) -> tuple[list[MemberReading], list[Abstention]]:
    prompt_of = cache(partial(ballot_prompt, review_input))
    ballot = partial(_ballot, asker, review_input, part, prompt_of, until)
    readings, abstentions = await side_by_side(members, ballot, quorum)
    return readings, asker.marking_doubts(abstentions, "ballot")


async def _ballot(
    asker: Asker,
    review_input: ReviewInput,
    part: Part,
    prompt_of: Callable[[Part], str],
    until: float,
    member: Member,
    watch: Stopwatch,
) -> MemberReading | Abstention:
    async def read(piece: Part) -> list[LastReply[BallotReply] | CallFailed]:
        question = ballot_question(review_input, piece, member, prompt_of(piece))
        try:
            last = await asker.ask(member, question, until, watch)
        except CallFailed as failure:
            if failure.kind == "too_long" and (smaller := shrink(review_input, piece)):
                return list(chain.from_iterable(await asyncio.gather(*map(read, smaller))))
            return [failure]
        if piece.overview:
            return [LastReply(_only_breaches(last.reply), last.shown)]
        return [last]

    replies: list[BallotReply] = []
    looked_up: list[Snippet] = []
    for result in await read(part):
        # A member has read a part only if it answered on every piece of it.
        if isinstance(result, CallFailed):
            return Abstention(member=member.name, kind=result.kind, cause=str(result))
        replies.append(result.reply)
        looked_up += result.shown
    return _joined(member, replies, tuple(looked_up))


def _only_breaches(reply: BallotReply) -> BallotReply:
    """An overview is about the project's rules. Its code is judged in other parts."""
    breaches = tuple(report for report in reply.findings if report.rule != NO_RULE)
    verdict = reply.verdict if breaches else "approve"
    return reply.model_copy(update={"findings": breaches, "verdict": verdict})


def _joined(
    member: Member, replies: list[BallotReply], looked_up: tuple[Snippet, ...]
) -> MemberReading:
    """One reading from the replies on each piece. The worst piece speaks for all."""
    rejections = [reply for reply in replies if reply.verdict == "reject"]
    worst = (rejections or replies)[0]
    ballot = Ballot(
        member=member.name,
        verdict=worst.verdict,
        summary=worst.summary,
        scores=_joined_scores(replies),
        rules=_joined_rules(replies),
    )
    reports = tuple(report for reply in replies for report in reply.findings)
    return MemberReading(ballot, reports, in_pieces=len(replies) > 1, looked_up=looked_up)


def _joined_scores(replies: list[BallotReply]) -> dict[str, int]:
    given = defaultdict(list)
    for reply in replies:
        for name, score in reply.scores.items():
            given[name].append(score)
    joined = {name: round(mean(scores)) for name, scores in given.items()}
    if CORRECTNESS in given:
        joined[CORRECTNESS] = min(given[CORRECTNESS])
    return joined


def _joined_rules(replies: list[BallotReply]) -> dict[str, RuleStatus]:
    answers = [answer for reply in replies for answer in reply.rules.items()]
    # Of a rule's answers, the one that comes last stays in the dict.
    return dict(sorted(answers, key=lambda answer: RULE_PRECEDENCE.index(answer[1])))
