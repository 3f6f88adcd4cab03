"""The package as users install it, away from the checkout. Run `make dist` first."""

import json
import os
import sys
from pathlib import Path
from subprocess import check_call, check_output

import pytest

ROOT = Path(__file__).parents[2]
PIP = (sys.executable, "-m", "pip")
# So that the base install grows only on purpose.
MOST_PACKAGES = 33


@pytest.fixture(scope="module")
def pinned(tmp_path_factory):
    """pip's settings for choosing among the pinned packages only, whatever was released since."""
    wheels = tmp_path_factory.mktemp("wheels")
    pins = ("--no-deps", "-r", "requirements/build.txt", "-r", "requirements/runtime.txt")
    check_call([*PIP, "download", "--require-hashes", "--dest", wheels, *pins], cwd=ROOT)
    return {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(wheels)}


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_copy_reviews_and_sets_up(source, pinned, clone, tmp_path):
    (wheel,) = (ROOT / "dist").glob("*.whl")
    venv = tmp_path / "venv"
    check_call([sys.executable, "-m", "venv", "--without-pip", venv])
    pip = (*PIP, "--python", venv)
    package = wheel if source == "wheel" else f"git+{ROOT.as_uri()}"
    check_call([*pip, "install", package], env=os.environ | pinned, cwd=tmp_path)
    assert len(json.loads(check_output([*pip, "list", "--format=json"]))) <= MOST_PACKAGES
    assert list(venv.glob("lib/*/site-packages/council_gate/redaction/compiled/*.vscdb"))

    command = venv / "bin/council-gate"
    review = clone.run(command, "--rubric", "security", "--format", "json")
    assert review.returncode == 1, review.stdout + review.stderr
    assert [finding["path"] for finding in json.loads(review.stdout)["findings"]] == ["half.py"]
    for arguments in (["init"], ["init", "--skill"], ["hook", "install"]):
        assert clone.run(command, *arguments).returncode == 0
    assert "Divides by zero" in clone.push("origin", "topic").stdout


def test_pre_commit_gates_a_push(pinned, clone):
    commit = check_output(["git", "rev-parse", "HEAD"], cwd=ROOT, text=True).strip()
    hooks = {"repo": str(ROOT), "rev": commit, "hooks": [{"id": "council-gate"}]}
    clone.commit({".pre-commit-config.yaml": json.dumps({"repos": [hooks]})})
    clone.env |= pinned
    done = clone.run(sys.executable, "-m", "pre_commit", "install", "--hook-type", "pre-push")
    assert done.returncode == 0, done.stdout

    def refused():
        done = clone.push("origin", "topic")
        assert bool(done.returncode) == ("Divides by zero" in done.stdout), done.stdout
        return done.returncode

    assert refused()  # As a first push.
    clone.publish("main")
    assert refused()  # As a new branch.
    clone.publish("topic")
    clone.commit({"two.py": "two = 2\n"})
    assert not refused()
