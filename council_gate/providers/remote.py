"""A model behind HTTP. A subclass gives the wire format; faults and cost are here."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Set
from typing import NamedTuple

from council_gate.domain.calls import (
    CHARS_PER_TOKEN,
    CallFailed,
    FailureKind,
    Reply,
    Request,
    TryLater,
    Usage,
)
from council_gate.domain.events import Event, Listener
from council_gate.providers.faults import Fault, fault_in, unreachable
from council_gate.providers.http import Http, NoResponse
from council_gate.providers.prices import Prices
from council_gate.providers.wire import Completion, Json, Response, Server, Tokens

MAX_DENIALS = 3
"""A model that rejects this many requests in a row is not called again."""
OUTPUT_CAPS = {
    "low": (6_000, 32_000),
    "medium": (12_000, 32_000),
    "high": (24_000, 64_000),
    "xhigh": (48_000, 64_000),
}
"""By effort, in tokens with reasoning: for the shortest question, and at most."""
CACHE_CONTROL = {"cache_control": {"type": "ephemeral"}}
"""What marks a block for Claude's prompt cache, at Anthropic and through a router."""

_ENFORCING_HOSTS = ("api.openai.com", "api.anthropic.com")
"""They hold a reply to the request's schema, so the prompt need not repeat it."""
_ENDINGS: dict[str, tuple[FailureKind, str]] = {
    "stop": ("bad_reply", "The reply was empty. Run again, or seat another model."),
    "length": ("bad_reply", "The reply was cut off. Try a lower --tier, or a larger model."),
    "refusal": ("bad_reply", "The model refused to answer. Seat another vendor's model."),
    "overflow": ("too_long", "The prompt does not fit the model's window. Seat a larger one."),
}


class Shared(NamedTuple):
    """What the models of one run have in common."""

    http: Http
    prices: Prices
    effort: str
    listener: Listener


