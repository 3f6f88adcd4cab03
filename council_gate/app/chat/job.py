"""`chat`: a room in which the members speak in rounds. It never writes to a review."""

import math
import re
import time
from collections import deque
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from council_gate.app.ask.inputs import masking
from council_gate.app.calling import LOCAL_SECONDS, calling
from council_gate.app.job import Job, JobRequest, no_change
from council_gate.app.masking import redactor
from council_gate.app.review.seating import seat
from council_gate.app.run import INTERRUPTED, Run
from council_gate.app.stats.history import last_transcript
from council_gate.calls.caller import Caller
from council_gate.config.settings import Settings
from council_gate.council.ask.room import Room, background
from council_gate.council.personas import MAX_SEATS, cast, describe
from council_gate.diff.patterns import ignorer
from council_gate.domain.calls import CallFailed, Member, total
from council_gate.domain.consultation import ChatTurn, Discussion
from council_gate.domain.errors import GateError, nearest
from council_gate.domain.review import Transcript
from council_gate.store.chats import ChatLog
from council_gate.store.transcripts import read

TURN_SECONDS = 60
MAX_LINE_CHARS = 8_000
MAX_ROUNDS = 20
# More than the lines of the longest private key.
REMEMBERED_LINES = 200
COMMANDS = {
    "/invite": "MEMBER",
    "/kick": "NAME|NUMBER",
    "/list": "",
    "/topic": "[TEXT]",
    "/log": "",
    "/quit": "",
}
HELP = "Type to answer, or press Enter to hear more. Commands: " + ", ".join(
    f"{name} {argument}".strip() for name, argument in COMMANDS.items()
)


class RelayWaits(Exception):
    """A relay member keeps its turn until it replies. The message is its request's file."""


@dataclass
class Chat:
    """`show` gets all that is said, except the user's own lines as they are typed."""

    room: Room
    caller: Caller
    settings: Settings
    run: Run
    stack: AsyncExitStack
    show: Callable[[ChatTurn], None]
    log: ChatLog
    due: list[Member] = field(default_factory=list)
    """Those who have yet to speak in this round."""
    ended: bool = False
    typed: deque[str] = field(default_factory=lambda: deque(maxlen=REMEMBERED_LINES), repr=False)
    """The user's last lines, unmasked."""

    async def take(self, line: str) -> None:
        """One line from the user. To cancel this ends the turn, and an empty line takes it up."""
        try:
            if len(line) > MAX_LINE_CHARS:
                raise GateError(f"That is over {MAX_LINE_CHARS:,} characters. Use `ask --file`.")
            text = self._masked(line.strip())
            command, argument = _first_word(text)
            if re.fullmatch(r"/\w+", command):
                await self._obey(command.lower(), argument)
            else:
                await self.hold_round(text)
        except RelayWaits as request:
            self.tell(f"Answer this request, then press Enter:\n{request}")
        except GateError as error:
            self.tell(str(error))

    def tell(self, text: str, logged: bool = False) -> None:
        turn = ChatTurn(role="room", text=self.caller.mask(text))
        if logged:
            self.log.add(turn)
        self.show(turn)

    def roster(self) -> str:
        return "\n".join(f"{n}. {member.name}" for n, member in enumerate(self.room.members, 1))

    def saved(self) -> str:
        return f"The log is in {self.log.path}" if self.log.path else "The log could not be saved."

    async def hold_round(self, words: str = "") -> None:
        if words:
            self._record(ChatTurn(role="user", text=words))
        if words or not self.due:
            self.due = self.room.order()
        while self.due:
            member = self.due[0]
            usual = LOCAL_SECONDS if member.models[0].slow else TURN_SECONDS
            until = time.monotonic() + (self.settings.timeout or usual)
            try:
                self.show(self._record(await self.room.speak(self.caller, member, until)))
            except CallFailed as failure:
                if failure.kind == "waiting":
                    raise RelayWaits(str(failure)) from None
                self.tell(f"{member.name} misses this turn: {failure}", logged=True)
            del self.due[0]

    def _masked(self, text: str) -> str:
        """With the lines before it: from a pipe, a private key comes one line at a time."""
        lines = text.split("\n")
        masked = self.caller.mask("\n".join([*self.typed, *lines]))
        self.typed.extend(lines)
        return "\n".join(masked.split("\n")[-len(lines) :])

    def _record(self, turn: ChatTurn) -> ChatTurn:
        self.room.turns.append(turn)
        self.log.add(turn)
        return turn

    async def _obey(self, command: str, argument: str) -> None:
        match command:
            case "/invite" | "/kick" if not argument:
                self.tell(f"Write it as {command} {COMMANDS[command]}.")
            case "/invite":
                await self._invite(argument)
            case "/kick":
                self._kick(argument)
            case "/list":
                self.tell(self.roster())
            case "/topic" if argument:
                self.room.topic, self.due = argument, []
                self.tell(f"Topic: {argument}", logged=True)
                await self.hold_round(f"Let us turn to this: {argument}")
            case "/topic":
                self.tell(f"Topic: {self.room.topic}")
            case "/log":
                for turn in self.log.turns:
                    self.show(turn)
                self.tell(self.saved())
            case "/quit":
                self.ended = True
            case "/help":
                self.tell(HELP)
            case _:
                self.tell(f"There is no command {command}. {nearest(command, COMMANDS)}")

    async def _invite(self, name: str) -> None:
        members = self.room.members
        if len(members) >= MAX_SEATS:
            raise GateError(f"The room has {MAX_SEATS} members, and is full. /kick one first.")
        alone = self.settings.model_copy(update={"members": (name,), "chair": None})
        seating = seat(alone, self.run)
        council = await self.stack.enter_async_context(seating)
        # The guest's key may have come from the keychain just now.
        self.caller.mask = masking(redactor(self.settings, self.run).text)
        guest = _named(cast([*members, council.members[0]])[-1])
        describe(guest.persona, self.room.personas)
        if any(member.name == guest.name for member in members):
            raise GateError(f"{guest.name} is here already. Name another persona after the @.")
        members.append(guest)
        self.tell(f"{guest.name} joins.", logged=True)

    def _kick(self, name: str) -> None:
        members = self.room.members
        meant = []
        for number, member in enumerate(members, 1):
            names = (str(number), member.name, member.models[0].name, member.persona)
            if name.lower() in map(str.lower, names):
                meant.append(member)
        if len(meant) != 1:
            raise GateError(f"Name one member, by number, model or persona:\n{self.roster()}")
        if len(members) == 1:
            raise GateError("The last member stays. /invite another first, or /quit.")
        members.remove(meant[0])
        self.due = [member for member in self.due if member is not meant[0]]
        self.tell(f"{meant[0].name} leaves.", logged=True)


