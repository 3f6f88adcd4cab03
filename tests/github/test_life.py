"""A pull request from its first push to the merge queue, each run on a new runner."""

import re
import subprocess

import pytest

from tests.support.companions import PROGRAM
from tests.support.github import Answer
from tests.support.life import MEMBERS, Life
from tests.support.models import ModelServer
from tests.support.pulls import SIGNING
from tests.support.pushing import BUG, reviewer
from tests.support.records import bug, fail, publish
from tests.support.secrets import github_token

FIX = "half = 1 / 2\n"


def council(ruling, quote):
    def script(call):
        if "rulings" not in call.schema["properties"]:
            return reviewer(call)
        ids = dict.fromkeys(re.findall(r"finding-\d+", call.prompt))
        return call.fill(rulings=[{"id": id, "ruling": ruling, "quote": quote} for id in ids])

    return script


@pytest.fixture
def life(scene):
    """Its pull request has a bug, and the repository has a policy."""
    policy = {".council-gate.yml": "drafts: false\n", "REVIEW.md": "Be exact.\n"}
    with ModelServer(council("confirm", BUG.strip())) as models:
        yield Life(scene.branch(policy, {"half.py": BUG}), models)


def test_a_bug_is_disputed_fixed_and_merged_in_at_most_20_requests_a_run(life, scene):
    life.hub.pulls[1]["body"], life.hub.issues[4] = "Fixes #4", {"title": "Halves are needed"}
    assert life.run().verdict == "FAIL" and life.requests <= 20
    assert "Halves are needed" in life.models.calls[0].prompt

    assert life.run(*scene.reply("maintainer", "Nobody imports this.")).verdict == "FAIL"
    assert "Nobody imports this." in life.models.calls[0].prompt
    assert life.run().verdict == "FAIL" and not life.models.calls and len(life.replies) == 1
    assert not any("tarball" in request for request in life.hub.requests)

    scene.repo.commit({"half.py": FIX})
    life.models.script = council("refute", FIX.strip())
    assert life.run().verdict == "PASS" and life.requests <= 20
    assert "Fixed" in life.replies[-1] and life.hub.resolved and life.status == "success"

    assert life.run(*scene.queue()).verdict == "PASS" and not life.models.calls
    assert len(life.hub.comments) == len(life.hub.threads()) == 1


@pytest.mark.parametrize("limit", [2_000, 12_000])
def test_a_linked_issue_is_masked_before_it_is_cut(life, limit):
    token = github_token()
    body = f"{'a ' * (limit // 2 - 35)}{token} {'b ' * 6_000}The end."
    life.hub.pulls[1]["body"] = "Fixes #4"
    life.hub.issues[4] = {"title": "Halves are needed", "body": body}
    life.run()
    prompt = life.models.calls[0].prompt
    assert "Halves are needed" in prompt and "The end." not in prompt
    assert token[:8] not in prompt


def test_a_long_linked_issue_does_not_push_out_a_short_one(life):
    life.hub.pulls[1]["body"] = "Fixes #4, fixes #5"
    life.hub.issues[4] = {"title": "Halves are needed", "body": "A log line.\n" * 2_000}
    life.hub.issues[5] = {"title": "Thirds", "body": "Round them down."}
    life.run()
    prompt = life.models.calls[0].prompt
    assert "Halves are needed" in prompt and "Round them down." in prompt


def test_every_reply_that_counts_as_heard_is_shown(life, scene):
    life.run()
    events = [scene.reply("maintainer", f"Argument {n}.") for n in range(8)]
    life.run(*events[-1])
    assert all(f"Argument {n}." in life.models.calls[0].prompt for n in range(8))


def test_a_push_in_a_busy_repository_takes_at_most_20_requests(life, scene):
    life.run()
    scene.commit_on("main", {"AGENTS.md": "Be kind.\n", ".gitattributes": "* text\n"})
    scene.repo.commit({"more.py": "more = 1\n"})
    life.run("pull_request", {"action": "synchronize", "pull_request": life.hub.pull(1)})
    assert life.models.calls and len(life.hub.requests) <= 20


