"""Members ask for code before they rule."""

import asyncio
import re

import pytest

from council_gate.calls import stragglers
from council_gate.context.gather import Context
from council_gate.council.lookups import ANSWER_CHARS
from council_gate.domain.calls import CallFailed
from council_gate.domain.errors import GateError
from council_gate.domain.events import Event
from council_gate.render.board import Board
from council_gate.render.screen import Screen
from tests.council.test_faults import hangs
from tests.support.council import (
    AFTER,
    BEFORE,
    Panel,
    ends,
    failing,
    member,
    report,
    rulings,
    statuses,
    submission,
)

FAR = "smallest_batch: exactly_one_value"
NO_QUORUM = ("UNCLEAR", "no_quorum")


def change(**more):
    base = {"stats.py": BEFORE, "etc/jobs.txt": f"{FAR}\n"} | more
    return submission(base, {"stats.py": AFTER})


def file(path="etc/jobs.txt"):
    return {"kind": "file", "path": path, "name": ""}


def follow_ups(request):
    return request.prompt.count("<<< your answer so far")


def curious(then, *lookups, stage="ballot", first=None):
    """Asks for code at one stage, and follows the script `then` once it has been answered."""

    def script(request):
        if request.stage != stage or follow_ups(request):
            return then(request)
        return (first or member())(request) | {"lookups": list(lookups or [file()])}

    return script


def test_the_member_is_asked_again_with_the_code_and_its_last_answer_counts():
    finder = curious(member(report()))
    panel = Panel(finder, finder, finder)
    assert panel.review(change()).verdict == "FAIL"
    first, second = panel.models[0].requests
    assert FAR not in first.prompt
    assert FAR in second.prompt.removeprefix(first.prompt)
    assert second.prompt.startswith(first.prompt)
    assert (second.system, second.answer_schema) == (first.system, first.answer_schema)

    reassured = curious(member(), first=member(report()))
    review = Panel(reassured, reassured, reassured).review(change())
    assert (review.verdict, review.findings) == ("PASS", ())


def test_at_most_six_lookups_are_answered_at_most_twice():
    def insatiable(request):
        return {"lookups": [file(f"f{follow_ups(request)}{n}.txt") for n in range(9)]}

    panel = Panel(insatiable, None, None)
    assert panel.review(change()).verdict == "PASS"
    assert [follow_ups(request) for request in panel.models[0].requests] == [0, 1, 2]
    assert len(panel.transcript.case.parts[0].lookups) == 12


@pytest.mark.parametrize(("lookup", "calls"), [(file(), 2), (file("no.txt"), 2), (file(""), 1)])
def test_a_repeated_or_empty_lookup_costs_no_call(lookup, calls):
    panel = Panel(lambda _: {"lookups": [lookup]}, None, None)
    panel.review(change())
    assert len(panel.models[0].requests) == calls


def test_a_bare_patch_offers_no_lookups():
    panel = Panel(curious(member(), first=member(report())), member(), member())
    panel.review(change()._replace(base=None, head=None))
    sent = panel.asked("ballot") + panel.asked("examine")
    assert len(sent) == 5
    assert all("lookup" not in f"{r.system} {r.prompt} {r.answer_schema}" for r in sent)


@pytest.mark.parametrize("fault", [failing(), failing("too_long"), lambda _: "Fine.", hangs])
def test_a_member_with_a_doubt_is_never_the_one_that_is_dropped(fault, monkeypatch):
    monkeypatch.setattr(stragglers, "MIN_GRACE", 0.3)
    review = Panel(curious(fault), None, None).review(change(), on_unclear="pass")
    assert (ends(review), review.exit_code) == (NO_QUORUM, 2)
    assert [each.status for each in review.files] == ["unread"]


def test_a_finding_is_not_set_aside_without_the_examiner_that_had_a_doubt():
    doubter = curious(member(rules=failing()), stage="examine")
    review = Panel(member(report()), doubter, member(), chair=member()).review(change())
    assert (ends(review), statuses(review)) == (NO_QUORUM, ["contested"])


def test_each_call_has_its_own_stragglers_clock(monkeypatch):
    monkeypatch.setattr(stragglers, "MIN_GRACE", 1)

    async def slow(request):
        await asyncio.sleep(0.4)
        return {"lookups": [file(f"f{follow_ups(request)}.txt")]}

    assert Panel(slow, None, None).review(change()).confidence == 1


