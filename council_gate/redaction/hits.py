"""Where a secret stands in a text."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

KEY_SIZE = 512
"""No password or key has more characters."""
LONGEST = 2000
"""A session token may have this many."""


class Hit(NamedTuple):
    start: int
    end: int
    """Character offsets, within one line."""
    kind: str
    certain: bool = False
    """It is a provider's credential or a private key, so adding it blocks."""
    in_code: bool = False
    """It has a credential's shape, but stands where it might be code."""


Scan = Callable[[str], Iterable[Hit]]

_VAGUE = ("secret", "password", "value", "credential", "key-material")


def merged(hits: Iterable[Hit]) -> list[Hit]:
    """In order, and none overlaps another. Of those that did, the most telling names the whole."""
    result: list[Hit] = []
    for hit in sorted(hits):
        if result and hit.start < result[-1].end:
            last = result.pop()
            best = min(last, hit, key=lambda it: (not it.certain, it.kind in _VAGUE))
            start, end = last.start, max(last.end, hit.end)
            # Only a credential that fills all of a doubtful text vouches for it.
            vouches = best.certain and (start, end) == (best.start, best.end)
            in_code = best.in_code if vouches else last.in_code or hit.in_code
            hit = best._replace(start=start, end=end, in_code=in_code)
        result.append(hit)
    return result


def as_ascii(text: str) -> bytes:
    """One byte for each character, so that offsets hold."""
    return text.encode("ascii", "replace")