class RemoteModel(ABC):
    extras: Mapping[str, str] = {}
    """Parts of a request that not every model takes, and the words that reject each.

    To learn this from a rejection costs the usual case nothing; a model listing would.
    """

    def __init__(self, server: Server, model: str, shared: Shared) -> None:
        self.server, self.model, self.shared = server, model, shared
        self.name = f"{server.provider}:{model}"
        self.identity = f"{self.name} {server.host}{server.url.path} {shared.effort}"
        self.lane = server.provider
        self.concurrency = server.concurrency
        self._extras = frozenset(self.extras)
        self._told: set[str] = set()
        self._was_cut_off = False
        self._denials = 0
        self._last_denial = ""

    def system(self, request: Request, extras: Set[str]) -> str:
        if "schema" in extras and self.server.host in _ENFORCING_HOSTS:
            return request.system
        return system_with_schema(request)

    @property
    def slow(self) -> bool:
        return False

    @property
    def free(self) -> bool:
        return False

    @property
    @abstractmethod
    def path(self) -> str: ...

    @abstractmethod
    def headers(self) -> dict[str, str]: ...

    @abstractmethod
    def body(self, request: Request, extras: Set[str]) -> Json: ...

    @abstractmethod
    def read(self, reply: object, request: Request) -> Completion: ...

    async def price(self, input_tokens: int, output_tokens: int) -> float | None:
        if not self.free:
            await self.shared.prices.loaded()
        return self._cost(Tokens(input_tokens, output_tokens))

    def expect_bill(self) -> None:
        if not self.free:
            self.shared.prices.load_soon()

    def output_cap(self, request: Request) -> int:
        """Services count the cap against tokens a minute, and hold its price against credit."""
        usual, most = OUTPUT_CAPS[self.shared.effort]
        if self._was_cut_off:
            return most
        return min(usual + request.size // CHARS_PER_TOKEN // 4, most)

    def assemble(self, response: Response) -> Response:
        """A dialect that streams makes one reply of the events."""
        return response

    def fewer(self, sent: frozenset[str], objection: str) -> frozenset[str] | None:
        """What to send next, if the objection may be to one of the extras."""
        for extra, words in self.extras.items():
            if extra in sent and re.search(words, objection, re.I):
                return sent - {extra}
        return None

    async def complete(self, request: Request) -> Reply:
        if self._last_denial and self._denials >= MAX_DENIALS:
            raise CallFailed("denied", self._last_denial)
        self.expect_bill()
        extras = self._extras
        while isinstance(result := await self._send(request, extras), Fault):
            fewer = self.fewer(extras, result.objection)
            if fewer is None:
                self._remember(result, extras)
                raise result.failure
            extras = fewer
        self._denials = 0
        self._extras = extras
        self._tell_what_was_left_out(extras)
        return self._accept(self.read(result.body, request))

    async def _send(self, request: Request, extras: Set[str]) -> Response | Fault:
        url, headers = self.server.at(self.path), self.headers() | self.server.extra_headers
        try:
            response = await self.shared.http.send(url, headers, self.body(request, extras))
        except NoResponse as error:
            return self._broke_off(unreachable(self.server, error), error.begun)
        events = response.body if isinstance(response.body, list) else []
        response = self.assemble(response)
        fault = fault_in(response, self.server)
        return self._broke_off(fault, begun=len(events) > 1) if fault else response

    def _broke_off(self, fault: Fault, begun: bool) -> Fault:
        """A reply that had begun is billed, and nobody can say for how much."""
        if begun and not self.free:
            fault.failure.usage = Usage(calls=1)
        return fault

    def _remember(self, fault: Fault, extras: frozenset[str]) -> None:
        if isinstance(fault.failure, TryLater) and fault.failure.is_busy:
            # To start again from the full request would spend the rate on known rejections.
            self._extras = extras
        if fault.failure.kind == "denied":
            self._denials += MAX_DENIALS if fault.lasting else 1
            self._last_denial = str(fault.failure)

    def _tell_what_was_left_out(self, sent: Set[str]) -> None:
        for extra in self.extras:
            if extra not in sent and extra not in self._told:
                self._told.add(extra)
                note = f"{self.name} refused a request with our {extra}, and is asked without."
                self.shared.listener(Event(kind="note", text=note))

    def _accept(self, done: Completion) -> Reply:
        cost, tokens = done.cost, done.tokens
        if cost is None and (tokens.input or self.free):  # No count does not mean no charge.
            cost = self._cost(tokens)
        usage = Usage(
            calls=1,
            input_tokens=tokens.input,
            output_tokens=tokens.output,
            cache_read_tokens=tokens.cache_read,
            cache_write_tokens=tokens.cache_written,
            cost=cost,
        )
        if done.ending == "stop" and done.text.strip():
            return Reply(text=done.text.encode(errors="replace").decode(), usage=usage)
        if done.ending == "length":
            self._was_cut_off = True
        ending = self.server.quote(done.ending) or "no reason given"
        odd = f"The reply did not end normally ({ending}). Run again, or seat another model."
        kind, message = _ENDINGS.get(done.ending, ("bad_reply", odd))
        raise CallFailed(kind, message, usage)

    def _cost(self, tokens: Tokens) -> float | None:
        return 0 if self.free else self.shared.prices.of(self.server.provider, self.model, tokens)


def system_with_schema(request: Request) -> str:
    """A server behind a router or a gateway may ignore the schema, or not show it to the model."""
    schema = json.dumps(request.answer_schema, separators=(",", ":"))
    return f"{request.system}\n\nReply with one JSON object that fits this schema:\n{schema}"


def prompt_blocks(request: Request, mark: Json) -> str | list[Json]:
    """The prompt, with `mark` wherever a start of it that another call shares comes to its end."""
    if not request.shared_prefixes:
        return request.prompt
    blocks: list[Json] = []
    start = 0
    for end in request.shared_prefixes:
        blocks.append({"type": "text", "text": request.prompt[start:end]} | mark)
        start = end
    if rest := request.prompt[start:]:
        blocks.append({"type": "text", "text": rest})
    return blocks
