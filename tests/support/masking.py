"""What members see of one hunk, and why its file is unread, if it is."""

import re

from council_gate.domain.change import Change
from council_gate.domain.masks import MASK_PATTERN
from council_gate.redaction.redact import Redactor
from council_gate.redaction.scanner import scanner
from tests.support.secrets import marked


def masked(path, *lines, start=1):
    change = Change(files=(marked(*lines, path=path, start=start),))
    [file] = Redactor(scanner({}), ()).change(change)[0].files
    text = "\n".join(line[1:] for hunk in file.hunks for line in hunk.lines)
    return re.sub(MASK_PATTERN, "«»", text), file.unreadable


def as_added(path, text, start=1):
    return masked(path, *(f"+{line}" for line in text.split("\n")), start=start)
