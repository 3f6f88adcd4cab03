"""The seam between the council and a model service."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, Protocol

from council_gate.domain.frozen import Frozen

# Current models spend a token on about three characters of code; four is not a safe bound.
CHARS_PER_TOKEN = 3


class Request(Frozen):
    seat: str
    stage: str
    """`ballot`, `examine`, `debate`, `chair`, `rank` and so on. Also names the schema."""
    system: str
    prompt: str
    answer_schema: dict[str, Any]
    """Portable JSON Schema: inlined, all fields required, no extras, no bounds."""
    shared_prefixes: tuple[int, ...] = ()
    """The length of each start of the prompt that an earlier call sent, or a later one may."""

    @property
    def size(self) -> int:
        return len(self.system) + len(self.prompt)


class Usage(Frozen):
    calls: int = 0
    """Requests put to a model. Answers from the cache are counted apart."""
    cached: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    """Of the input, what a provider's prompt cache served."""
    cache_write_tokens: int = 0
    """Of the input, what was written to it."""
    cost: float | None = None
    """US dollars. None is unknown, which is never shown as zero."""


def total(usages: Iterable[Usage]) -> Usage:
    each = list(usages)
    unknown = any(usage.cost is None for usage in each)
    return Usage(
        calls=sum(usage.calls for usage in each),
        cached=sum(usage.cached for usage in each),
        input_tokens=sum(usage.input_tokens for usage in each),
        output_tokens=sum(usage.output_tokens for usage in each),
        cache_read_tokens=sum(usage.cache_read_tokens for usage in each),
        cache_write_tokens=sum(usage.cache_write_tokens for usage in each),
        cost=None if unknown else sum(usage.cost or 0 for usage in each),
    )


class Reply(Frozen):
    """An answer that ended normally. The council validates the text."""

    text: str
    usage: Usage = Usage(calls=1)


FailureKind = Literal[
    "too_long",  # The prompt does not fit the window: the council splits it.
    "bad_reply",  # Cut off, empty, refused or invalid: the council asks once more.
    "unavailable",  # The service is busy or down, and waiting did not help.
    "denied",  # A bad key, spent credit, an unknown model: no retry can help.
    "waiting",  # A relay request is written and has no reply yet.
    "stopped",  # The clock, the budget or an interrupt.
]


class CallFailed(Exception):
    """The message names the cause and the next step, and never holds a key."""

    def __init__(self, kind: FailureKind, message: str, usage: Usage | None = None) -> None:
        super().__init__(message)
        self.kind = kind
        self.usage = usage
        """What the failed call was billed, if it was."""


Hindrance = Literal[
    "rate",  # A limit on calls or tokens.
    "crowd",  # Our own running calls fill the account's room.
    "outage",  # The service fails, and may soon be back.
    "breakage",  # Nothing at that address works as a service does.
]


class TryLater(CallFailed):
    """The service did not take the call, and the same call may yet succeed."""

    def __init__(
        self, hindrance: Hindrance, what: str, next_step: str, wait: float | None = None
    ) -> None:
        super().__init__("unavailable", f"{what}. {next_step}")
        self.hindrance, self.what = hindrance, what
        self.wait = wait
        """The seconds until the reset that the service stated."""

    @property
    def is_busy(self) -> bool:
        return self.hindrance in ("rate", "crowd")


class Model(Protocol):
    @property
    def name(self) -> str:
        """`provider:model`."""

    @property
    def identity(self) -> str:
        """All that shapes an answer beside the request (endpoint, effort), for the cache."""

    @property
    def lane(self) -> str:
        """Models in one lane, usually a provider, share its limit on calls at once."""

    @property
    def concurrency(self) -> int: ...

    @property
    def slow(self) -> bool:
        """It runs on this machine, so the default time limit is longer."""

    async def complete(self, request: Request) -> Reply:
        """One attempt. Raises CallFailed. The caller cancels the task when time is up."""

    async def price(self, input_tokens: int, output_tokens: int) -> float | None:
        """US dollars, or None if unknown."""


class Member(NamedTuple):
    name: str
    models: tuple[Model, ...]
    """The first choice, then its fallbacks."""
    persona: str = ""


class Council(NamedTuple):
    members: tuple[Member, ...]
    chair: Member | None = None
    """An outside chair, if the tier or the user names one."""
    notes: tuple[str, ...] = ()
    """What the report should say about it, such as that it is all one vendor."""
    on_trial: bool = False
    """The gate picked these local models itself, so they must pass the trial first."""


class Answer(Frozen):
    """A valid reply, as the cache keeps it."""

    model: str
    text: str
    seconds: float


class Cache(Protocol):
    """Neither method raises: a damaged entry is a miss and a failed write is dropped."""

    def get(self, key: str) -> str | None: ...

    def put(self, key: str, value: str) -> None: ...


class Call(Frozen):
    """One attempt, as the transcript keeps it."""

    member: str
    model: str
    stage: str
    reply: str = ""
    """The validated answer, with secrets masked."""
    error: str = ""
    repair: bool = False
    fallback: bool = False
    seconds: float = 0
    usage: Usage = Usage()
