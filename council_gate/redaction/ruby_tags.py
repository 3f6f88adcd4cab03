"""Ruby in an ERB tag of several lines, where an assignment looks just like a setting."""

import re

from council_gate.redaction.hits import Hit
from council_gate.redaction.templates import EXPRESSION
from council_gate.redaction.values import is_random

# Rails fills in the files of config/ whatever their suffix.
_MAY_HOLD_TAGS = r"\.erb$|(?:^|/)config/.+\.ya?ml$"
_CALLS = r"""^[A-Z]\w*&?\.[a-z_]+[?!]?(?:$|\W)|\w::[A-Za-z]|^%x|^\w+["'\[(]|^[a-z_]+[?!]$"""
_ASSIGNS = r"(?:^\s*[@a-z_]\w*| [|+]*)=\s*$"
_NEARBY = 200


def may_be_ruby(hit: Hit, text: str, path: str, from_top: bool) -> bool:
    opened, closed = (text.rfind(mark, 0, hit.start) for mark in ("<%", "%>"))
    if opened > closed:  # A tag of one line is judged as a whole.
        return not re.compile(EXPRESSION).match(text, opened)
    if from_top or closed >= 0 or not re.search(_MAY_HOLD_TAGS, path.lower()):
        return False
    # The tag may open above the hunk.
    before = text[max(hit.start - _NEARBY, 0) : hit.start].rpartition("\n")[2]
    value = text[hit.start : hit.end]
    if re.search(_ASSIGNS, before) and not (value.isalnum() and is_random(value)):
        return True
    return not before.endswith(("'", '"')) and bool(re.search(_CALLS, value))