def test_a_small_window_gets_less_of_the_code():
    def narrow(request):
        if len(request.prompt) > ANSWER_CHARS // 2:
            raise CallFailed("too_long", "too long")

    long = "".join(f"setting_{n} = {n}\n" for n in range(3000))
    panel = Panel(curious(narrow, file("long.txt")), None, None)
    assert panel.review(change(**{"long.txt": long})).confidence == 1
    assert "setting_0 = 0" in panel.models[0].requests[-1].prompt


def test_a_quote_of_looked_up_code_is_grounded_and_examiners_see_that_code_and_the_change():
    finder = curious(member(report(FAR, path="etc/jobs.txt")), file(), file("gone.txt"))
    panel = Panel(finder, member(rules="confirm"), member(rules="confirm"))
    review = panel.review(change())
    (finding,) = review.findings
    assert (review.verdict, finding.path, finding.line) == ("FAIL", "etc/jobs.txt", 1)
    for request in panel.asked("examine"):
        assert "file etc/jobs.txt" in request.prompt
        assert "file gone.txt" in request.prompt
        assert "len(values) - 1" in request.prompt


def test_a_quote_of_code_that_only_another_member_looked_up_is_not_grounded():
    guesser = member(report(FAR, path="etc/jobs.txt", anywhere=True))
    review = Panel(guesser, curious(member()), member()).review(change())
    assert not review.findings[0].grounded


@pytest.mark.parametrize("stage", ["examine", "debate", "chair"])
def test_every_ruling_may_look_up(stage):
    def rules(request):
        return rulings(request, "confirm" if FAR in request.prompt else "unsure")

    judge = curious(member(rules=rules), stage=stage, first=rules)
    panel = Panel(member(report(), rules="confirm"), judge, judge, chair=judge)
    assert panel.review(change(), rounds=1).verdict == "FAIL"
    assert {made.stage for made in panel.transcript.case.parts[0].lookups} == {stage}


def test_the_transcript_says_who_looked_up_what_and_where_it_was_found():
    uses = {"kind": "uses", "name": "smallest_batch", "path": ""}
    panel = Panel(None, curious(member(), uses, file("gone.txt")))
    panel.review(change())
    made = panel.transcript.case.parts[0].lookups
    assert [(each.member, each.kind, each.name, each.found_in) for each in made] == [
        ("b", "file", "", ()),
        ("b", "uses", "smallest_batch", ("etc/jobs.txt",)),
    ]


def test_follow_ups_are_cached_and_count_toward_the_budget(tmp_path):
    panel = Panel(curious(member()), None, None, home=tmp_path)
    assert ends(panel.review(change(), max_cost=0.035, no_cache=True)) == NO_QUORUM
    assert panel.review(change()).usage.calls == 4
    assert panel.review(change()).usage.calls == 0


def test_a_relay_waits_for_the_follow_up():
    review = Panel(curious(failing("waiting", "a.request.md")), None, None).review(change())
    assert (review.reason, review.waiting) == ("waiting", ("a.request.md",))


def test_the_board_says_what_was_looked_up():
    board, about = Board(), {"member": "a", "stage": "ballot"}
    board.on_event(Event(kind="seated", members=("a",), parts=2), 0)
    board.on_event(Event(kind="call", **about), 0)
    board.on_event(Event(kind="answer", **about), 1)
    line = board.on_event(Event(kind="lookup", text="uses of mean\x1b[2J", **about), 1)
    assert line == r"a looked up uses of mean\x1b[2J"
    (row,) = board.rows(Screen(color=False), "-", 1)
    assert "0/2 parts" in row
    assert "looked up uses of mean" in row


def test_examiners_get_the_remarks_that_came_with_the_context():
    before = {"stats.py": BEFORE, "app.py": "x = 1\n"}
    after = {"app.py": "from stats import median_of\n\nx = median_of([1])\n"}
    panel = Panel(member(report("x = median_of([1])", path="app.py")), member(), member())
    panel.review(submission(before, after))
    for request in (panel.asked("ballot")[0], *panel.asked("examine")):
        assert re.search(r"=== .*\(.*median_of.*\)\n", request.prompt)


def test_a_repository_that_cannot_be_read_leaves_the_doubt_open(monkeypatch):
    def refuses(self, lookups, budget):
        raise GateError("git stopped")

    monkeypatch.setattr(Context, "look_up", refuses)
    review = Panel(curious(member()), None, None).review(change())
    assert ends(review) == NO_QUORUM
    assert "git stopped" in review.summary
