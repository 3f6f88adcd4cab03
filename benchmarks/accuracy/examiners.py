"""Replays labelled claims as a lone blocker, and counts what cross-examination does with them.

    python -m benchmarks.accuracy.examiners COMMAND GOLDEN CLONES OUT

The script casts the ballots. What the gate asks next, it leaves as relay requests under OUT:
answer those, and run it again until none waits. README.md says how the claims are picked.
"""

import hashlib
import json
import re
import subprocess
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from textwrap import shorten
from typing import Any

from unidiff import PatchSet

from benchmarks.harness import report
from benchmarks.harness.process import empty_home, measure
from tests.support.models import fill

SEATS = ("a", "b", "c")
DEFECTS = ("correctness", "reliability", "security")
SET_ASIDE = ("refuted", "noted")
KEPT = ("confirmed", "contested")
# By a claim's label: the title of its row, the right outcomes and the aim.
ROWS = {
    "fp": ("Labelled false, set aside", SET_ASIDE, "95%"),
    "tp": ("Labelled true, kept", KEPT, "90%"),
    "fixed": ("Fixed by its project, kept", KEPT, "90%"),
}
MAX_QUOTED_LINES = 5


@dataclass(frozen=True)
class Claim:
    name: str
    label: str
    """A key of ROWS."""
    clone: Path
    base: str
    head: str
    path: str
    lines: range
    text: str

    def patch(self) -> str:
        """Empty if the commits are not in the clone, or the change leaves the file alone."""
        span = f"{self.base}...{self.head}"
        command = ["git", "-C", self.clone, "diff", "--unified=0", span, "--", self.path]
        return subprocess.run(command, capture_output=True, encoding="utf-8").stdout

    def quote(self) -> list[str]:
        """The first run of added lines that it points at. With none, it is about the whole file."""
        hunks = (hunk for file in PatchSet(self.patch()) for hunk in file)
        lines = (line for hunk in hunks for line in hunk if line.is_added)
        added = {line.target_line_no: line.value.rstrip("\n") for line in lines}
        start = next((n for n in self.lines if added.get(n, "").strip()), self.lines.stop)
        run = takewhile(added.__contains__, range(start, self.lines.stop))
        return [added[number] for number in islice(run, MAX_QUOTED_LINES)]


def is_eligible(finding: dict[str, Any]) -> bool:
    if finding["category"] not in DEFECTS or finding["scope"] == "pre-existing":
        return False
    return finding["tp_fp"] == "fp" or finding["severity"] == "high"


def read_claims(golden: Path, clones: Path) -> Iterator[Claim]:
    review = json.loads(golden.read_bytes())
    pull = review["pr"]
    for finding in filter(is_eligible, review["findings"]):
        digest = hashlib.sha256(finding["message"].encode()).hexdigest()
        yield Claim(
            name=f"{review['pr_key']}-{digest[:8]}",
            label=finding["tp_fp"],
            clone=clones / pull["repo"].removeprefix("https://github.com/"),
            base=pull["base"],
            head=pull["head"],
            path=finding["file"],
            lines=range(finding["start_line"], finding["end_line"] + 1),
            text=finding["message"],
        )


def known_defects(clones: Path) -> Iterator[Claim]:
    """The corpus's regressions. A later fix, and not a label, vouches for these."""
    for defect in json.loads(Path(__file__).with_name("defects.json").read_bytes()):
        yield Claim(
            name=f"{defect['repository']}-{defect['commit'][:8]}",
            label="fixed",
            clone=clones / defect["repository"],
            base=f"{defect['commit']}^",
            head=defect["commit"],
            path=defect["path"],
            lines=range(defect["line"], defect["line"] + MAX_QUOTED_LINES),
            text=defect["claim"],
        )


def pick(golden: Path, clones: Path, count: int = 20, seed: int = 0) -> list[Claim]:
    def lot(claim: Claim) -> bytes:
        return hashlib.sha256(f"{seed} {claim.name}".encode()).digest()

    files = sorted(golden.glob("*.json"))
    claims = {claim.name: claim for file in files for claim in read_claims(file, clones)}
    picked = []
    for label in ("fp", "tp"):
        drawn = sorted((claim for claim in claims.values() if claim.label == label), key=lot)
        picked += islice(filter(Claim.patch, drawn), count)
    return sorted(picked, key=lot)