async def open_chat(
    topic: str,
    request: JobRequest,
    run: Run,
    stack: AsyncExitStack,
    show: Callable[[ChatTurn], None],
) -> Chat:
    """With no topic, it is about the last review. `stack` holds the members' connections."""
    if len(topic) > MAX_LINE_CHARS:
        raise GateError(f"The topic is over {MAX_LINE_CHARS:,} characters. Use `ask --file`.")
    review = None
    if not topic.strip():
        transcript = read(last_transcript(run.env, run.cwd))
        review = transcript.review
        where = f" in {Path(transcript.repository).name}" if transcript.repository else ""
        topic = f"the review of {review.change or 'a change'}{where}, which ended {review.verdict}"
        # Its code has been shown to these members, and perhaps must go to no others.
        if not request.flags.get("members"):
            request = request.with_flags(members=_council_of(transcript) or None)
    job = await stack.enter_async_context(Job(replace(request, source=no_change), run))
    await job.open()
    settings, council = job.settings, job.council
    mask = masking((await run.wait_for(lambda: redactor(settings, run))).text)
    caller = await stack.enter_async_context(calling(settings, run, math.inf, mask))

    members = [_named(member) for member in cast(council.members)]
    room = Room(members, settings.personas, mask(topic.strip()))
    if review:
        ignored = ignorer(settings.ignore)
        findings = [finding for finding in review.findings if not ignored(finding.path)]
        room.background = [mask(text) for text in background(review, findings)]
    chat = Chat(room, caller, settings, run, stack, show, ChatLog(run.env))
    chat.tell(f"Topic: {room.topic}\n{chat.roster()}", logged=True)
    return chat


async def run_chat(
    topic: str, rounds: int, request: JobRequest, run: Run, show: Callable[[ChatTurn], None]
) -> Discussion:
    """So many rounds with no person in the room. It always gives a result."""
    chat, problem = None, ""
    async with AsyncExitStack() as stack:
        try:
            if not 1 <= rounds <= MAX_ROUNDS:
                raise GateError(f"Give --rounds a number from 1 to {MAX_ROUNDS}.")
            chat = await open_chat(topic, request, run, stack, show)
            await _hold_rounds(chat, rounds)
        except RelayWaits as file:
            problem = f"Answer this request, then run the same command:\n{file}"
        except Exception as error:  # noqa: BLE001 (What was said so far is still a result.)
            problem = (await Job(request, run).explain(error)).message
    if chat is None:
        return Discussion(exit_code=2, summary=problem)
    return Discussion(
        topic=chat.room.topic,
        turns=tuple(chat.log.turns),
        exit_code=2 if problem else 0,
        summary=problem or chat.saved(),
        usage=total(call.usage for call in chat.caller.calls),
    )


async def _hold_rounds(chat: Chat, rounds: int) -> None:
    for number in range(1, rounds + 1):
        said = len(chat.room.turns)
        await chat.hold_round()
        if chat.run.interrupt.is_set():
            raise GateError(INTERRUPTED)
        if len(chat.room.turns) == said:
            raise GateError(f"Nobody spoke in round {number}. Mend what stopped the members.")


def _first_word(text: str) -> tuple[str, str]:
    word = text.split(maxsplit=1)[0] if text else ""
    return word, text.removeprefix(word).strip()


def _council_of(transcript: Transcript) -> list[str]:
    called = {call.member: call.model for call in transcript.calls if not call.fallback}
    seats = [
        (each.model or called.get(each.name), each.persona) for each in transcript.review.members
    ]
    return [f"{model}@{persona}" for model, persona in seats if model]


def _named(member: Member) -> Member:
    """In a room, members are told apart by their personas."""
    return member._replace(name=f"{member.models[0].name}@{member.persona}")
