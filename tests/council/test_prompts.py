"""What each stage sends. Set UPDATE_SNAPSHOTS=1 to rewrite the golden files, then read the diff."""

import json
from pathlib import Path

import pytest

from council_gate.council.ballot_form import BallotReply
from tests.render.test_formats import assert_kept
from tests.support.council import AFTER, BEFORE, Panel, member, report, submission

GOLDEN = Path(__file__).parent / "golden"
BASE = {
    "stats.py": BEFORE,
    "AGENTS.md": "Statistics never raise on short input.\n",
    ".council-gate.yml": "rubric: house.yml\n",
    "house.yml": "extends: default\nrules: [{id: typed, text: New functions have types.}]\n",
}


def written(request):
    schema = json.dumps(request.answer_schema, indent=1)
    return f"{request.system}\n\n-----\n\n{request.prompt}\n\n-----\n\n{schema}\n"


@pytest.fixture(scope="module")
def requests():
    """The first request of each stage, in a review that goes through them all."""
    stages = {"rank": lambda _: {"ranking": ["A", "B"]}, "summary": lambda _: None}
    finder = member(report(trigger="mean([7])"), rules="confirm", **stages)
    chair = member(rules="confirm", **stages)
    panel = Panel(finder, finder, member(**stages), chair=chair)
    change = submission(BASE, {"stats.py": AFTER}, title="Use the sample mean")
    panel.review(change, depth="full", rounds=1)
    sent = [request for model in (*panel.models, panel.chair) for request in model.requests]
    return {request.stage: request for request in reversed(sent)}


@pytest.mark.parametrize("stage", ["ballot", "examine", "debate", "chair", "rank", "summary"])
def test_golden_prompt(requests, stage):
    assert_kept(GOLDEN / f"{stage}.txt", written(requests[stage]))


def test_golden_follow_up():
    def curious(request):
        return {"lookups": [{"kind": "file", "name": "", "path": "jobs.txt", "why": "Sizes."}]}

    panel = Panel(curious, None)
    panel.review(submission({"stats.py": BEFORE, "jobs.txt": "batch: 1\n"}))
    first, second = panel.models[0].requests
    assert_kept(GOLDEN / "follow-up.txt", second.prompt.removeprefix(first.prompt).lstrip() + "\n")


@pytest.mark.parametrize("risks", ["None.", [{"case": "empty"}], 3, ["It may hang."]])
def test_risks_in_any_shape_leave_a_ballot_valid(risks):
    reply = BallotReply.model_validate({"risks": risks, "findings": [], "verdict": "approve"})
    assert reply.risks == (("It may hang.",) if risks == ["It may hang."] else ())