def review(command: Path, claim: Claim, relay: Path) -> dict[str, Any]:
    """Every run starts afresh and reads all the replies so far."""
    members = ",".join(f"relay:{seat}" for seat in SEATS)
    flags = [f"--base={claim.base}", f"--head={claim.head}", f"--members={members}"]
    flags += [f"--relay={relay}", "--no-cache", "--format=json"]
    with TemporaryDirectory() as scratch:
        run = measure([command, *flags], claim.clone, empty_home(Path(scratch)))
    return json.loads(run.stdout)


def cast_ballots(claim: Claim, relay: Path) -> None:
    """The first seat raises the claim on the part that shows it. All other ballots approve."""
    quote = claim.quote()
    pages = {file: file.read_text("utf-8") for file in sorted(relay.glob("*/ballot-*.request.md"))}
    sign = "".join(f"\n+{line}" for line in quote) or claim.path
    showing = [file for file in pages if file.parent.name == SEATS[0] and sign in pages[file]]
    if not showing:
        raise SystemExit(f"No ballot under {relay} shows the code of {claim.name}.")
    finding = dict.fromkeys(("trigger", "suggestion", "replacement"), "") | {
        "path": claim.path,
        "quote": "\n".join(quote),
        "title": shorten(claim.text, 100, placeholder="…"),
        "explanation": claim.text,
        "severity": "major",
    }
    for file, page in pages.items():
        schema = json.loads(re.findall(r"^`+json\n(.*?)\n`+$", page, re.M | re.S)[-1])
        ballot = {"verdict": "reject", "findings": [finding]} if file == showing[0] else {}
        reply = file.with_name(file.name.replace(".request.md", ".reply.json"))
        reply.write_text(json.dumps(fill(schema, ballot)), "utf-8")


def replay(command: Path, claim: Claim, relay: Path) -> dict[str, Any]:
    """The gate's JSON report, as far as the examiners' replies take it."""
    if not any(relay.glob("*/ballot-*.reply.json")):
        review(command, claim, relay)
        cast_ballots(claim, relay)
    return review(command, claim, relay)


def outcome(result: dict[str, Any]) -> str:
    """The claim's status, or else the reason why the run gave it none."""
    if result["reason"] in ("waiting", "no_quorum", "error"):
        return result["reason"]
    statuses = (finding["status"] for finding in result["findings"] if finding["backers"])
    return next(statuses, "lost")


def print_figures(outcomes: dict[Claim, str]) -> None:
    report.print_head("Examiners", "", ["Claims", "As they should be", "Aim", "Outcomes"])
    for label, (title, right, aim) in ROWS.items():
        counts = Counter(status for claim, status in outcomes.items() if claim.label == label)
        good, total = sum(counts[status] for status in right), counts.total()
        each = ", ".join(f"{count} {status}" for status, count in counts.most_common())
        report.print_row(title, f"{good} of {total} ({good / max(total, 1):.0%})", aim, each)
    report.print_head("The others", "", ["Claim", "Label", "Outcome", "File"])
    for claim, status in outcomes.items():
        _, right, _ = ROWS[claim.label]
        if status not in right:
            report.print_row(claim.name, claim.label, status, claim.path)


def main() -> None:
    parser = report.command_line(__doc__)
    parser.add_argument("golden", type=Path, help="ReviewBench's folder of golden files")
    parser.add_argument("clones", type=Path, help="holds a clone at each OWNER/NAME")
    parser.add_argument("out", type=Path, help="for the relay, outside any repository")
    parser.add_argument("--count", type=int, default=20, help="claims of each label (%(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="(%(default)s)")
    options = parser.parse_args()
    labelled = pick(options.golden, options.clones, options.count, options.seed)
    outcomes = {}
    for number, claim in enumerate([*labelled, *known_defects(options.clones)]):
        result = replay(options.command, claim, options.out.resolve() / str(number))
        outcomes[claim] = outcome(result)
        for request in result["waiting"]:
            print(request, flush=True)
    print_figures(outcomes)


if __name__ == "__main__":
    main()
