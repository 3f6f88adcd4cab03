import itertools
import random
import re

import pytest

from council_gate.context.gather import Context
from council_gate.context.languages import language_of
from council_gate.context.packing import FRAME
from council_gate.context.parser import Parser
from council_gate.domain.change import FileChange
from tests.support.languages import PROJECTS
from tests.support.trees import DictTree, Scene, file_change, text_of

PYTHON = PROJECTS["python"]
RENAME = PYTHON.edit(name="grand_total")


def function(name, size, changed=None):
    lines = [f"    {name}_{n} = {'new' if n == changed else 'old'}" for n in range(size)]
    return "\n".join([f"def {name}():", *lines, "", ""])


def users(base, change):
    return {one.path for one in Scene(base, change).snippets() if one.why.startswith("uses")}


def cost(snippets):
    return sum(len(s.path) + len(s.why) + sum(len(line) + 1 for line in s.lines) for s in snippets)


def test_without_a_tree_there_is_nothing():
    files = Scene(PYTHON.base(), RENAME).files
    context = Context(files, None, bool, str)
    assert context.for_part(files, 9999) == context.for_finding(PYTHON.home, 4, "a_b", 9999) == []


def test_a_parameter_added_far_below_the_name_breaks_callers():
    old = "def order_total(\n" + "".join(f"    p{n},\n" for n in range(9)) + "):\n    pass\n"
    base = PYTHON.base() | {PYTHON.home: old}
    assert users(base, {PYTHON.home: old.replace("p8,", "p8,\n    tax,")}) == {PYTHON.user}


def test_a_signature_that_is_only_laid_out_anew_breaks_nothing():
    new = PYTHON.base()[PYTHON.home].replace("(items)", "(\n    items,\n)")
    assert users(PYTHON.base(), {PYTHON.home: new}) == set()


def test_a_deleted_file_brings_its_users():
    assert users(PYTHON.base(), {PYTHON.home: None}) == {PYTHON.user}


def test_a_renamed_file_brings_those_that_import_it():
    moved = FileChange(path="shop/costs.py", kind="renamed", old_path=PYTHON.home)
    tree = DictTree(PYTHON.base() | {PYTHON.home: None})
    snippets = Context([moved], tree, lambda path: False, lambda path, text: text).for_part(
        [moved], 5000
    )
    assert "from shop import prices" in text_of(snippets, "uses prices")


@pytest.mark.parametrize(
    ("old", "new", "use"),
    [
        ("def __init__(self): ...", "def __init__(self, size): ...", "Basket()"),
        ("def get(self): ...", "def get(self, key): ...", "Basket().get()"),
        ("weight: int", "mass: int", "Basket().weight"),
    ],
)
def test_a_member_is_found_through_its_type(old, new, use):
    base = {
        "basket.py": f"class Basket:\n    {old}\n",
        "user.py": f"x = {use}\n",
        "stranger.py": "x = options.get('a').weight\n",
    }
    assert users(base, {"basket.py": f"class Basket:\n    {new}\n"}) == {"user.py"}


def test_namesakes_comments_and_other_languages_are_not_callers():
    others = {
        "own.py": "def order_total(): ...\norder_total()\n",
        "note.py": "# order_total(cart)\nmy_order_totals()\n",
        "page.js": "order_total(cart)\n",
    }
    assert users(PYTHON.base() | others, RENAME) == {PYTHON.user}


def test_a_caller_in_an_untouched_region_of_the_changed_file():
    tail = function("filler", 20) + "def late():\n    return order_total([])\n"
    base = {PYTHON.home: PYTHON.base()[PYTHON.home] + tail}
    snippets = Scene(base, {PYTHON.home: RENAME[PYTHON.home] + tail}).snippets()
    assert "order_total([])" in text_of(snippets, "uses order_total, in late")


def test_a_part_gets_only_the_callers_that_its_own_hunks_break():
    end = function("filler", 20)
    base = PYTHON.base() | {PYTHON.home: PYTHON.base()[PYTHON.home] + end}
    scene = Scene(base, {PYTHON.home: RENAME[PYTHON.home] + function("filler", 20, 15)})
    [file] = scene.files
    parts = [[file.model_copy(update={"hunks": (hunk,)})] for hunk in file.hunks]
    found = ["(cart)" in text_of(scene.context.for_part(part, 5000)) for part in parts]
    assert found == [True, False]


def test_the_imported_definition_is_chosen_and_common_names_are_not_looked_up():
    others = {"shop/aaa.py": "def round_cents(): wrong()\n"}
    base = PYTHON.base() | others
    base[PYTHON.helper] += "def append(x): wrong()\n"
    snippets = Scene(base, PYTHON.edit(code="money.append(round_cents(1))")).snippets()
    assert text_of(snippets, "defines") == "def round_cents(n):\n    return half_even(n)"


