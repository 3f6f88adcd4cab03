"""The opening that every job shares: settings, the change, its policy and the council."""

import traceback
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from council_gate.app.broadcast import broadcasting
from council_gate.app.forge import Forge, connect
from council_gate.app.masking import get_ready_to_mask, masked_error
from council_gate.app.run import Run
from council_gate.config.load import Layers
from council_gate.config.settings import Settings
from council_gate.diff.select import completed
from council_gate.domain.calls import Council
from council_gate.domain.case import Stop
from council_gate.domain.change import Change, Submission
from council_gate.domain.errors import GateError, TooLarge
from council_gate.domain.events import Event
from council_gate.domain.threads import in_thread
from council_gate.domain.worktree import work_tree
from council_gate.sources import local

if TYPE_CHECKING:
    from council_gate.app.review.policy import ReviewPolicy

T = TypeVar("T")


@dataclass(frozen=True)
class JobRequest:
    """What an entry point asks for."""

    flags: Mapping[str, object] = field(default_factory=dict)
    """As they were given. The opening checks them, so that a wrong one ends in a report."""
    source: Callable[[Run], Submission] | None = None
    """Gets the change, if the flags and the environment are not to choose it. It may do I/O."""
    council: Council | None = None
    """One that is already seated."""
    rehearsal: bool = False
    """A sample or a commit from history. It leaves no trace, and sends no events."""

    def with_flags(self, **flags: object) -> Self:
        return replace(self, flags={**self.flags, **flags})


def no_change(run: Run) -> Submission:
    """The source of a job that is about no change. The repository's policy still holds."""
    if not work_tree(run.cwd):
        return Submission(Change(files=()))
    return local.unchanged(run.cwd, run.env)


class Job:
    """Each step leaves its result here, so a job that stops still has what came before.

    Connections stay open for the length of an `async with` block.
    """

    layers: Layers
    policy: "ReviewPolicy"

    def __init__(self, request: JobRequest, run: Run) -> None:
        self.request = request
        self.run = replace(run, on_event=self._on_event)
        self.settings = Settings()
        self.forge: Forge | None = None
        self.submission = Submission(Change(files=()))
        self.has_policy = False
        self.stop: Stop | None = None
        self.notes: list[str] = []
        self.stack = AsyncExitStack()
        self._listening = run
        self._seated: Council | GateError = GateError("No council has been seated.")

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.stack.aclose()

    async def open(self, broadcast: bool = False) -> None:
        """With `broadcast`, events go to `--events` and the webhook too."""
        self.layers = Layers(self.request.flags, self.run.env)
        self.settings = self.layers.settings()
        if broadcast:
            told = broadcasting(self.settings, self._listening)
            self._listening = self.stack.enter_context(told)
            self.run.on_event(Event(kind="started"))
        try:
            await self.fetch()
        except TooLarge:
            # A change that is too large to review can still be overridden, if the policy allows.
            if self.forge:
                self.submission = Submission(Change(files=()), self.forge.base())
                await self._read_policy()
            raise
        if not self.forge:  # On a pull request, many runs mask nothing.
            get_ready_to_mask(self.submission.change, self.run)
        await self._read_policy()
        self.submission = await self.wait_for(self._completed)
        await self._seat()

    async def fetch(self) -> None:
        if self.request.source is None:
            self.forge = connect(self.settings, self.run.env, self.run.cwd)
        self.submission = await self.wait_for(self._load)

    @property
    def council(self) -> Council:
        """Raises why none could be seated, which matters only to a job with something to ask."""
        if isinstance(self._seated, GateError):
            raise self._seated
        return self._seated

    @property
    def has_council(self) -> bool:
        return isinstance(self._seated, Council)

    async def wait_for(self, work: Callable[[], T]) -> T:
        return await self.run.wait_for(work, self.settings.timeout)

    @asynccontextmanager
    async def step(self) -> AsyncIterator[None]:
        """Whatever goes wrong inside becomes the job's stop, and the job goes on to its report."""
        try:
            yield
        except Exception as error:  # noqa: BLE001 (A gate that crashed must say so.)
            self.halt(await self.explain(error))

    def halt(self, stop: Stop) -> None:
        """The first cause is the reason. Later ones are notes."""
        if self.stop is None:
            self.stop = stop
        elif stop != self.stop:
            self.notes.append(stop.message)

    async def explain(self, error: Exception) -> Stop:
        """The message may quote a patch or a config, so it is masked like them."""
        known = _as_known(error)
        message = str(known)
        if not self.run.interrupt.is_set():
            message = await in_thread(lambda: masked_error(str(known), self.run, self.settings))
        return Stop(reason=known.reason, message=message)

    def _on_event(self, event: Event) -> None:
        # What a provider says in passing, such as a demand that it dropped, belongs in the report.
        if event.kind == "note":
            self.notes.append(event.text)
        self._listening.on_event(event)

    def _load(self) -> Submission:
        if self.request.source:
            return self.request.source(self.run)
        if self.forge:
            return self.forge.load()
        chosen = self.settings
        return local.load(
            self.run.cwd,
            self.run.env,
            base=chosen.base,
            head=chosen.head,
            staged=chosen.staged,
            diff=chosen.diff,
        )

    def _completed(self) -> Submission:
        return completed(self.submission, self.settings.ignore, self.policy.attributes)

    async def _read_policy(self) -> None:
        from council_gate.app.review.policy import read_policy  # While the scanner loads.

        policy = await self.wait_for(lambda: read_policy(self.layers, self.submission, self.run))
        if self.request.rehearsal:
            # An old edit to the policy cannot be checked against today's files.
            policy = replace(policy, files=frozenset())
        self.policy, self.settings, self.has_policy = policy, policy.settings, True

    async def _seat(self) -> None:
        """Before any masking: a key from the keychain is known only once it has been read."""
        from council_gate.app.review.seating import seat  # While the scanner loads.

        if self.request.council:
            self._seated = self.request.council
            return
        try:
            self._seated = await self.stack.enter_async_context(seat(self.settings, self.run))
        except GateError as error:
            advice = self.forge.no_key_advice() if self.forge else ""
            self._seated = GateError(f"{error} {advice}".strip())


def _as_known(error: Exception) -> GateError:
    if isinstance(error, MemoryError):
        return GateError("The gate ran out of memory. Give it more, or narrow the change.")
    if isinstance(error, GateError) and str(error):
        return error
    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = f"{Path(frame.filename).name}:{frame.lineno}"
    return GateError(f"The gate crashed, which is a bug to report: {error!r} at {where}.")
