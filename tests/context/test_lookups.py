import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from council_gate.context.gather import Context
from council_gate.context.lookups.answer import NOT_ALL_SEARCHED
from council_gate.context.lookups.file import NO_FILE, NOT_SHOWN
from council_gate.context.lookups.uses import NOT_FOUND
from council_gate.domain.errors import GateError
from council_gate.domain.lookups import Lookup
from council_gate.sources.git import Git
from council_gate.sources.trees import StoredTree, WorkingTree
from tests.support.languages import PROJECTS
from tests.support.repo import Repo
from tests.support.trees import Scene, text_of

LONG = "".join(f"def step_{n}():\n    return {n}\n\n\n" for n in range(900))


def ask(files, kind, name="", path="", budget=4000, **options):
    scene = files if isinstance(files, Scene) else Scene(files, {}, **options)
    [answer] = scene.context.look_up([Lookup(kind=kind, name=name, path=path)], budget)
    return answer


def paths(answer):
    return [snippet.path for snippet in answer.snippets]


def size(answers):
    return sum(len(line) + 1 for one in answers for part in one.snippets for line in part.lines)


def test_nothing_is_listed_read_or_searched_until_it_is_needed():
    context = Context(Scene({}, {"a.py": "a\n"}).files, object(), bool, None)
    assert (context.can_look_up, context.look_up([], 100)) == (True, [])


def test_a_definition_that_is_missing_costs_one_search():
    scene = Scene({"a.py": "needles = 1\n"}, {})
    assert (ask(scene, "definition", "needle").snippets, len(scene.tree.searches)) == ((), 1)


def test_a_bare_patch_has_nothing_to_look_up():
    context = Context([], None, bool, None)
    [answer] = context.look_up([Lookup(kind="uses", name="x")], 100)
    assert (context.can_look_up, answer.note) == (False, NOT_ALL_SEARCHED)


@pytest.mark.parametrize("project", PROJECTS.values(), ids=PROJECTS)
@pytest.mark.parametrize("name", ["order_total", "order_total(cart)", "`Prices.order_total`"])
def test_a_definition_is_shown_whole_in_each_language(project, name):
    answer = ask(project.base(), "definition", name)
    text = text_of(answer.snippets, "defines")
    assert ("opening()" in text, "closing()" in text, "unrelated" in text) == (True, True, False)


@pytest.mark.parametrize(
    ("suffix", "one", "name"),
    [
        ("py", "class {0}:\n    def run(self):\n        return '{0}'\n", "Job.run"),
        ("rb", "class {0}\n  def run\n    '{0}'\n  end\nend\n", "Job#run"),
        ("go", "func (x *{0}) run() string {{\n\treturn '{0}'\n}}\n", "(*Job).run"),
        ("rs", "impl {0} {{\n    fn run() {{\n        '{0}'\n    }}\n}}\n", "Job::run"),
        ("cc", "int {0}::run() {{\n  return '{0}';\n}}\n", "int Job::run()"),
    ],
)
def test_a_method_is_told_from_its_namesakes(suffix, one, name):
    files = {f"{n}.{suffix}": one.format(owner) for n, owner in enumerate(["Aim", "Job", "Zoo"])}
    assert paths(ask(files, "definition", name)) == [f"1.{suffix}"]


def test_imports_are_followed_through_an_index_with_no_search():
    files = {
        "app/main.ts": "import { parse as read } from '../lib'\nread()\n",
        "app/parse.ts": "export function read() {}\n",
        "lib/index.ts": "export * from './other'\nexport * from './rows.js'\n",
        "lib/other.ts": "export const x = 1\n",
        "lib/rows.ts": "export function parse() {}\n",
    }
    scene = Scene(files, {})
    assert paths(ask(scene, "definition", "read", "app/main.ts")) == ["lib/rows.ts"]
    assert scene.tree.searches == []


