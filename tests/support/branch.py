"""Whole reviews of one local branch, with nothing kept between them but the record."""

from council_gate.domain.record import DismissCommand
from council_gate.record.dismissals import with_dismissals
from council_gate.store.records import BranchRecord
from tests.support.council import (
    BEFORE,
    Panel,
    failing,
    member,
    report,
    submission,
)

FINDS = member(report(), rules="confirm")
FIXED = BEFORE + "# Checked.\n"
CONFIRMS, REFUTES = member(rules="confirm"), member(rules="refute")
NOBODY = failing("denied", "nobody was to be asked")


class Branch:
    def __init__(self, home):
        self.home = home

    def review(self, scripts, files=None, base=None, branch="topic", flags=None, **about):
        scripts = scripts if isinstance(scripts, tuple) else (scripts,) * 3
        self.panel = Panel(*scripts, home=self.home)
        # No answer from the cache may stand in for the record.
        self.panel.env["XDG_CACHE_HOME"] = str(self.home / f"cache-{id(self.panel)}")
        self.kept = [*getattr(self, "kept", []), self.panel]
        before = {"stats.py": BEFORE} | (base or {})
        change = submission(before, files, **about)._replace(branch=branch)
        return self.panel.review(change, **flags or {})

    def sent(self):
        return "".join(request.prompt for request in self.panel.asked("ballot"))

    def dismiss(self, number):
        store = BranchRecord({"HOME": str(self.home)}, "scripted", "topic")
        command = DismissCommand(id=str(number), number=number, by="lead", reason="Only we run it")
        store.save(with_dismissals(store.history().record, [command], str))

    @property
    def file(self):
        return next((self.home / ".local/state/council-gate/records").iterdir())


def numbered(review):
    return [(finding.number, finding.status) for finding in review.findings]
