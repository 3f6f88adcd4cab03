"""Pick the corpus by the rule in README.md: `python pick.py CLONES > corpus.csv`."""

import csv
import os
import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path

from council_gate.diff.patterns import matcher
from council_gate.domain.change import FileChange
from council_gate.sources.git import Git
from council_gate.sources.history import Commit, LandedCommits, is_code

HERE = Path(__file__).parent
SINCE = "2025-01-01T00:00:00Z"
SETTLED = 90 * 24 * 3600
# Changed lines, and how many commits of each label. The rarest size chooses first.
SIZES = {range(201, 501): 6, range(1, 201): 14}
CODE_LINE = re.compile(r"[+-]\s*(?!#( |$)|//|/\*|\*[ /]|\*$)\S")


def table(name: str) -> list[dict[str, str]]:
    return list(csv.DictReader((HERE / name).read_text("utf-8").splitlines()))


class Project:
    def __init__(self, clones: Path, repository: str, source: str, tip: str) -> None:
        self.name, self.in_source = repository, matcher(source.split())
        self.git = Git(clones / repository, os.environ)
        count = self.git.run("rev-list", "--count", "--first-parent", f"--since={SINCE}", tip)
        self.history = LandedCommits(self.git, int(count), tip)
        self.files, self.blamed = cache(self.history.files), cache(self.history.blamed)
        self.mentioned = {sha for c in self.history.landed for sha in self.history.mentioned(c)}
        excluded = {(row["commit"], row["named_by"]) for row in table("excluded.csv")}
        self.barred = {commit for commit, named_by in excluded if not named_by}
        self.fixes = {
            sha: fix.sha
            for fix in self.history.landed
            for sha in self.history.named(fix)
            if (sha[:12], fix.sha[:12]) not in excluded
        }

    def lines(self, commit: Commit) -> int:
        return sum(file.added + file.removed for file in self.files(commit))

    def source(self, commit: Commit) -> list[FileChange]:
        return [f for f in self.files(commit) if self.in_source(f.path) and is_code(f.path)]

    def code_lines(self, commit: Commit) -> int:
        lines = (line for f in self.source(commit) for hunk in f.hunks for line in hunk.lines)
        return sum(bool(CODE_LINE.match(line)) for line in lines)

    def fits(self, commit: Commit, size: range) -> bool:
        return (
            "revert" not in commit.subject.lower()
            and commit.sha[:12] not in self.barred
            and self.lines(commit) in size
            and self.code_lines(commit) > 0
            and not any(file.binary for file in self.files(commit))
        )

    def buggy(self, size: range) -> list[Commit]:
        return [c for c in self.history.landed if c.sha in self.fixes and self.fits(c, size)]

    def is_sound(self, commit: Commit) -> bool:
        landed = self.history.landed
        if landed[0].time - commit.time < SETTLED or commit.sha in self.fixes.values():
            return False
        if commit.sha in self.mentioned:
            return False
        span = f"{commit.sha}..{landed[0].sha}"
        paths = (file.path for file in self.source(commit))
        touching = self.git.run("rev-list", "--first-parent", span, "--", *paths)
        later = (c for c in reversed(landed) if c.sha.encode() in touching)
        return not any(commit.sha in self.blamed(c) for c in later)

    def partner(self, bug: Commit, size: range, taken: set[str]) -> Commit:
        nearest = sorted(self.history.landed, key=lambda commit: abs(commit.time - bug.time))
        alike = (c for c in nearest if c.sha not in taken and self.fits(c, size))
        # Else the sound half would be the trivial half.
        least = self.code_lines(bug) / 2
        return next(c for c in alike if self.code_lines(c) >= least and self.is_sound(c))


def pick_bugs(projects: list[Project]) -> list[tuple[Project, Commit, range]]:
    picks, turns = [], Counter[Project]()
    for size, count in SIZES.items():
        left = {project: project.buggy(size) for project in projects}
        for _ in range(count):
            project = min((p for p in projects if left[p]), key=turns.__getitem__)
            picks.append((project, left[project].pop(0), size))
            turns[project] += 1
    return picks


def main(clones: Path) -> None:
    bugs = pick_bugs([Project(clones, **row) for row in table("projects.csv")])
    out = csv.writer(sys.stdout, lineterminator="\n")
    out.writerow(["label", "repository", "commit", "lines", "fix"])
    taken = {bug.sha for _, bug, _ in bugs}
    for project, bug, size in bugs:
        sound = project.partner(bug, size, taken)
        taken.add(sound.sha)
        out.writerow(["buggy", project.name, bug.sha, project.lines(bug), project.fixes[bug.sha]])
        out.writerow(["sound", project.name, sound.sha, project.lines(sound), ""])


if __name__ == "__main__":
    main(Path(sys.argv[1]))