def test_with_no_path_the_changed_file_that_uses_a_name_says_which_is_meant():
    files = {"a.py": "def parse(): ...\n", "z.py": "def parse(): ...\n"}
    scene = Scene(files, {"main.py": "import z\n\nz.parse()\n"})
    assert paths(ask(scene, "definition", "z.parse")) == ["z.py"]


def test_a_member_that_a_type_lacks_and_a_field():
    files = {"job.py": "class Job(Base):\n    tries: int\n", "aim.py": "def run(): ...\n"}
    lacking = ask(files, "definition", "Job.run")
    assert (paths(lacking), "no such member" in lacking.note) == (["job.py", "aim.py"], True)
    assert "tries: int" in text_of(ask(files, "definition", "Job.tries").snippets, "in Job")


def test_the_uses_that_name_the_owner_come_before_those_of_namesakes():
    files = {f"a{n}.rs": "let a = Truth::Open;\n" * 20 for n in range(40)}
    files["z.rs"] = "".join(f"let z{n} = Door::Open;\n" + "\n" * 20 for n in range(5))
    text = text_of(ask(files, "uses", "Door::Open").snippets)
    assert (text.count("Door::Open"), "Truth::Open" in text) == (5, True)


@pytest.mark.parametrize("path", ["tests/test_job.py", "jobs.md", "table.py"])
def test_lines_that_name_the_owner_do_not_crowd_out_a_caller(path):
    files = {path: 'patch("app.Job.run")\n\n\n\n\n\n' * 200, "worker.py": "job.run().total\n"}
    assert "job.run().total" in text_of(ask(files, "uses", "Job.run").snippets)


def test_an_exact_use_in_a_test_is_kept_among_many_files_with_namesakes():
    files = {f"a{n}.py": "Job\nrun\n" for n in range(40)} | {"tests/test_a.py": "Job.run(1)\n"}
    assert "Job.run(1)" in text_of(ask(files, "uses", "Job.run", budget=9000).snippets)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "class Job:\n  def a(self):\n    b = '''{\n}\n'''\n  def run(self): ...\n"),
        ("a.ts", "class Job {\n  a() {\n    b = `c {\n}\n`\n  }\n  run() {\n  }\n}\n"),
        ("a.js", "class Job {\n  a() {\n    b = `\n${c}\nd\n`\n  }\n  run() {\n  }\n}\n"),
        ("a.py", "class Job:\n  def a(self):\n    b = '''\n(c)\n'''\n  def run(self): ...\n"),
        ("a.py", 'class Job:\n  def a(self):\n    b = """\nSELECT\n"""\n  def run(self): ...\n'),
    ],
)
def test_a_string_that_reaches_the_margin_does_not_end_its_class(path, text):
    [snippet] = ask({path: text}, "definition", "Job.run").snippets
    assert snippet.why == "defines Job.run"


def test_a_method_does_not_take_in_the_annotated_ones_above_it():
    methods = "".join(f"  @Override public int get{n}() {{ return 1; }}\n" for n in range(150))
    [snippet] = ask({"A.java": f"class A {{\n{methods}}}\n"}, "definition", "get140").snippets
    assert snippet.lines == ("  @Override public int get140() { return 1; }",)


def test_a_function_inside_a_decorator_does_not_cost_a_method_its_decorators():
    decorators = "  @Guard(Admin)\n  @Upload({\n    filter: (file) => ok(file),\n  })\n"
    files = {"a.ts": f"class C {{\n{decorators}  upload(file) {{\n    save(file)\n  }}\n}}\n"}
    assert "@Guard(Admin)" in text_of(ask(files, "definition", "upload").snippets)


@pytest.mark.parametrize("attribute", ['[Post, Name("a")]', '[Post][Put, Name(\n    "a")]'])
def test_a_list_of_attributes_is_not_taken_for_a_method(attribute):
    files = {"A.cs": f"class A {{\n  [Authorize]\n  {attribute}\n  void Run() {{\n  }}\n}}\n"}
    assert "[Authorize]" in text_of(ask(files, "definition", "A.Run").snippets)


