"""A member that asks for code is shown it, and is asked again. Its last answer counts."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Generic, NamedTuple

from council_gate.calls.caller import Caller
from council_gate.calls.clock import Stopwatch
from council_gate.calls.fences import Block, fenced, one_line
from council_gate.calls.questions import Question, T
from council_gate.council.prompting import snippet_text, text_of
from council_gate.domain.calls import CallFailed, Member
from council_gate.domain.case import Abstention, LookupMade
from council_gate.domain.change import Snippet
from council_gate.domain.errors import GateError
from council_gate.domain.events import Event
from council_gate.domain.lookups import Lookup, LookupAnswer, Surroundings
from council_gate.domain.threads import in_thread

MAX_LOOKUPS = 6
MAX_ROUNDS = 2
ANSWER_CHARS = 16_000
"""For all the answers of one round."""
SMALLEST_ANSWER_CHARS = 1000
MAX_NAME_CHARS = 200


def on_unseen_code(surroundings: Surroundings) -> str:
    """What the instructions say of code that is not shown."""
    return text_of("lookups" if surroundings.can_look_up else "no-lookups")


def offering_lookups(question: Question[T], surroundings: Surroundings) -> Question[T]:
    """The reply's model has a field `lookups`, which is asked for only if it can be served."""
    if surroundings.can_look_up:
        return replace(question, extendable=True)
    return replace(question, without=(*question.without, "lookups"))


def answer_block(answer: LookupAnswer) -> Block:
    lines = [_described(answer.lookup), *map(snippet_text, answer.snippets)]
    if answer.note:
        lines.append(answer.note)
    return Block("looked up, as it is after the change", "\n".join(lines))


def snippets_of(answers: Iterable[LookupAnswer]) -> tuple[Snippet, ...]:
    return tuple(snippet for answer in answers for snippet in answer.snippets)


class LookedUp(NamedTuple):
    member: str
    stage: str
    answer: LookupAnswer


class LastReply(NamedTuple, Generic[T]):
    reply: T
    shown: tuple[Snippet, ...]
    """The code that the member looked up on the way to it."""


class Asker:
    """Asks the questions of one part, or of one inquiry, and keeps what was looked up for them."""

    def __init__(self, caller: Caller, surroundings: Surroundings) -> None:
        self.caller = caller
        self.looked_up: tuple[LookedUp, ...] = ()
        self._surroundings = surroundings
        self._doubts: set[tuple[str, str]] = set()

    async def ask(
        self,
        member: Member,
        question: Question[T],
        until: float | None = None,
        watch: Stopwatch | None = None,
    ) -> LastReply[T]:
        """Raises CallFailed, also if only a follow-up failed: an earlier answer never counts."""
        until = until or self.caller.clock.deadline
        watch = watch or Stopwatch()
        reply = await self.caller.ask(member, question, until, watch)
        answers: list[LookupAnswer] = []
        for rounds_left in reversed(range(MAX_ROUNDS)):
            wanted = _still_wanted(getattr(reply, "lookups", ()), answers)
            if not wanted:
                break
            self._announce(member, question.stage, wanted)
            last = rounds_left == 0
            question, reply, found = await self._ask_again(
                member, question, reply, wanted, last, until, watch
            )
            answers += found
        return LastReply(reply, snippets_of(answers))

    def had_doubt(self, member: str, stage: str) -> bool:
        """It asked for code, so the others must not decide without its answer."""
        return (member, stage) in self._doubts

    def marking_doubts(self, abstentions: Iterable[Abstention], stage: str) -> list[Abstention]:
        return [
            each.model_copy(update={"after_lookup": self.had_doubt(each.member, stage)})
            for each in abstentions
        ]

    def made(self) -> tuple[LookupMade, ...]:
        """Every lookup so far, in an order that does not depend on who answered first."""
        return tuple(sorted({_made(each) for each in self.looked_up}, key=repr))

    async def _ask_again(
        self,
        member: Member,
        question: Question[T],
        reply: T,
        wanted: Sequence[Lookup],
        last: bool,
        until: float,
        watch: Stopwatch,
    ) -> tuple[Question[T], T, list[LookupAnswer]]:
        """The follow-up, its reply and the code that it showed. A small window gets less code."""
        budget = ANSWER_CHARS
        while True:
            found = await self._look_up(wanted, budget, until)
            self.looked_up += tuple(LookedUp(member.name, question.stage, each) for each in found)
            follow_up = _follow_up(question, reply, found, last)
            watch.restart()
            try:
                return follow_up, await self.caller.ask(member, follow_up, until, watch), found
            except CallFailed as failure:
                budget //= 4
                if failure.kind != "too_long" or budget < SMALLEST_ANSWER_CHARS:
                    raise

    def _announce(self, member: Member, stage: str, wanted: Sequence[Lookup]) -> None:
        self._doubts.add((member.name, stage))
        text = ", ".join(map(_described, wanted))
        self.caller.listener(Event(kind="lookup", member=member.name, stage=stage, text=text))

    async def _look_up(
        self, wanted: Sequence[Lookup], budget: int, until: float
    ) -> list[LookupAnswer]:
        try:
            async with self.caller.clock.limit(until):
                return await in_thread(lambda: self._surroundings.look_up(wanted, budget))
        except GateError as error:
            cause = f"the code that it asked for could not be read: {error}"
            raise CallFailed("unavailable", self.caller.mask(cause)) from None


def _still_wanted(asked: Sequence[Lookup], answers: Sequence[LookupAnswer]) -> list[Lookup]:
    """To repeat a lookup is of use only if its answer was cut, and now has more room."""
    cut = {answer.lookup for answer in answers if answer.snippets and answer.note}
    settled = {answer.lookup for answer in answers} - cut
    bare = dict.fromkeys(lookup.model_copy(update={"why": ""}) for lookup in asked)
    wanted = [lookup for lookup in bare if (lookup.name or lookup.path) and lookup not in settled]
    wanted = wanted[:MAX_LOOKUPS]
    if set(wanted) <= cut and len(wanted) == len(answers):
        return []
    return wanted


def _follow_up(
    question: Question[T], reply: T, found: Sequence[LookupAnswer], last: bool
) -> Question[T]:
    closing = "No more lookups will be answered." if last else "You may look up once more."
    text = fenced(
        *map(answer_block, found),
        f"Now give your whole answer again; it replaces the one so far. {closing}",
    )
    return question.followed_by(reply, text, extendable=not last)


def _described(lookup: Lookup) -> str:
    name, path = one_line(lookup.name)[:MAX_NAME_CHARS], one_line(lookup.path)[:MAX_NAME_CHARS]
    if lookup.kind == "file":
        return f"file {path} from {name}" if name else f"file {path}"
    return f"{lookup.kind} of {name} in {path}" if path else f"{lookup.kind} of {name}"


def _made(looked_up: LookedUp) -> LookupMade:
    lookup = looked_up.answer.lookup
    return LookupMade(
        member=looked_up.member,
        stage=looked_up.stage,
        kind=lookup.kind,
        name=lookup.name,
        path=lookup.path,
        found_in=tuple(sorted({snippet.path for snippet in looked_up.answer.snippets})),
    )
