"""What the first round of calls would send and cost, before any is made."""

from collections.abc import Sequence
from typing import NamedTuple

from council_gate.calls.budget import EXPECTED_OUTPUT_TOKENS, expected_cost
from council_gate.calls.caller import cache_key, request_for
from council_gate.council.ballot_form import ballot_question
from council_gate.council.parts import Part, ReviewInput
from council_gate.domain.calls import CHARS_PER_TOKEN, Cache, Council, Request, Usage, total
from council_gate.domain.errors import GateError, TooLarge
from council_gate.domain.limits import HOW_TO_NARROW


class Planned(NamedTuple):
    part: str
    request: Request
    usage: Usage


async def plan_ballots(
    council: Council, review_input: ReviewInput, parts: Sequence[Part], cache: Cache | None
) -> list[Planned]:
    """`council` is one from `seat_for`. Cross-examination, if it is needed, comes on top."""
    planned = []
    for part in parts:
        for member in council.members:
            question = ballot_question(review_input, part, member)
            request = request_for(member, question)
            if cache and cache.get(cache_key(member, question)):
                usage = Usage(cached=1, cost=0)
            else:
                usage = Usage(
                    calls=1,
                    input_tokens=request.size // CHARS_PER_TOKEN,
                    output_tokens=EXPECTED_OUTPUT_TOKENS,
                    cost=await expected_cost(member.models[0], request),
                )
            planned.append(Planned(part.id, request, usage))
    return planned


def check_budget(planned: Sequence[Planned], limit: float, narrow: str = HOW_TO_NARROW) -> None:
    cost = total(each.usage for each in planned).cost
    if cost is None:
        unknown = next(each.request.seat for each in planned if each.usage.cost is None)
        raise GateError(
            f"--max-cost cannot be kept, as the price of {unknown} is unknown. "
            "Drop the limit, or seat models that have a list price, with the extra `prices`."
        )
    if cost > limit:
        raise TooLarge(
            f"The ballots would cost about ${cost:.3f}, which is over --max-cost ${limit:g}. "
            f"Raise it, or choose a cheaper --tier. {narrow}"
        )