def test_a_long_definition_gives_its_head_and_says_so():
    base = PYTHON.base() | {PYTHON.helper: function("round_cents", 500)}
    last = Scene(base, PYTHON.edit(code="round_cents(1)")).snippets()[-1]
    assert (last.why, last.start, len(last.lines)) == ("defines round_cents (in part)", 1, 60)


def test_what_a_removed_line_called_is_shown():
    base = {"a.py": "from b import all_hashes\n" + "\n" * 20 + "x = all_hashes()\n"}
    base["b.py"] = "def all_hashes():\n    return [plain, packed]\n"
    snippets = Scene(base, {"a.py": base["a.py"].replace("all_hashes()", "[plain]")}).snippets()
    assert "packed" in text_of(snippets, "defines all_hashes")


def test_an_edit_inside_a_function_brings_its_callers_in_that_file_with_no_search():
    caller = "\n" * 20 + "def checkout():\n    return add_tax() / 2\n"
    scene = Scene(
        {"a.py": function("add_tax", 2) + caller}, {"a.py": function("add_tax", 2, 1) + caller}
    )
    assert "add_tax() / 2" in text_of(scene.snippets(), "uses add_tax")
    assert scene.tree.searches == []


def test_calls_with_no_brackets_are_followed_both_ways():
    bodies = {"start": "go_on", "go_on": "old", "ready?": "@loaded"}
    text = "".join(f"def {name}\n  {body}\nend" + "\n" * 20 for name, body in bodies.items())
    snippets = Scene({"a.rb": text}, {"a.rb": text.replace("old", "stop unless ready?")}).snippets()
    assert "@loaded" in text_of(snippets, "defines ready")
    assert "def start" in text_of(snippets, "uses go_on")


def test_a_namespace_that_many_files_open_is_not_shown():
    base = {f"lib/{name}.rb": "module Shop\n  LIMIT = 1\nend\n" for name in "bcd"}
    snippets = Scene(base, {"lib/a.rb": "Shop.open\n"}).snippets()
    assert text_of(snippets, "defines") == ""


def test_the_test_beside_the_change():
    test = "def test_other():\n    other()\n\n\ndef test_sum():\n    assert order_total([]) == 0\n"
    base = PYTHON.base() | {"tests/test_prices.py": test}
    snippets = Scene(base, PYTHON.edit(code="pass")).snippets()
    assert text_of(snippets, "tests") == "def test_sum():\n    assert order_total([]) == 0"


def test_other_files_get_the_lines_around():
    old = "".join(f"row {n}\n" for n in range(100))
    snippets = Scene({"a.sql": old}, {"a.sql": old.replace("row 50", "new")}).snippets()
    assert [(one.lines[0], one.lines[-1]) for one in snippets] == [
        ("row 40", "row 46"),
        ("row 54", "row 60"),
    ]


def test_a_short_budget_is_shared_between_hunks():
    names = ["aa", "bb", "cc", "dd"]
    base = {f"{name}.py": function(name, 150) for name in names}
    snippets = Scene(base, {f"{name}.py": function(name, 150, 70) for name in names}).snippets(4000)
    shares = [sum(len(s.lines) for s in snippets if s.path == path) for path in base]
    assert min(shares) >= max(shares) - 2 > 30
    assert all(f"def {name}():" in text_of(snippets) for name in names)


def test_context_is_the_same_when_lines_move_or_another_file_changes():
    def seen(base, change):
        scene = Scene(base, change)
        return [(s.path, s.why, s.lines) for s in scene.context.for_part(scene.files[:1], 5000)]

    base = PYTHON.base() | {"z.py": "def far_away(): ...\n", "y.py": "far_away()\n"}
    moved = base | {PYTHON.user: "\n\n\n" + base[PYTHON.user]}
    assert seen(base, RENAME) == seen(dict(reversed(moved.items())), RENAME | {"z.py": ""}) != []


def test_one_search_serves_every_part_and_no_file_is_read_twice():
    base = {f"m{n}.py": f"def old_{n}(): ...\n" for n in range(9)} | {"u.py": "old_3()\n"}
    scene = Scene(base, {f"m{n}.py": f"def new_{n}(): ...\n" for n in range(9)})
    found = [text_of(scene.context.for_part([file], 5000)) for file in scene.files]
    assert found == ["", "", "", "old_3()", "", "", "", "", ""]
    read = [path for batch in scene.tree.reads for path in batch]
    assert (len(scene.tree.searches), len(scene.tree.reads), len(read)) == (1, 2, len(set(read)))


