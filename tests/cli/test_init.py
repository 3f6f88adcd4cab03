import json
import os
import shutil
import subprocess
from types import SimpleNamespace

import pytest
import yaml
from click.testing import CliRunner

from council_gate.app.setup import init
from council_gate.cli.init import command
from council_gate.config.policy_file import read_policy_file
from council_gate.config.settings import RepoConfig
from council_gate.domain.errors import GateError
from tests.support.repo import Repo

WORKFLOW = ".github/workflows/council-gate.yml"
COMMIT = "1" * 40


@pytest.fixture
def repo(tmp_path, monkeypatch):
    repo = Repo(tmp_path / "project")
    repo.write({"inner/file": ""})
    monkeypatch.chdir(repo.path / "inner")
    installed(monkeypatch, None)
    return repo


def installed(monkeypatch, origin):
    package = SimpleNamespace(read_text=lambda name: origin and json.dumps(origin))
    monkeypatch.setattr(init, "distribution", lambda name: package)


def run(*arguments):
    return CliRunner().invoke(command, arguments, catch_exceptions=False).output


def workflow(repo):
    return yaml.safe_load((repo.path / WORKFLOW).read_text())


def test_the_workflow_runs_on_every_event_that_can_change_the_verdict(repo):
    assert "code-owner review" in run("--action", "acme/gate@v1")
    written = workflow(repo)
    events = written[True]  # YAML reads `on` so.
    comments = {"issue_comment", "pull_request_review_comment"}
    assert events.keys() == {"pull_request", "pull_request_review", "merge_group", *comments}
    assert {"edited", "ready_for_review"} <= set(events["pull_request"]["types"])
    # At the top, a skipped comment would take the place of a push that waits.
    assert "concurrency" not in written and "council-gate" not in written["jobs"]
    job = written["jobs"]["run"]
    writes = {name for name, right in job["permissions"].items() if right == "write"}
    assert writes == {"pull-requests", "statuses"}
    (gate,) = job["steps"]
    assert (gate["uses"], gate["with"]) == ("acme/gate@v1", {"status": True})


@pytest.mark.skipif(not shutil.which("jq"), reason="The step needs jq.")
@pytest.mark.parametrize(
    ("curl", "ours"),
    [
        ("""echo '{"body": "<!-- council-gate: -->"}'""", "true"),
        ("""echo '{"body": "Why?"}'""", "false"),
        ("return 22", "true"),
        ("""echo '{"body": "<!-- coun'; return 18""", "true"),
    ],
)
def test_a_reply_is_skipped_only_in_a_thread_known_to_be_anothers(repo, tmp_path, curl, ours):
    run()
    (step,) = workflow(repo)["jobs"]["thread"]["steps"]
    script = f"curl() {{ {curl}; }}\n{step['run']}"
    env = {"PATH": os.environ["PATH"], "GITHUB_OUTPUT": str(tmp_path / "output")}
    subprocess.run(["bash", "-ec", script], env=env, check=True)
    assert (tmp_path / "output").read_text() == f"ours={ours}\n"


def test_the_config_states_the_defaults_but_for_drafts(repo):
    run()
    written = read_policy_file("config", (repo.path / ".council-gate.yml").read_bytes())
    assert written.model_dump() == RepoConfig(drafts=False).model_dump()


def test_nothing_is_overwritten_or_doubled(repo):
    repo.write({WORKFLOW: "mine", ".council-gate.yaml": "mine", init.SKILL: "mine"})
    repo.commit()
    assert (run() + run("--skill")).count("Kept") == 3
    assert repo.git("status", "--short") == ""


def test_nothing_is_written_through_a_link(repo, tmp_path):
    (repo.path / ".council-gate.yml").symlink_to(tmp_path / "elsewhere")
    assert "Kept .council-gate.yml" in run()
    assert not (tmp_path / "elsewhere").exists()


def test_a_file_in_the_way_is_named(repo):
    repo.write({".github": ""})
    with pytest.raises(GateError, match=r"Cannot write \.github/workflows"):
        run()


def test_the_skill_is_copied_alone(repo):
    run("--skill")
    assert (repo.path / init.SKILL).read_text() == (init.TEMPLATES / "SKILL.md").read_text()
    assert not (repo.path / ".github").exists()


@pytest.mark.parametrize("action", ["acme/gate", "gate@v1", "a/b@c\n  run: x", "a/b@${{ x }}"])
def test_a_wrong_location_writes_nothing(repo, action):
    with pytest.raises(GateError, match="OWNER/REPO@REF"):
        run("--action", action)
    assert not (repo.path / ".github").exists()


@pytest.mark.parametrize(
    ("url", "action"),
    [
        ("https://github.com/acme/gate.git", f"acme/gate@{COMMIT}"),
        ("ssh://git@github.com/acme/gate", f"acme/gate@{COMMIT}"),
        ("https://git.example.com/acme/gate", init.PLACEHOLDER),
        ("file:///home/acme/gate", init.PLACEHOLDER),
    ],
)
def test_the_action_is_where_the_package_came_from(repo, monkeypatch, url, action):
    installed(monkeypatch, {"url": url, "vcs_info": {"commit_id": COMMIT}})
    assert ("cannot run yet" in run()) == (action == init.PLACEHOLDER)
    assert workflow(repo)["jobs"]["run"]["steps"][0]["uses"] == action


def test_a_clone_gives_its_last_pushed_commit(monkeypatch, tmp_path):
    source = Repo(tmp_path / "the source")
    installed(monkeypatch, {"url": source.path.as_uri(), "dir_info": {}})
    pushed, _ = source.commit(), source.commit()
    assert init.installed_from(source.env) is None
    source.git("remote", "add", "origin", "git@github.com:acme/gate.git")
    source.git("update-ref", "refs/remotes/origin/HEAD", pushed)
    assert init.installed_from(source.env) == f"acme/gate@{pushed}"
