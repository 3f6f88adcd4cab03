"""The cache, the memory of blockers, and the fast path."""

import pytest

from council_gate.council import fast_path
from tests.support.council import (
    AFTER,
    BEFORE,
    BUG,
    Panel,
    ends,
    failing,
    many,
    member,
    report,
    submission,
)

FINDER, CONFIRMS, REFUTES = member(report()), member(rules="confirm"), member(rules="refute")
RESPACED = {"stats.py": AFTER.replace("sum(values) / (", "sum(values)/(") + "\n"}


def test_the_same_change_again_makes_no_call(tmp_path):
    first = Panel(FINDER, CONFIRMS, CONFIRMS, home=tmp_path).review()
    again = Panel(failing(), failing(), failing(), home=tmp_path).review()
    assert (again.verdict, again.usage.calls) == ("FAIL", 0)
    assert again.findings == first.findings


def test_a_failed_call_is_not_cached(tmp_path):
    Panel(lambda _: "prose", failing(), None, home=tmp_path).review()
    review = Panel(None, None, None, home=tmp_path).review()
    assert (review.verdict, review.usage.calls) == ("PASS", 2)


def test_a_rebase_that_only_moves_lines_takes_no_new_ballot(tmp_path):
    def moved(by):
        top = "".join(f"LINE_{n} = {n}\n" for n in range(by)) + "\n\n\n\n"
        return submission({"stats.py": top + BEFORE}, {"stats.py": top + AFTER})

    panel = Panel(member(report(), rules="confirm"), CONFIRMS, CONFIRMS, home=tmp_path)
    lines = [panel.review(moved(by)).findings[0].line for by in (50, 70)]
    assert (lines, len(panel.asked("ballot"))) == ([58, 78], 3)


def test_editing_or_adding_one_file_pays_for_one_part(tmp_path):
    panel, files = Panel(None, None, None, home=tmp_path), many(400)
    assert panel.review(submission({}, files)).parts >= 8
    for push in ({"pkg3/unit31.py": "changed = 1\n"}, {"pkg7/new.py": "added = 1\n"}):
        files |= push
        review = panel.review(submission({}, files))
        assert review.usage.calls == 3
        assert {file.status for file in review.files} == {"reviewed"}


def test_a_whitespace_push_does_not_shake_off_a_blocker(tmp_path):
    Panel(FINDER, CONFIRMS, CONFIRMS, home=tmp_path).review()
    forgetful = Panel(CONFIRMS, CONFIRMS, CONFIRMS, home=tmp_path)
    review = forgetful.review(submission(after=RESPACED))
    assert (review.verdict, review.findings[0].recalled) == ("FAIL", True)
    assert len(forgetful.asked("recheck")) == 3
    assert forgetful.review(submission(after=RESPACED)).usage.calls == 0
    renamed = submission({}, {"maths.py": AFTER})
    assert forgetful.review(renamed, depth="quick").findings[0].path == "maths.py"


def small(number):
    change = submission({}, {"notes.py": f"NUMBER = {number}\n"})
    return change._replace(branch=f"topic-{number}")


def test_one_member_passes_a_small_change_alone(tmp_path, monkeypatch):
    monkeypatch.setattr(fast_path, "AUDITED_SHARE", 0)
    review = Panel(None, None, None, home=tmp_path).review(fast_path=True)
    assert (ends(review), review.fast_path, review.usage.calls) == (("PASS", "approved"), True, 1)


def test_a_finding_a_fault_or_a_sensitive_change_calls_everyone(tmp_path_factory, monkeypatch):
    monkeypatch.setattr(fast_path, "AUDITED_SHARE", 0)
    for first, change in (
        (member(report(severity="nit")), submission()),
        (failing(), submission()),
        (None, submission({}, {"app/login.py": "x = 1\n"})),
        (None, submission({}, {".github/workflows/ci.yml": "on: push\n"})),
        (None, submission({}, many(1, 100))),
    ):
        panel = Panel(first, None, None, home=tmp_path_factory.mktemp("home"))
        review = panel.review(change, fast_path=True)
        assert (review.fast_path, len(review.members)) == (False, 3)


def test_the_fast_path_turns_itself_off_and_on_again(tmp_path, monkeypatch):
    monkeypatch.setattr(fast_path, "AUDITED_SHARE", 1)
    finder = member(report(), rules="confirm")
    assert Panel(CONFIRMS, finder, finder, home=tmp_path).review(fast_path=True).verdict == "FAIL"
    monkeypatch.setattr(fast_path, "AUDITED_SHARE", 0)
    panel = Panel(None, None, None, home=tmp_path)
    reviews = [panel.review(small(n), fast_path=True) for n in range(13)]
    assert "fast path is off" in reviews[0].notes[0]
    assert [review.fast_path for review in reviews] == [False] * 12 + [True]


def test_a_blocker_that_is_confirmed_on_reworded_code_is_remembered_too(tmp_path):
    line = "return sum(values) / (-1 + len(values))"
    reworded = AFTER.replace(BUG, line)
    Panel(FINDER, CONFIRMS, CONFIRMS, home=tmp_path).review()
    again = Panel(member(report(line)), CONFIRMS, CONFIRMS, home=tmp_path)
    again.review(submission(after={"stats.py": reworded}))
    forgetful = Panel(CONFIRMS, CONFIRMS, CONFIRMS, home=tmp_path)
    review = forgetful.review(submission(after={"stats.py": f"{reworded}# More.\n"}))
    assert (review.verdict, [f.recalled for f in review.findings]) == ("FAIL", [True])


@pytest.mark.parametrize(
    "path", ["Pipfile", "composer.json", "CMakeLists.txt", "build.rs", "noxfile.py", "a.config.js"]
)
def test_the_fast_path_is_for_source_and_prose_only(tmp_path, monkeypatch, path):
    monkeypatch.setattr(fast_path, "AUDITED_SHARE", 0)
    panel = Panel(None, None, None, home=tmp_path)
    assert panel.review(submission({}, {path: "x\n"}), fast_path=True).usage.calls == 3