@pytest.mark.parametrize("below", ["#define A \\\n  1", " int other(void);"])
def test_a_prototype_does_not_take_in_what_follows_a_comment_below_it(below):
    files = {"a.h": f"int run(void);\n\n/* Flags. */\n{below}\n"}
    assert ask(files, "definition", "run").snippets[0].lines == ("int run(void);",)


@pytest.mark.parametrize("comment", ["//  old,", "/*\nold,\n*/", "//  old,\n\n//  older,", "// :("])
@pytest.mark.parametrize(
    ("path", "above", "below"),
    [
        ("a.rs", 'const Roles: &[&str] = &[\n    "a",', '    "admin",\n];'),
        ("a.go", 'var Roles = list(\n\t"a",', ")"),
        ("A.cs", "public class Roles", "{\n    public int Size;\n}"),
    ],
)
def test_a_comment_in_the_margin_does_not_cut_a_definition(path, above, below, comment):
    whole = f"{above}\n{comment}\n{below}"
    [snippet] = ask({path: f"{whole}\n// Next.\nnext()\n"}, "definition", "Roles").snippets
    assert "\n".join(snippet.lines) == whole


@pytest.mark.parametrize(
    "head",
    [
        "module.exports = cls => class Job extends cls",
        "module.exports = class Job",
        "module.exports.Job = class extends Base",
        "export const Job = class",
        "export const Job = (Base) => class extends Base",
    ],
)
def test_a_class_that_is_an_expression_has_members(head):
    [snippet] = ask(
        {"a.js": f"{head} {{\n  run () {{\n  }}\n}}\n"}, "definition", "Job.run"
    ).snippets
    assert snippet.why == "defines Job.run"


@pytest.mark.parametrize(
    ("path", "whole"),
    [
        ("a.ts", 'export type Roles =\n  | "a"\n/* b */ | "admin"'),
        (
            "a.rs",
            'const Roles: &[&str] = &[\n/* 1) */ "a",\n' + "// old\n" * 50 + '#[a]\n    "b",\n];',
        ),
        ("a.h", "#define Roles 1"),
        ("a.c", "struct Roles {\n    int a;\n/*\n    } old;\n*/\n    int b;\n};"),
        ("a.ts", "class Roles {\n  a = b('http://', {\n  });\n/* c */ d = 1;\n}"),
        ("a.rs", 'fn Roles() {\n    a(r"\nb = [\n]\n(see file://c)\n");\n    d()\n}'),
        ("a.js", "const Roles = class {\n  constructor () {\n  }\n}"),
    ],
)
def test_a_definition_is_shown_until_all_that_it_opens_is_closed(path, whole):
    [snippet] = ask(
        {path: f"{whole}\n// Next.\n#define B \\\n  1\n"}, "definition", "Roles"
    ).snippets
    assert "\n".join(snippet.lines) == whole


def test_a_class_is_not_taken_for_another_whose_name_its_file_has():
    files = {
        "controllers/user.js": "export default class UserController {\n  email () {\n  }\n}\n",
        "models/user.js": "export default class User {\n  email = 'x';\n}\n",
    }
    assert "email = 'x'" in text_of(ask(files, "definition", "User.email").snippets)


@pytest.mark.parametrize("after", ["(function () {", "$.each(() => {", ";[1].forEach(() => {"])
def test_a_function_in_a_statement_after_a_class_is_no_member(after):
    text = f"class Job {{\n  a() {{\n  }}\n}}\n{after}\n  function run() {{\n  }}\n}})\n"
    assert "no such member" in ask({"a.js": text}, "definition", "Job.run").note


