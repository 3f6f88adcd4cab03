"""A review that stops at any step, for any cause, keeps what it knew and is never green."""

import asyncio
from importlib import import_module
from pathlib import Path

import pytest

from council_gate.app.job import JobRequest
from council_gate.app.review.pipeline import run_review
from council_gate.app.run import Run
from council_gate.domain.errors import GateError, TooLarge
from council_gate.github.client import Refused
from tests.support.council import AFTER, BEFORE, Panel, member, report, submission
from tests.support.github import FakeGitHub
from tests.support.repo import Repo
from tests.support.secrets import github_token

ERRORS = [
    GateError("It failed."),
    TooLarge("It is too large."),
    Refused(502, "GitHub answered 502."),
    MemoryError(),
    OSError("The disk is full."),
    KeyError("a bug"),
]
FORGE = "github.forge:GitHubForge"
BEFORE_THE_CHECKS = [
    "app.job:Layers",
    f"{FORGE}.load",
    "app.review.policy:read_policy",
    f"{FORGE}.override",
    "app.review.prepare:select",
]
BEFORE_THE_BALLOTS = ["app.review.asking:divide", "council.deliberation:take_ballots"]
AFTER_THE_BALLOTS = [
    "council.deliberation:gather_findings",
    "council.examination:Examination.cross_examine",
]
AFTER_THE_VERDICT = ["app.review.asking:reflect", f"{FORGE}.confirm_head"]
CONFLICT = "<<<<<<< ours\na = 1\n=======\na = 2\n>>>>>>> theirs\n"


@pytest.fixture(scope="module")
def origins(tmp_path_factory):
    changes = {"sound": {"stats.py": AFTER}, "conflicted": {"stats.py": AFTER, "b.py": CONFLICT}}
    repos = {name: Repo(tmp_path_factory.mktemp(name)) for name in changes}
    for name, repo in repos.items():
        repo.branch({"stats.py": BEFORE}, changes[name])
    return repos


@pytest.fixture
def stopped(origins, tmp_path, monkeypatch):
    def review(step, error, script=None, change="sound"):
        def fail(*_, **__):
            raise error

        module, _, name = step.partition(":")
        import_module(f"council_gate.{module}")
        monkeypatch.setattr(f"council_gate.{module}.{name}", fail)
        events = []
        with FakeGitHub(origins[change], validate=False) as hub:
            env = hub.actions_env(tmp_path / "runner") | {"HOME": str(tmp_path)}
            request = JobRequest({"depth": "full"}, council=Panel(script, script, script).council)
            run = Run(env, Path(env["GITHUB_WORKSPACE"]), events.append)
            result = asyncio.run(run_review(request, run))
        assert result.path.exists()
        assert events[-1].verdict == result.transcript.review.verdict
        return result.transcript.review

    return review


STEPS = BEFORE_THE_CHECKS + BEFORE_THE_BALLOTS + AFTER_THE_BALLOTS + AFTER_THE_VERDICT


@pytest.mark.parametrize("error", ERRORS, ids=lambda error: type(error).__name__)
@pytest.mark.parametrize("step", STEPS)
def test_a_stop_is_reported_and_is_never_green(stopped, step, error):
    review = stopped(step, error)
    assert (review.verdict, review.exit_code) == ("UNCLEAR", 2)
    assert review.reason == ("too_large" if isinstance(error, TooLarge) else "error")
    assert ("memory" if isinstance(error, MemoryError) else str(error)) in review.summary


@pytest.mark.parametrize("step", BEFORE_THE_BALLOTS + AFTER_THE_BALLOTS + AFTER_THE_VERDICT)
def test_a_crash_keeps_the_proofs_and_the_calls_that_were_paid_for(stopped, step):
    review = stopped(step, KeyError("a bug"), change="conflicted")
    assert [finding.check for finding in review.findings] == ["conflict-marker"]
    assert (review.verdict, review.usage.calls >= 3) == ("FAIL", step not in BEFORE_THE_BALLOTS)
    assert "a bug" in review.notes[0]


@pytest.mark.parametrize("error", ERRORS, ids=lambda error: type(error).__name__)
@pytest.mark.parametrize("step", [*AFTER_THE_VERDICT, f"{FORGE}.publish"])
def test_nothing_erases_a_finished_fail(stopped, step, error):
    review = stopped(step, error, member(report()))
    assert (review.verdict, review.findings[0].title) == ("FAIL", "Divides by one too few")


def test_a_crash_in_one_part_lets_the_others_end():
    def script(request):
        if "=== pkg0/unit0.py" in request.prompt:
            raise KeyError("a bug")
        return member(report(), rules="confirm")(request)

    big = {"pkg0/unit0.py": "value = compute(1)\n" * 2400, "stats.py": AFTER + "# note\n" * 2000}
    review = Panel(script, script, script).review(submission(after=big))
    assert review.verdict == "FAIL"
    assert {file.path: file.status for file in review.files} == {
        "pkg0/unit0.py": "unread",
        "stats.py": "reviewed",
    }


@pytest.mark.parametrize(
    ("edit", "verdict"), [("", "PASS"), (f'new = "{github_token(1)}"\n', "FAIL")]
)
def test_a_rename_that_is_read_whole_adds_only_the_credentials_in_its_edits(
    tmp_path, edit, verdict
):
    old = f'old = "{github_token()}"\n' + "print(old)\n" * 20
    repo = Repo(tmp_path / "repo")
    repo.branch({"a.txt": old}, {"a.txt": None, "a.py": old + edit})
    request = JobRequest({}, council=Panel(None, None, None).council)
    run = Run(repo.env | {"HOME": str(tmp_path)}, repo.path, lambda event: None)
    review = asyncio.run(run_review(request, run)).transcript.review
    assert review.verdict == verdict
    assert [finding.line for finding in review.findings] == ([22] if edit else [])
    assert github_token() not in review.model_dump_json()
