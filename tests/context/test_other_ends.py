import pytest

from council_gate.context.gather import Context
from council_gate.context.usages import NO_OTHER_USE, USES_SHOWN
from tests.support.trees import Scene, file_change, text_of

GO = {"go.mod": "module x.org/shop\n"}
# The importing file, its text, the file that it imports from, and that file's text.
IMPORTS = {
    "python": ("p/a.py", "from .b import (\n    NAME,\n)\n", "p/b.py", "def fetch_all(x): ...\n"),
    "absolute": ("t.py", "from p import NAME\n", "src/p/__init__.py", "def fetch_all(x): ...\n"),
    "script": (
        "a.ts",
        "import { NAME } from './b.js'\n",
        "b.ts",
        "export function fetch_all(x) {}",
    ),
    "rust": ("src/a.rs", "use crate::{b::{NAME}};\n", "src/b/mod.rs", "pub fn fetch_all(x: u8) {}"),
    "go": (
        "a.go",
        'import "x.org/shop/b"\nvar v = b.Get_NAME\n',
        "b/c.go",
        "func Get_fetch_all(x)",
    ),
}
each_import = pytest.mark.parametrize("case", IMPORTS.values(), ids=IMPORTS)


def remarks(base, change, **options):
    return [one.why for one in Scene(base, change, **options).snippets() if not one.lines]


@each_import
def test_an_import_brings_what_it_points_to(case):
    path, text, target, defining = case
    scene = Scene(GO | {target: defining}, {path: text.replace("NAME", "fetch_all")})
    assert [(one.path, one.lines) for one in scene.snippets()] == [(target, (defining.strip(),))]
    assert scene.tree.searches == []


@each_import
def test_an_import_of_a_name_that_is_not_there_says_so(case):
    path, text, target, defining = case
    base, change = GO | {target: defining}, {path: text.replace("NAME", "fetch_one")}
    [said] = remarks(base, change)
    assert said.endswith(f"fetch_one, a word that is not in {target}")
    assert remarks(base, change, hidden=target.__eq__) == []


@pytest.mark.parametrize(
    ("defining", "said"),
    [
        ("function load() {}\n", ["no export statement names load"]),
        ("function load() {}\nexport {\n  load,\n}\n", []),
        ("function load() {}\nmodule.exports = { load }\n", []),
        ("export * from 'dependency'\n", []),
    ],
)
def test_a_name_that_is_not_exported(defining, said):
    assert remarks({"b.js": defining}, {"a.js": "import { load } from './b'\n"}) == said


def test_an_import_of_a_file_that_is_not_there():
    [said] = remarks({}, {"a.ts": "import x from './gone'\n"})
    assert said.startswith("imports ./gone, which is in no tracked file")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("p/a.py", "from json import dumps\n"),
        ("p/A.java", "import p.shop.*;\nimport java.util.*;\n"),
        ("p/a.py", "from . import json\n"),
        ("p/a.py", "from .fast import run\n"),
        ("p/a.py", 'SAMPLE = """\nfrom .gone import x\n"""\n'),
        ("a.ts", "import { a } from 'react'\nimport logo from './logo.svg?url'\n"),
        ("a.go", 'import "x.org/shop/log"\nfunc f(log L) {\n\tlog.Warn()\n}\n'),
    ],
)
def test_a_sound_import_draws_no_remark(path, text):
    empty = ["p/__init__.py", "p/json.py", "p/fast.pyx", "logo.svg", "log/log.go"]
    assert remarks(GO | dict.fromkeys(empty, "\n"), {path: text}) == []


def test_an_import_that_was_there_before_is_not_shown_again():
    base = {"a.py": "from b import one\n", "b.py": "def one(): ...\ndef two(): ...\n"}
    assert text_of(Scene(base, {"a.py": "from b import one, two\n"}).snippets()) == "def two(): ..."


@pytest.mark.parametrize(
    ("path", "old", "other", "left"),
    [
        ("a.py", "class User:\n    full_name: str\n", "db.sql", "  full_name TEXT,"),
        ("a.py", "def full_name(): ...\n", "page.html", "{{ full_name }}"),
        ("a.py", "def full_name(): ...\n", "tests/test_a.py", 'patch("a.full_name")'),
        ("a.ts", "show(user.full_name)\n", "schema.prisma", "  full_name String"),
        ("a.go", 'x := os.Getenv("full_name")\n', "deploy.yml", "full_name: 1"),
        ("en.json", '{\n  "full_name": "Name"\n}\n', "form.tsx", "t('full_name')"),
    ],
)
def test_what_a_rename_missed_is_shown_or_said_to_be_nothing(path, old, other, left):
    change = {path: old.replace("full_name", "display_name")}
    base = {path: old, "CHANGELOG.md": "Added full_name.\n"}
    missed = Scene(base | {other: left}, change).snippets()
    assert [(one.path, one.lines) for one in missed] == [(other, (left,)), (path, ())]
    assert missed[1].why == USES_SHOWN.format("full_name")
    assert remarks(base, change) == [NO_OTHER_USE.format("full_name")]