@pytest.mark.parametrize("first", ['| "on"', "| {\n  a: 1\n}"])
@pytest.mark.parametrize("comment", ["", "\n// Off.", "\n/** Off. */", "\n/**\n * Off.\n */"])
def test_a_union_is_shown_whole_though_its_cases_are_not_indented(first, comment):
    files = {"a.ts": f'export type Mode =\n{first}{comment}\n| "off"\nrun()\n'}
    assert ask(files, "definition", "Mode").snippets[0].lines[-1] == '| "off"'


@pytest.mark.parametrize("steps", [1, 250])
def test_a_c_function_is_not_taken_for_the_struct_among_its_parameters(steps):
    body = "#ifdef A\n" + "  step ();\n" * steps + "#endif\n  closing ();\n"
    files = {"a.c": f"int\nwait_for (struct row *row)\n{{\n{body}}}\nREGISTER\n"}
    assert "closing ()" in text_of(ask(files, "definition", "wait_for", budget=8000).snippets)


def test_a_macro_is_shown_with_its_condition_and_its_comment():
    files = {"a.h": "/* Some systems take less. */\n#ifndef MOST\n#define MOST 8\n#endif\n"}
    assert "take less" in text_of(ask(files, "definition", "MOST").snippets)


def test_a_definition_falls_back_to_uses():
    answer = ask({"a.prisma": "model User {\n  id Int\n}\n"}, "definition", "User")
    assert "id Int" in text_of(answer.snippets)
    assert "No definition" in answer.note


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("max_size", ["a.py", "b.yml"]),
        ("max_size: 3", ["b.yml"]),
        ("x_size_of", ["c.py"]),
        ("Box.max_size", ["a.py", "b.yml"]),
        ("max_size()", ["a.py", "b.yml"]),
        ("[.*]", ["c.py"]),
    ],
)
def test_uses_of_a_name_or_of_any_text(name, found):
    files = {"a.py": "b.max_size(1)\n", "b.yml": "max_size: 3\n", "c.py": "max_size_of[.*]\n"}
    assert paths(ask(files, "uses", name)) == found


def test_each_file_gets_a_use_before_any_gets_many_and_the_cut_is_named():
    files = {"a.py": "hit()\n" * 500, "b.py": "hit()\n", "tests/test_c.py": "hit()\n"}
    answer = ask(files, "uses", "hit", budget=1000)
    assert (paths(answer), answer.note) == (list(files), "Cut: more uses are in a.py.")


def test_a_long_line_is_shown_around_what_was_sought():
    answer = ask({"a.json": "x" * 9000 + " needle " + "y" * 9000}, "uses", "needle")
    [line] = answer.snippets[0].lines
    assert ("x needle y" in line, line.count("[line cut]"), len(line) < 500) == (True, 2, True)


@pytest.mark.parametrize(
    "path",
    ["src/a.py", "./src/a.py", "/src/a.py", "b/src/a.py", "a.py", "src\\A.py", "src/a", "a.py:7"],
)
def test_a_path_as_models_write_it(path):
    answer = ask({"src/a.py": "a = 1\n", "src/data.py": ""}, "file", path=path)
    assert (text_of(answer.snippets), answer.note) == ("a = 1", "")


@pytest.mark.parametrize("start", ["step_898", "def step_898():", "return 898"])
def test_the_end_of_a_large_file_can_be_reached(start):
    first = ask({"a.py": LONG}, "file", path="a.py")
    assert "a.py is cut" in first.note
    assert f"declares step_{(len(first.snippets[0].lines) + 3) // 4}," in first.note
    last = ask({"a.py": LONG}, "file", start, "a.py")
    assert ("return 899" in text_of(last.snippets), last.note) == (True, "")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_the_same_however_it_is_saved(encoding):
    answer = ask({"a.sql": "é\r\nb\r\n".encode(encoding)}, "file", path="a.sql")
    assert answer.snippets[0].lines == ("é", "b")


