"""Work that the end of every review needs, done while the members think."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from council_gate.council.ballot_form import BallotReply
from council_gate.diff.disguise import defuse
from council_gate.domain.calls import Answer, Call, Reply
from council_gate.domain.case import Ballot, Case, PartResult
from council_gate.domain.record import Record
from council_gate.domain.review import Review, Transcript

_HEAD_START = 0.75
"""Seconds for the requests to get out first. Hardly any model answers sooner."""
_SHAPES = (Reply, BallotReply, Answer, Call, Ballot, PartResult, Record, Case, Review, Transcript)


@contextmanager
def warming_up() -> Iterator[None]:
    timer = asyncio.get_running_loop().call_later(_HEAD_START, _warm_up)
    try:
        yield
    finally:
        timer.cancel()


def _warm_up() -> None:
    """Validators and patterns are built on first use."""
    for shape in _SHAPES:
        shape.model_rebuild()
    defuse("", "")
