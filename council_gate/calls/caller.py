"""The one way in which any stage puts a question to a member."""

import asyncio
import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic

from council_gate.calls.budget import Budget
from council_gate.calls.clock import Clock, Stopwatch
from council_gate.calls.pacing import Lanes, Turn
from council_gate.calls.questions import Question, T
from council_gate.diff.disguise import defuse
from council_gate.domain.calls import (
    Answer,
    Cache,
    Call,
    CallFailed,
    Member,
    Model,
    Reply,
    Request,
    TryLater,
    Usage,
)
from council_gate.domain.events import Event, Listener, ignore
from council_gate.domain.hashing import digest

# These must still match the change letter for letter, so they are masked but never defused.
VERBATIM = ("quote", "path")
PLEA = "\n\nYour last reply could not be used: {failure}\nAnswer again, with JSON alone."


class Forgetful:
    """The cache of a run with `--no-cache`: it lasts as long as the run."""

    def __init__(self) -> None:
        self._entries: dict[str, str] = {}

    def get(self, key: str) -> str | None:
        return self._entries.get(key)

    def put(self, key: str, value: str) -> None:
        self._entries[key] = value


def request_for(member: Member, question: Question[Any], plea: str = "") -> Request:
    return Request(
        seat=member.name,
        stage=question.stage,
        system=question.system,
        prompt=question.prompt + plea,
        answer_schema=question.schema,
        shared_prefixes=question.shared_prefixes,
    )


def cache_key(member: Member, question: Question[Any]) -> str:
    models = (model.identity for model in member.models)
    asked = (question.system, question.prompt, json.dumps(question.schema))
    return digest("answer-1", member.name, *models, *asked)


@dataclass
class _Errand(Generic[T]):
    """One question to one member, over as many attempts as it takes."""

    member: Member
    question: Question[T]
    until: float
    watch: Stopwatch
    models: list[Model]
    """Those that may still answer."""
    pleas: dict[str, str] = field(default_factory=dict)
    """What each model is told of its bad reply, by its name."""
    failures: list[CallFailed] = field(default_factory=list)
    queued: bool = False
    seconds: float = 0
    """Spent in calls that were taken."""

    @cached_property
    def key(self) -> str:
        return cache_key(self.member, self.question)

    def failed(self, model: Model, failure: CallFailed) -> None:
        """Raises CallFailed, unless a repair or a fallback may still answer."""
        if failure.kind in ("too_long", "waiting", "stopped"):
            raise failure
        if failure.kind == "bad_reply" and model.name not in self.pleas:
            self.pleas[model.name] = PLEA.format(failure=failure)
            return
        self.failures.append(failure)
        self.models.remove(model)
        if not self.models:
            causes = dict.fromkeys(map(str, self.failures))
            raise CallFailed(self.failures[0].kind, "; then ".join(causes))