@pytest.mark.parametrize(
    ("path", "note"),
    [
        ("src", "It is a folder, with a.py, in/."),
        ("a.py", "Several files fit. Ask for one of src/a.py, src/in/a.py."),
        ("lib/a.js", f"{NO_FILE} Named alike: src/a.py, src/in/a.py."),
        ("private/b.py", NOT_SHOWN),
        ("private/none.py", NOT_SHOWN),
        ("src/.env", NOT_SHOWN),
        ("b.py", NO_FILE),
        ("logo.png", "The file exists, but is binary, too large or cannot be read."),
    ],
)
def test_a_miss_says_why(path, note):
    files = dict.fromkeys(["src/a.py", "src/in/a.py", "src/.env", "private/b.py"], "x\n")
    hidden = lambda path: path.startswith("private/")  # noqa: E731
    answer = ask(files | {"logo.png": "\0"}, "file", path=path, hidden=hidden)
    assert (answer.snippets, answer.note) == ((), note)


@pytest.mark.parametrize("kind", ["definition", "uses"])
def test_no_answer_tells_whether_a_guess_at_a_secret_is_right(kind):
    files = {".env": "A=hush1\n", "private.py": "hush2 = 1\n", "a.py": "hush3 = 1\n"}
    options = {"hidden": "private.py".__eq__, "mask": lambda text: text.replace("hush3", "***")}
    guesses = ["hush1", "hush2", "hush3", "hush", "A=h", "wrong"]
    answers = [ask(files, kind, guess, **options) for guess in guesses]
    assert len({(one.snippets, one.note) for one in answers}) == 1
    assert answers[0].note.endswith(NOT_FOUND)


def refuse(*_):
    raise GateError("git failed")


@pytest.mark.parametrize(
    "fault",
    [{"search": refuse, "containing": refuse}, {"is_whole": bool}, {"read": lambda paths: {}}],
)
@pytest.mark.parametrize("kind", ["definition", "uses"])
def test_a_search_that_fell_short_never_says_that_there_is_none(kind, fault):
    scene = Scene({"a.py": "" if "is_whole" in fault else "needle\n"}, {})
    vars(scene.tree).update(fault)
    note = ask(scene, kind, "needle").note
    assert (NOT_ALL_SEARCHED in note, NOT_FOUND in note) == (True, False)


def test_lookups_share_the_budget_and_one_search():
    scene = Scene({"a.py": LONG, "b.py": "small = 1\n"}, {})
    lookups = [Lookup(kind="file", path="a.py"), Lookup(kind="uses", name="small")]
    lookups += [Lookup(kind="definition", name="step_7")]
    answers = scene.context.look_up(lookups, 6000)
    assert [answer.lookup for answer in answers] == lookups
    assert 4500 < size(answers) <= 6000
    assert len(scene.tree.searches) == 1


def test_any_text_gets_an_answer_that_is_the_same_in_any_order_and_tree(tmp_path):
    repo = Repo(tmp_path / "repo")
    repo.commit(PROJECTS["python"].base() | {"long.py": LONG})
    git, rng = Git(repo.path, repo.env), random.Random(1)
    pieces = ["order_total", "step_1", "shop", "long.py", *"./\\\n\0(*$ é\ud7ff", "..", "-e", "::"]
    texts = ["".join(rng.choices(pieces, k=rng.randrange(4))) for _ in range(45)]
    kinds = ["definition", "uses", "file"] * 15
    lookups = [
        Lookup(kind=kind, name=text, path=rng.choice(texts))
        for kind, text in zip(kinds, texts, strict=True)
    ]

    def answers(tree):
        context = Context([], tree, lambda path: False, lambda path, text: text)
        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(lambda one: context.look_up([one], 900), lookups))

    first = answers(WorkingTree(git))
    assert first == answers(StoredTree(git)) == answers(StoredTree(git, "HEAD"))
    assert all(size(one) <= 900 and (one[0].snippets or one[0].note) for one in first)
