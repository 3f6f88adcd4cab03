"""When a model may be called, as learnt from its refusals.

Services limit calls in flight, calls a minute and tokens a minute, and seldom say which. So no
limit is modelled. After a refusal, calls wait. One goes whenever a call of ours ends and leaves
its room. At the stated reset, or after a growing pause, one goes, then two, then four, until the
service refuses again.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

from council_gate.domain.calls import Hindrance, TryLater

FIRST_PAUSE = 0.5
LONGEST_PAUSE = 8.0
DOWN_PAUSE = 4 * FIRST_PAUSE
"""The pause after three failures in a row, which is when fallbacks take over."""
REFUSAL_SECONDS = 0.25
"""A call that is not refused in this time has probably been taken."""
EARLY_MISSES = 2
"""After so many tries ahead of a reset, it is clear that a call's end frees nothing."""
FORGET_AFTER = 60.0
PATIENCE: dict[Hindrance, float] = {"rate": 130, "crowd": 130, "outage": 65, "breakage": 1}
"""Seconds of nothing but refusals, after which a model is given up."""


@dataclass
class Lane:
    """What the models of one provider share."""

    limit: int
    in_flight: int = 0
    room: int = 0
    """How many calls of ours the provider was serving when it last had no room."""
    ended: int = 0
    answered_at: float = -math.inf


class Ticket(NamedTuple):
    sent_at: float
    ended_before: int
    early: bool
    """It took the room of a call that ended, ahead of the next opening."""


class Throttle:
    def __init__(self, lane: Lane) -> None:
        self.refusal: TryLater | None = None
        """Calls go freely while there is none."""
        self.opens_at = -math.inf
        self._lane = lane
        self._in_flight = 0
        self._refused_at = -math.inf
        self._failing_since = math.inf
        self._pause = 0.0
        self._batch = 0
        """How many calls the last opening was for. Zero once the service has refused again."""
        self._passes = 0
        self._early_misses = 0
        self._given_up = False

    @property
    def is_down(self) -> bool:
        if self.refusal is None or self.refusal.is_busy:
            return False
        recovering = self._batch > 1
        return self._pause >= DOWN_PAUSE and not recovering

    def lost_cause(self, now: float, until: float) -> TryLater | None:
        """The last refusal, if no more waiting can get a call through before `until`."""
        if now >= self.opens_at or self._batch:
            return None
        room_may_come = self._tries_early and (self._lane.in_flight or self._lane.room)
        if self._given_up or (self.opens_at >= until and not room_may_come):
            return self.refusal
        return None

    def admit(self, now: float) -> Ticket | None:
        lane = self._lane
        if lane.in_flight >= lane.limit:
            return None
        if self.refusal and now >= self.opens_at:
            self._open(now)
        early = False
        if self._passes:
            self._passes -= 1
        elif self.refusal:
            early = self._tries_early and lane.in_flight < lane.room
            if not early:
                return None
        self._in_flight += 1
        lane.in_flight += 1
        return Ticket(now, lane.ended, early)

    def end(self, ticket: Ticket, error: BaseException | None, now: float) -> None:
        self._in_flight -= 1
        self._lane.in_flight -= 1
        if isinstance(error, TryLater):
            self._refused(ticket, error, now)
            return
        self._lane.ended += 1
        if error is None:
            self._answered(ticket, now)

    @property
    def _tries_early(self) -> bool:
        return bool(self.refusal and self.refusal.is_busy and self._early_misses < EARLY_MISSES)

    def _open(self, now: float) -> None:
        if now > self.opens_at + FORGET_AFTER:
            self._forget()
            return
        self._batch = self._passes = min(2 * self._batch or 1, self._lane.limit)
        if self._batch > 1:
            self._early_misses = 0
        self.opens_at = now + REFUSAL_SECONDS

    def _forget(self) -> None:
        self.refusal = None
        self._failing_since = math.inf
        self._pause = self._batch = self._passes = self._early_misses = 0

    def _answered(self, ticket: Ticket, now: float) -> None:
        self._lane.answered_at = now
        self._failing_since = math.inf
        if ticket.early:
            self._early_misses = 0
        elif ticket.sent_at > self._refused_at:
            self._forget()
        else:
            self._pause = 0

    def _refused(self, ticket: Ticket, refusal: TryLater, now: float) -> None:
        lane = self._lane
        if refusal.is_busy:
            # Calls that ended while the refusal was on its way were still being served.
            lane.room = lane.in_flight + lane.ended - ticket.ended_before

        # Calls that were sent together are refused together, and count as one failure.
        is_news = self.refusal is None or self._batch > 0
        if ticket.early and refusal.hindrance == "crowd":
            # The room of a call that has ended can take a moment to come back.
            self._pause, is_news = 0, True
        elif ticket.early:
            self._early_misses += 1
        if is_news:
            self._pause = min(2 * self._pause or FIRST_PAUSE, LONGEST_PAUSE)
            self.opens_at = now + self._pause
        if refusal.wait is not None:
            self._pause = max(self._pause, refusal.wait)
            self.opens_at = now + max(refusal.wait, FIRST_PAUSE)

        self.refusal, self._refused_at = refusal, now
        self._batch = self._passes = 0
        self._failing_since = min(self._failing_since, now)
        self._given_up = self._out_of_patience(refusal, now)

    def _out_of_patience(self, refusal: TryLater, now: float) -> bool:
        since, in_flight = self._failing_since, self._in_flight
        if refusal.is_busy:
            # The room may be going to our own calls to the provider's other models.
            since, in_flight = max(since, self._lane.answered_at), self._lane.in_flight
        return not in_flight and now - since >= PATIENCE[refusal.hindrance]