def test_a_finding_gets_its_function_the_definitions_it_names_and_the_callers():
    base = PYTHON.base() | {"far/tax.py": "def vat_rate():\n    return None\n"}
    context = Scene(base, PYTHON.edit(code="pass")).context
    snippets = context.for_finding(PYTHON.home, 11, "Crashes, since `vat_rate` gives None.", 5000)
    assert "opening()" in text_of(snippets, "rest of order_total")
    assert "return None" in text_of(snippets, "defines vat_rate")
    assert "order_total(cart)" in text_of(snippets, "uses order_total")


@pytest.mark.parametrize(("path", "line"), [("no/such.py", 3), (PYTHON.home, None), ("", 10**9)])
def test_a_finding_that_is_placed_nowhere(path, line):
    assert Scene(PYTHON.base(), RENAME).context.for_finding(path, line, "Bad.", 5000) == []


def test_hidden_files_are_never_read():
    scene = Scene(PYTHON.base(), RENAME, hidden=lambda path: path == PYTHON.user)
    snippets = scene.snippets() + scene.context.for_finding(PYTHON.user, 5, "order_total", 5000)
    assert "cart" not in text_of(snippets)
    assert not any(PYTHON.user in batch for batch in scene.tree.reads)


@pytest.mark.parametrize("path", [".env", "a/.env.local", "tls/site.key", "secrets.yml", "id_rsa"])
def test_files_named_for_secrets_are_never_read(path):
    old = "".join(f"K{n}=v\n" for n in range(30))
    scene = Scene({path: old}, {path: old + "MORE=1\n"})
    assert (scene.snippets(), scene.tree.reads) == ([], [])


def test_the_middle_of_a_long_secret_is_masked():
    def mask(text):
        return re.sub(r"(?s)OPEN.*CLOSE", lambda match: re.sub(".+", "***", match[0]), text)

    old = "OPEN\n" + "hush\n" * 40 + "CLOSE\n" + "a\nb\nc\nd\n"
    snippets = Scene({"a.sh": old}, {"a.sh": old + "e\n"}, mask=mask).snippets()
    assert "***" in text_of(snippets)
    assert "hush" not in text_of(snippets)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: f"{text}# caf\xe9 \x0c \x85".encode("latin-1"),
        lambda text: f"{text}\n# {'order_total(' * 100_000}".encode(),
        lambda text: f"{text}\ndef ((((:".encode(),
    ],
)
def test_a_caller_is_the_same_however_its_file_is_saved(saved):
    base = PYTHON.base()
    clean = Scene(base, RENAME).snippets()
    assert Scene(base | {PYTHON.user: saved(base[PYTHON.user])}, RENAME).snippets() == clean


@pytest.mark.parametrize("project", PROJECTS.values(), ids=PROJECTS)
def test_scrambled_code_gives_true_lines_once_each_within_the_budget(project):
    rng = random.Random(1)
    pool = [*"".join(project.base().values()).splitlines(), "(((", "é = '`'", '"""', "a " * 150]
    for _ in range(25):
        base = {path: "\n".join(rng.choices(pool, k=60)) for path in project.files}
        lines = base[project.home].splitlines()
        new = "\n".join(rng.choice(pool) if rng.random() < 0.06 else line for line in lines)
        budget = rng.choice([0, 100, 700, 3000])
        snippets = Scene(base, {project.home: new}).snippets(budget)
        assert cost(snippets) + len(snippets) * (FRAME - 30) <= budget
        places = [(s.path, s.start + n) for s in snippets for n in range(len(s.lines))]
        hunks = file_change(project.home, base[project.home], new).hunks
        shown = {(project.home, x.new) for h in hunks for x in h.numbered() if x.mark != "-"}
        assert len(set(places) - shown) == len(places)
        for one in snippets:
            true = (base | {project.home: new})[one.path].splitlines()
            assert list(one.lines) == true[one.start - 1 :][: len(one.lines)]


def test_names_and_paths_are_masked_too():
    base = PYTHON.base() | {"hushhush.py": "def hushhush():\n    order_total(1)\n"}
    snippets = Scene(base, RENAME, mask=lambda text: text.replace("hushhush", "***")).snippets()
    assert "order_total(1)" in text_of(snippets)
    assert "hush" not in repr(snippets)


def test_after_a_slow_parse_indentation_stands_in_for_the_parser(monkeypatch):
    monkeypatch.setattr("time.thread_time", itertools.count().__next__)
    parser, language = Parser(), language_of("a.py")
    assert [parser.extents("def f(): ...", language) for _ in "12"] == [[range(1)], []]
    snippets = Scene(PYTHON.base(), PYTHON.edit(code="round_cents(1)")).snippets()
    assert text_of(snippets, "defines") == "def round_cents(n):\n    return half_even(n)"
