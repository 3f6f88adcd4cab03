import shlex
import subprocess

import yaml

from tests.support.companions import PROGRAM
from tests.support.companions import project as project
from tests.support.manual import example
from tests.support.repo import Repo


def test_the_manuals_job_fails_a_faulty_merge_request_in_a_detached_checkout(project):
    runner = Repo(project.home / "runner")
    runner.git("remote", "add", "origin", str(project.repo.path))
    runner.git("fetch", "--quiet", "origin", "topic")
    runner.git("switch", "--quiet", "--detach", "FETCH_HEAD")
    lines = yaml.safe_load(example("team.md", ".gitlab-ci.yml"))["council-gate"]["script"]
    script = "\n".join(lines).replace("council-gate", shlex.join(PROGRAM))
    env = project.env | {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main"}
    done = subprocess.run(["sh", "-ec", script], cwd=runner.path, env=env, capture_output=True)
    assert (done.returncode, b"a.py:2" in done.stdout) == (1, True)
    assert [("+half = 1 / 0" in call.prompt) for call in project.sent()] == [True] * 3
