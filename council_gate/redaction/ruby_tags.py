"""Ruby in an ERB tag of several lines, where an assignment looks just like a setting."""

import re

from council_gate.redaction.hits import Hit
from council_gate.redaction.templates import EXPRESSION
from council_gate.redaction.values import is_random

# Rails fills in the files of config/ whatever their suffix.
_MAY_HOLD_TAGS = r"\.erb$|(?:^|/)config/.+\.ya?ml$"
# A host's name has dots too, but no capital, `_`, `!` or comma.
_METHOD = r"^(?=\w*?[A-Z_])\w++&?\.[a-z_]+(?:$|\W)|\.[a-z]*_\w*$|\.[a-z_]\w*[?!,]|^[a-z_]\w*[?!],?$"
_CALLS = rf"""{_METHOD}|^(?:[@$][a-z]|%x|\w+["'\[(])|::[A-Za-z]|&\."""
_ASSIGNS = r"""(?:^\s*[@$\w][\w.:"'\[\]]*| )[|+]*=\s*$"""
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
    is_no_name = re.fullmatch(r"[A-Za-z\d]{10,}", value) and is_random(value)
    if re.search(_ASSIGNS, before) and not is_no_name:
        return True
    return not before.endswith(("'", '"')) and bool(re.search(_CALLS, value))
