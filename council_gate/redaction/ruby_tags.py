"""Ruby in an ERB tag of several lines, where an assignment looks just like a setting."""

import re

from council_gate.redaction.hits import Hit

# Rails fills in the files of config/ whatever their suffix.
_MAY_HOLD_TAGS = r"\.erb$|(?:^|/)config/.+\.ya?ml$"
_CALLS = r"""[A-Za-z\d_]&?\.[a-z_]+[?!]?(?:$|\W)|::|^%x|\w["'\[(]|^[a-z_]+[?!]$"""
_NEARBY = 200


def may_be_ruby(hit: Hit, text: str, path: str, from_top: bool) -> bool:
    before = text[max(hit.start - _NEARBY, 0) : hit.start].rpartition("\n")[2]
    if before.endswith(("'", '"')):
        return False
    if before.rfind("<%") > before.rfind("%>"):  # It is judged with the rest of its expression.
        return False
    opened, closed = (text.rfind(mark, 0, hit.start) for mark in ("<%", "%>"))
    if opened > closed:
        return True
    if from_top or closed >= 0 or not re.search(_MAY_HOLD_TAGS, path.lower()):
        return False
    # The tag may open above the hunk.
    value = text[hit.start : hit.end]
    is_assigned = before.rstrip().endswith("=") and re.match("[a-z_]", value)
    return bool(is_assigned or re.search(_CALLS, value))
