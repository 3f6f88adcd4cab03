"""Ruby in an ERB tag of several lines, where an assignment looks just like a setting."""

import re
from collections.abc import Iterable, Iterator

from council_gate.redaction.hits import Hit
from council_gate.redaction.values import is_name

# Rails fills in the files of config/ whatever their suffix.
_MAY_HOLD_TAGS = r"\.erb$|(?:^|/)config/[^/]+\.yml$"
_USES_A_CONSTANT = r"""[A-Z][A-Za-z:]*+(?:\.[a-z_.]++[?!]?|\[["':]\w++["']?\])"""


def apart_from_ruby(hits: Iterable[Hit], text: str, path: str, from_top: bool) -> Iterator[Hit]:
    """What is surely Ruby stays in sight. What may be is masked, and in doubt."""
    may_hold_tags = re.search(_MAY_HOLD_TAGS, path.lower())
    for hit in hits:
        if not may_hold_tags or text.endswith(("'", '"'), 0, hit.start):
            yield hit
            continue
        value = text[hit.start : hit.end]
        opened, closed = (text.rfind(mark, 0, hit.start) for mark in ("<%", "%>"))
        uses_a_constant = bool(re.fullmatch(_USES_A_CONSTANT, value))
        if opened > closed and uses_a_constant:
            continue
        is_assigned = text.endswith(("=", "= "), 0, hit.start)
        reads_as_ruby = uses_a_constant or (is_assigned and is_name(value.rstrip("?!")))
        may_be_in_a_tag = opened > closed or (closed < 0 and not from_top)
        yield hit._replace(in_code=hit.in_code or (may_be_in_a_tag and reads_as_ruby))