class Caller:
    """Adds the cache, the clock, the budget, pacing, fallbacks and one repair, and keeps a log."""

    def __init__(
        self,
        clock: Clock,
        mask: Callable[[str], str],
        cache: Cache | None = None,
        listener: Listener = ignore,
        max_cost: float | None = None,
        lanes: Lanes | None = None,
    ) -> None:
        self.clock, self.mask, self.listener = clock, mask, listener
        self.cache = cache or Forgetful()
        self.calls: list[Call] = []
        self.waiting: list[str] = []
        self._budget = Budget(max_cost)
        self._lanes = lanes or Lanes()
        self._too_long: dict[str, int] = {}
        """The shortest request that each model could not take."""
        self._announced: set[tuple[str, str]] = set()

    async def ask(
        self,
        member: Member,
        question: Question[T],
        until: float | None = None,
        watch: Stopwatch | None = None,
    ) -> T:
        """Raises CallFailed. `until` is a time.monotonic() before the run's own deadline."""
        until = min(until or self.clock.deadline, self.clock.deadline)
        errand = _Errand(member, question, until, watch or Stopwatch(), list(member.models))
        errand.watch.outage = lambda: self._outage(errand)
        name, stage = member.name, question.stage
        self.listener(Event(kind="call", member=name, stage=stage))
        try:
            cached = self._recall(errand)
            answer = cached or await self._fresh(errand)
        except BaseException as error:
            cause = "the gate crashed"
            if isinstance(error, asyncio.CancelledError):
                cause = self._outage(errand) or "no answer in time"
            elif isinstance(error, CallFailed):
                cause = str(error)
                if error.kind == "waiting":
                    self.waiting.append(cause)
            self.listener(Event(kind="failure", member=name, stage=stage, text=cause))
            raise
        self.listener(Event(kind="answer", member=name, stage=stage, cached=bool(cached)))
        return answer

    def _recall(self, errand: _Errand[T]) -> T | None:
        stored = self.cache.get(errand.key)
        if not stored:
            return None
        try:
            kept = Answer.model_validate_json(stored)
            answer = errand.question.read(kept.text)
        except ValueError:
            return None
        errand.watch.credit(kept.seconds)
        self.calls.append(
            Call(
                member=errand.member.name,
                model=kept.model,
                stage=errand.question.stage,
                reply=kept.text,
                usage=Usage(cached=1, cost=0),
            )
        )
        return answer

    async def _fresh(self, errand: _Errand[T]) -> T:
        while True:
            turn = await self._wait_for_turn(errand)
            try:
                with turn:
                    answer = await self._attempt(errand, turn.model)
            except TryLater as refusal:
                self._announce(turn.model, refusal)
            except CallFailed as failure:
                errand.failed(turn.model, CallFailed(failure.kind, self.mask(str(failure))))
            else:
                text = answer.model_dump_json()
                kept = Answer(model=turn.model.name, text=text, seconds=errand.seconds)
                self.cache.put(errand.key, kept.model_dump_json())
                return answer

    async def _wait_for_turn(self, errand: _Errand[T]) -> Turn:
        errand.queued = True
        try:
            async with self.clock.limit(errand.until):
                turn = await self._lanes.turn(errand.models, errand.until)
        except CallFailed:
            obstacle = self._lanes.obstacle(errand.models)
            if obstacle and not self.clock.interrupted:
                cause = f"Time ran out while {obstacle.what}. Raise --timeout, or run again later."
                raise CallFailed("unavailable", self.mask(cause)) from None
            raise
        errand.queued = False
        if turn.lost_cause:
            self._log(errand, turn.model, Usage(calls=1, cost=0), error=str(turn.lost_cause))
        return turn

    def _outage(self, errand: _Errand[T]) -> str:
        if errand.queued and self._lanes.are_down(errand.models):
            return self.mask(str(self._lanes.obstacle(errand.models)))
        return ""

    def _announce(self, model: Model, refusal: TryLater) -> None:
        news = (model.lane, refusal.hindrance)
        if news not in self._announced and refusal.hindrance != "breakage":
            self._announced.add(news)
            note = f"Calls had to wait: {refusal.what}."
            self.listener(Event(kind="note", text=self.mask(note)))

    async def _attempt(self, errand: _Errand[T], model: Model) -> T:
        request = request_for(errand.member, errand.question, errand.pleas.get(model.name, ""))
        if request.size >= self._too_long.get(model.identity, request.size + 1):
            raise CallFailed("too_long", f"the prompt does not fit the window of {model.name}")
        async with self.clock.limit(errand.until):
            settle = await self._budget.reserve(model, request)
            with errand.watch.running():
                return await self._send(errand, model, request, settle)

    async def _send(
        self,
        errand: _Errand[T],
        model: Model,
        request: Request,
        settle: Callable[[float | None], None],
    ) -> T:
        start = time.monotonic()

        def close(usage: Usage, reply: str = "", error: str = "") -> None:
            seconds = time.monotonic() - start
            errand.seconds += seconds
            settle(usage.cost)
            self._log(errand, model, usage, reply, error, seconds)

        try:
            reply = await model.complete(request)
            answer = self._read(errand.question, reply)
        except TryLater as refusal:
            if refusal.usage:
                close(refusal.usage, error=str(refusal))
            else:
                settle(0)
            if refusal.is_busy:  # However slowly it was refused, the member was not at work.
                errand.watch.credit(start - time.monotonic())
            raise
        except CallFailed as failure:
            if failure.kind == "too_long":
                known = self._too_long.get(model.identity, request.size)
                self._too_long[model.identity] = min(known, request.size)
            close(_billed(failure), error=str(failure))
            raise
        except BaseException:
            # Nobody can say what it cost.
            close(Usage(calls=1), error="cancelled before it answered")
            raise
        close(reply.usage, reply=answer.model_dump_json())
        return answer

    def _read(self, question: Question[T], reply: Reply) -> T:
        def clean(name: str, text: str) -> str:
            # Code that was shown is no secret, and read as prose it might be taken for one.
            if name in VERBATIM and all(line in question.prompt for line in text.split("\n")):
                return text
            masked = self.mask(text)
            return masked if name in VERBATIM else defuse(masked, question.prompt)

        try:
            return question.read(reply.text, clean)
        except ValueError as error:
            cause = f"the reply is not valid: {error}; choose a model that follows a JSON schema"
            raise CallFailed("bad_reply", cause, reply.usage) from None

    def _log(
        self,
        errand: _Errand[T],
        model: Model,
        usage: Usage,
        reply: str = "",
        error: str = "",
        seconds: float = 0,
    ) -> None:
        self.calls.append(
            Call(
                member=errand.member.name,
                model=model.name,
                stage=errand.question.stage,
                reply=reply,
                error=error and self.mask(error),
                repair=model.name in errand.pleas,
                fallback=model is not errand.member.models[0],
                seconds=round(seconds, 3),
                usage=usage,
            )
        )


def _billed(failure: CallFailed) -> Usage:
    if failure.kind == "waiting":
        return Usage(cost=0)
    return failure.usage or Usage(calls=1, cost=0)