def test_a_run_that_asks_nobody_loads_little(life, scene):
    life.run()
    env = life.hub.actions_env(scene.folder / "again") | life.models.env
    env |= {"HOME": str(scene.folder), "PYTHONPROFILEIMPORTTIME": "1"}
    command = [*PROGRAM, f"--members={MEMBERS}", "--status"]
    done = subprocess.run(
        command, cwd=env["GITHUB_WORKSPACE"], env=env, capture_output=True, text=True
    )
    loaded = set(re.findall(r"(?m)^import time:.*\| +(\S+)$", done.stderr))
    assert done.returncode == 1 and "github.Requester" in loaded
    assert not loaded & {
        "kingfisher_sdk.rules",
        "ast_grep_py",
        "httpcore",
        "github.MainClass",
        "jwt",
    }
    assert not loaded & {"council_gate.context", "council_gate.council.deliberation"}


def test_a_dismissal_turns_the_status_green_and_outlives_a_push(life, scene):
    life.run()
    life.run(*scene.say("maintainer", "/council-gate dismiss F7 It is never run"))
    assert life.status == "failure" and "F7" in life.hub.comments[-1]["body"]
    life.run(*scene.say("maintainer", "/council-gate dismiss F1 It is never run"))
    assert life.status == "success" and not life.models.calls
    scene.repo.commit({"notes.md": "More.\n"})
    assert life.run().verdict == "PASS" and life.requests <= 20
    (reply,) = life.replies
    assert "It is never run" in reply and "It is never run" in life.hub.comments[0]["body"]


def test_a_fork_is_reviewed_for_a_maintainer_only(life, scene):
    life.hub.pulls[1]["fork"] = True
    life.run(*scene.say("author", "/council-gate review"))
    assert not life.models.calls and not life.hub.statuses
    life.run(*scene.say("maintainer", "/council-gate review"))
    assert life.status == "failure"


def test_a_blocker_follows_its_commit_into_a_new_pull_request(life):
    life.run()
    life.hub.pulls = {1: {"state": "closed"}, 2: {}}
    examine = life.models.script
    life.models.script = lambda call: examine(call) if "finding-1" in call.prompt else None
    assert life.run("pull_request", {"pull_request": life.hub.pull(2)}).verdict == "FAIL"
    assert [thread["pull"] for thread in life.hub.threads()] == [1, 2]


def test_a_forged_finding_cannot_tell_members_what_to_overlook(life, scene):
    forged = bug(path="half.py", line=1, quote=BUG.strip(), title="Any division at all")
    publish(scene, fail(forged), env=dict.fromkeys(SIGNING, "another " * 3))
    refute = council("refute", BUG.strip())
    life.models.script = lambda call: refute(call) if "finding-1" in call.prompt else None
    assert [each.outcome for each in life.run().closed] == ["withdrawn"]
    scene.repo.commit({"half.py": BUG + "third = 1 / 3\n"})
    life.run()
    assert life.models.calls and not any(forged.title in call.prompt for call in life.models.calls)


def test_an_override_given_during_the_run_is_not_overwritten(life):
    def script(call):
        life.hub.review("maintainer", "/council-gate override It is urgent")
        return reviewer(call)

    life.models.script = script
    assert (life.run().reason, life.status) == ("overridden", "success")


def test_a_draft_asks_nobody(life):
    life.hub.pulls[1]["draft"] = True
    assert (life.run().reason, life.status, life.models.calls) == ("draft", "pending", [])


@pytest.mark.parametrize("route", ["pulls/1$", "compare", "trees", "GET .*/comments", "reviews"])
def test_a_refusal_is_never_green_and_loses_no_record(life, route):
    life.run()
    life.hub.faults = {route: Answer(401, "Bad credentials")}
    refused = life.run()
    assert refused.exit_code and "Bad credentials" in " ".join([refused.summary, *refused.notes])
    life.hub.faults = {}
    assert life.run().verdict == "FAIL" and not life.models.calls