def test_other_ends_are_the_same_after_a_rebase_or_an_edit_to_another_part():
    def seen(base, change):
        scene = Scene(base, change)
        return [(s.path, s.why, s.lines) for s in scene.context.for_part(scene.files[:1], 5000)]

    base = {"a.py": "def old_name(): ...\n", "b.py": "def load(): ...\n", "c.yml": "old_name: 1\n"}
    base |= {"z.py": "def far_away(): ...\n"}
    change = {"a.py": "from b import load\n"}
    moved = base | {"b.py": "import os\n\n\n" + base["b.py"]}
    assert len(seen(base, change)) == 3
    assert seen(base, change) == seen(moved, change | {"z.py": "from b import gone\n"})


def test_a_deleted_template_brings_the_code_that_names_it():
    base = {"views/cart.html": "<p>\n", "a.py": "render('cart.html')\n", "b.py": "cart = 1\n"}
    assert text_of(Scene(base, {"views/cart.html": None}).snippets()) == "render('cart.html')"


@pytest.mark.parametrize("more", [{"b.py": "old_name()\n" * 99}, {"b.py": "\0 old_name"}, {}])
def test_no_further_use_is_said_only_when_it_is_known(more):
    scene = Scene({"a.py": "def old_name(): ...\n"} | more, {"a.py": ""})
    scene.tree.is_whole = lambda: bool(more)
    assert all(one.lines for one in scene.snippets())


def test_a_renamed_local_variable_and_a_call_that_is_dropped_need_no_search():
    old = "def f():\n    row_count = log_it(1)\n"
    scene = Scene({"a.py": old}, {"a.py": "def f():\n    total = 1\n"})
    assert (scene.snippets(), scene.tree.searches) == ([], [])


def test_documents_and_comments_get_no_context():
    body = "def f():\n" + "".join(f"    x{n} = 1  # a\n    # note {n}\n" for n in range(30))
    base = {"a.md": body, "a.py": body}
    assert Scene(base, dict.fromkeys(base, body.replace("note 15", "new"))).snippets() == []


def test_a_change_of_documents_alone_reads_nothing():
    scene = Scene({"a.md": "old_name\n"}, {"a.md": "new_name\n"})
    assert (scene.snippets(), scene.tree.reads, scene.tree.searches) == ([], [], [])


def test_settings_get_the_keys_that_a_change_stands_under():
    old = "db:\n  pool:\n" + "".join(f"    k{n}: 1\n" for n in range(30))
    snippets = Scene({"a.yml": old}, {"a.yml": old.replace("k20: 1", "k20: 2")}).snippets()
    assert text_of(snippets) == "db:\n  pool:"


def test_the_definitions_that_a_file_touches():
    old = "import a\n\ndef gone():\n    one()\n\ndef same(): ...\n\ndef kept():\n    two()\n"
    new = "import b\n\ndef same(): ...\n\n@cache\ndef kept():\n    three()\n"
    expected = {"gone": "-def gone():\n-    one()", "kept": "+@cache\n-    two()\n+    three()"}
    scene = Scene({"a.py": old}, {"a.py": new})
    assert scene.context.touched(scene.files[0]) == expected
    assert Context([], None, bool, None).touched(file_change("a.py", old, new)) == expected


@pytest.mark.parametrize(
    ("path", "kept", "dropped"),
    [
        ("a.py", "import json\n", "from disk import load\n"),
        ("a.ts", "import json from 'json'\n", "import {\n  load,\n} from 'disk'\n"),
        ("a.rs", "use json;\n", "use disk::load;\n"),
    ],
)
def test_a_dropped_import_brings_its_last_use_or_says_that_there_is_none(path, kept, dropped):
    def after_dropping(last_line):
        rest = "\n" * 30 + last_line
        return Scene({path: kept + dropped + rest}, {path: kept + rest}).snippets()

    for use in ("x = load(1)", "x = [...load]", "x = 0..load()", "#[load]"):
        assert (use,) in [one.lines for one in after_dropping(f"{use}\n")]
    assert not [one for one in after_dropping("x = y\n  .load()?.load()\n") if "names" in one.why]
    assert "no line here still names load" in [one.why for one in after_dropping("x = 1\n")]


@pytest.mark.parametrize(
    ("path", "old", "new", "rest"),
    [
        ("A.java", "import java.util.List;", "import java.util.*;", "List<A> all;"),
        ("a.rs", "use std::io::Write;", "", "out.write_all(data);"),
        ("a.jsx", "import React from 'react'", "", "x = <div />"),
        ("a.go", 'import "x.org/chi/v5"', "", "var r = chi.New()"),
        ("a.py", "from disk import load", "", "def load(): ..."),
    ],
)
def test_nothing_is_said_of_a_dropped_import_whose_use_cannot_be_told(path, old, new, rest):
    rest = "\n" * 30 + rest
    snippets = Scene({path: old + rest}, {path: new + rest}).snippets()
    assert not [one for one in snippets if "names" in one.why]
