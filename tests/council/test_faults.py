"""Members that fail, stall, overflow or cost too much."""

import asyncio
import json
import random
import re
from pathlib import Path

import pytest

from council_gate.app.run import Run
from council_gate.calls import stragglers
from council_gate.calls.caller import Caller
from council_gate.calls.clock import Clock
from council_gate.config.rubrics import load_rubric
from council_gate.context.gather import Context
from council_gate.council.deliberation import Deliberation, deliberate
from council_gate.council.parts import Part, ReviewInput
from council_gate.council.personas import cast
from council_gate.domain.calls import CallFailed, Member
from council_gate.domain.case import Case
from council_gate.domain.decide import decide
from tests.support.council import (
    AFTER,
    Panel,
    Scripted,
    ends,
    failing,
    many,
    member,
    report,
    rulings,
    submission,
)
from tests.support.models import fill


async def hangs(request):
    await asyncio.Event().wait()


def narrow(window, script=lambda _: None):
    def limited(request):
        if request.size > window:
            raise CallFailed("too_long", "too long")
        return script(request)

    return limited


def valid(request, **fields):
    return json.dumps(fill(request.answer_schema, fields))


@pytest.mark.parametrize(
    "reply",
    [
        lambda r: "APPROVED. Looks good to me.",
        lambda r: "",
        lambda r: "[]",
        lambda r: "[" * 100_000,
        lambda r: valid(r)[:-10],
        lambda r: valid(r, verdict="reject") + valid(r),
        lambda r: valid(r, verdict="maybe"),
        lambda r: valid(r, scores={"tests": 11}),
        lambda r: '{"verdict": "approve"}',
    ],
)
def test_a_bad_reply_is_asked_for_once_more_and_then_abstains(reply):
    panel = Panel(reply, reply, None)
    review = panel.review(on_unclear="pass")
    assert (ends(review), review.exit_code) == (("UNCLEAR", "no_quorum"), 2)
    first, second = panel.models[0].requests
    assert "could not be used" in second.prompt.removeprefix(first.prompt)
    assert [file.status for file in review.files] == ["unread"]
    assert "not valid" in review.members[0].summary


@pytest.mark.parametrize(
    "reply",
    [
        lambda r: f"```json\n{valid(r)}\n```\n",
        lambda r: f"Here you are: {valid(r)}",
        lambda r: valid(r, verdict="Approve"),
        lambda r: valid(r, summary="half a pair: \ud83d"),
        lambda r: valid(r) if "could not be used" in r.prompt else "Fine.",
    ],
)
def test_a_usable_reply_counts(reply):
    assert Panel(reply, reply, reply).review().confidence == 1


def test_a_fallback_answers_and_is_recorded():
    panel = Panel(failing("denied", "HTTP 404"), None)
    first, second = panel.council.members
    chained = Member("a", (*first.models, Scripted("spare")))
    panel.council = panel.council._replace(members=(chained, second))
    review = panel.review()
    assert review.verdict == "PASS"
    assert review.members[0].notes == ("spare answered as a fallback",)


def test_a_small_window_reads_every_line_in_pieces():
    panel = Panel(narrow(12_000), None, None)
    files = many(30) | {"wide.py": "x = [" + "".join(f"{n}," for n in range(9000)) + "]\n"}
    assert panel.review(submission({}, files)).confidence == 1
    accepted = [r.prompt for r in panel.models[0].requests if r.size <= 12_000]
    assert len(set(re.findall(r"value_\d+_\d+", "".join(accepted)))) == 30 * 30
    pieces = re.findall(r"very long line\n\+(.*)", "\n".join(accepted))
    assert sum(map(len, pieces)) == len(files["wide.py"]) - 1


def test_a_member_that_misses_one_piece_has_not_read_the_part():
    def flaky(request):
        return failing()(request) if "unit3.py (" in request.prompt else None

    script = narrow(12_000, flaky)
    assert Panel(script, script, None).review(submission({}, many(30))).reason == "no_quorum"


def test_a_window_too_small_for_anything_ends_in_an_abstention():
    review = Panel(narrow(10), None, None).review(submission({}, many(30)))
    assert [m.vote for m in review.members] == ["abstain", "approve", "approve"]
    assert review.usage.calls < 200


def test_an_examiner_with_a_small_window_is_shown_less():
    examiner = narrow(14_000, member(rules="confirm"))
    finder = member(report("value_0_700 = compute(700)", path="pkg0/unit0.py"))
    assert Panel(finder, examiner, examiner).review(submission({}, many(1, 1200))).verdict == "FAIL"


def test_the_clock_bounds_the_run():
    review = Panel(hangs, hangs, None).review(timeout=1)
    assert review.reason == "no_quorum"
    assert "--timeout" in review.summary


def test_a_straggler_is_cut_off_but_not_for_time_spent_in_a_queue(monkeypatch):
    monkeypatch.setattr(stragglers, "MIN_GRACE", 0.05)
    assert Panel(hangs, None, None).review().members[0].vote == "abstain"

    async def steady(request):
        await asyncio.sleep(0.05)

    queue = [Scripted(name, steady, concurrency=1) for name in "abcdefgh"]
    assert Panel(*queue).review().confidence == 1


def test_one_parts_examination_does_not_wait_for_another_parts_ballots():
    examined = asyncio.Event()

    async def script(request):
        if request.stage == "examine":
            examined.set()
            return rulings(request, "confirm")
        if "=== stats.py" not in request.prompt:
            await examined.wait()
        return None

    change = submission(after={"stats.py": AFTER} | many(120))
    review = Panel(member(report()), script, script).review(change, timeout=20)
    assert review.verdict == "FAIL"
    assert {file.status for file in review.files} == {"reviewed"}


def test_an_interrupt_keeps_what_was_answered():
    session = Run({}, Path("/"))

    async def interrupts(request):
        await asyncio.sleep(0.01)
        session.interrupt.set()
        await hangs(request)

    panel = Panel(None, None, interrupts)
    assert ends(asyncio.run(panel.run(session=session))) == ("UNCLEAR", "error")
    assert [bool(call.reply) for call in panel.transcript.calls] == [True, True, False]


def test_a_relay_stage_waits_for_every_seat():
    finder, waits = member(report()), failing("waiting", "c.request.md")
    review = Panel(finder, finder, waits).review()
    assert (review.reason, review.waiting) == ("waiting", ("c.request.md",))
    confirms = member(rules="confirm")
    panel = Panel(finder, confirms, confirms, member(rules=waits), chair=confirms)
    assert panel.review().reason == "waiting"
    assert not panel.chair.requests


def test_the_budget_refuses_before_the_first_call_and_stops_later_ones():
    panel = Panel(member(report()), member(), member())
    assert (panel.review(max_cost=0.02).reason, panel.asked("ballot")) == ("too_large", [])
    review = panel.review(max_cost=0.035)
    assert (review.reason, review.usage.calls) == ("no_quorum", 3)
    unpriced = Panel(Scripted("a", cost=None), None)
    assert "price of a is unknown" in unpriced.review(max_cost=5).summary
    assert unpriced.review().usage.cost is None


def test_no_mix_of_faults_and_votes_gives_a_forbidden_pass():
    """Judged from what the scripted members did, and not from what the engine recorded."""
    rubric, files = load_rubric("default"), submission({}, many(4, 2)).change.files
    verdicts = {"PASS": 0, "FAIL": 0, "UNCLEAR": 0}

    async def trial(seed):
        rng = random.Random(seed)
        seats, count = rng.randint(2, 5), rng.randint(1, 4)
        fault_rate, alarm_rate = rng.choice([0, 0.1, 0.4]), rng.choice([0, 0.1, 0.5])
        read = {file.path: set() for file in files[:count]}
        backers, against = ({path: set() for path in read} for _ in range(2))

        def script(request):
            path = re.findall(r"(?:===|File:) (\S+)", request.prompt)[-1]
            # Seeded by the request, so that the order in which calls arrive does not matter.
            rng = random.Random(f"{seed} {request.seat} {request.stage} {path} {request.size}")
            if rng.random() < fault_rate:
                kind = rng.choice(["unavailable", "denied", "bad_reply", "stopped", "prose"])
                return "Approved!" if kind == "prose" else failing(kind)(request)
            if request.stage != "ballot":
                ruling = rng.choice(["confirm", "refute", "refute", "downgrade", "unsure"])
                if ruling in ("refute", "downgrade"):
                    against[path].add(request.seat)
                return rulings(request, ruling)
            read[path].add(request.seat)
            if rng.random() >= alarm_rate:
                return None
            backers[path].add(request.seat)
            quote = re.search(r"\+(value.*)", request.prompt)[1]
            return {"findings": [report(quote, path=path)], "verdict": "reject"}

        council = Panel(*[script] * seats, chair=rng.choice([None, script])).council
        council = council._replace(members=cast(council.members))
        brief = ReviewInput(files[:count], rubric, Context((), None, bool, str))
        parts = [Part((f,), whole=count == 1, number=n) for n, f in enumerate(brief.files)]
        caller = Caller(Clock(asyncio.get_running_loop().time() + 600), str)
        asked = Deliberation(caller, council, brief, ballots_only=rng.random() < 0.2)
        await deliberate(asked, parts)
        case = Case(
            seats=tuple(each.name for each in council.members),
            parts=tuple(answer.result for answer in asked.answers),
            findings=tuple(finding for answer in asked.answers for finding in answer.findings),
        )
        verdict = decide(case, rubric, 0.6).verdict
        verdicts[verdict] += 1
        if verdict == "FAIL":
            assert any(backers.values()), seed
        for path in read if verdict == "PASS" else ():
            assert len(read[path]) >= max(2, seats // 2 + 1), seed
            # A blocker goes only if at least as many members speak against it as still back it.
            opposed = against[path] - {"chair"}
            assert len(opposed) >= len(backers[path] - opposed), seed

    async def trials():
        for seed in range(2000):
            await trial(seed)

    asyncio.run(trials())
    assert min(verdicts.values()) > 100, verdicts
