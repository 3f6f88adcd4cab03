import pytest

from council_gate.context.languages import LANGUAGES, language_of
from council_gate.context.outline import outline
from council_gate.context.parser import Parser
from tests.support.languages import PROJECTS
from tests.support.trees import Scene, text_of

each_project = pytest.mark.parametrize("project", PROJECTS.values(), ids=PROJECTS)


def test_the_parser_knows_every_grammar_and_kind_of_node_in_the_table():
    assert [Parser().extents("x\n", language) for language in LANGUAGES] == [[]] * len(LANGUAGES)
    assert {language.grammar for language in LANGUAGES} == set(PROJECTS)


@each_project
@pytest.mark.parametrize("edit", [{"name": "grand_total"}, {"more": ", tax"}])
def test_a_broken_caller_comes_first(project, edit):
    first = Scene(project.base(), project.edit(**edit)).snippets()[0]
    assert (first.path, first.why) == (project.user, "uses order_total, in show")
    assert "order_total(cart)" in text_of([first])


@each_project
def test_a_change_inside_a_function_brings_all_of_it_and_what_it_calls(project):
    snippets = Scene(project.base(), project.edit(code="round_cents(7)")).snippets()
    rest = text_of(snippets, "rest of order_total")
    assert all(part in rest for part in ("order_total(", "opening()", "closing()"))
    assert "half_even(n)" in text_of(snippets, "defines")
    for unwanted in ("unrelated", "round_cents(7)", "step(5)", "(cart)"):
        assert unwanted not in text_of(snippets)


@pytest.mark.parametrize(
    ("suffix", "text", "names"),
    [
        (
            "py",
            "def a():\n    def inner(): ...\nif X:\n    async def b(): ...\nN: int = 1",
            "a b N",
        ),
        ("py", 'def a():\n    s = """\ndef fake():\n"""\nclass K:\n  def m(self): ...', "a K m"),
        ("js", "export default async function a() {}\nexports.b = (x) => x\nconst C = 1", "a b C"),
        ("js", "if (x) {\n  run(x);\n}\nclass K {\n  async *m(x) {\n  }\n}", "K m"),
        ("ts", "export type T = 1\nexport const f = <A>(\n  a: A,\n) => a\nenum E {}", "T f E"),
        ("go", "type T struct{}\nfunc (t *T) M() {}\nfunc F[A any]() {}\nvar V = 1", "T M F V"),
        ("java", "class K {\n  K() {\n  }\n  public <T> Map<T, T> m(T t) {\n  }\n}", "K K m"),
        ("rs", "pub struct S;\nimpl<T> Tr for S {\n    pub const fn f() {}\n}", "S S f"),
        (
            "c",
            "#define N 1\nstatic int\ngnu(void)\n{\nout:\n  int x(1);\n}\nchar **p();",
            "N gnu p",
        ),
        ("hpp", "class API K : B {\n public:\n  virtual T& m() const;\n};", "K m"),
        ("cs", "sealed record R(int X);\nclass K\n{\n  async Task<int> M<T>(T t) => 1;", "R K M"),
        ("cc", "class K {\n  K(int a)\n      : a_(a) {}\n  CHECK(a);\n};", "K K"),
        ("java", "enum K {\n  A(1);\n  K(\n      int a) {}\n}", "K K"),
        ("cs", "class K\n{\n  K()\n  {\n  }\n  int IBox<T>.Size() => 1;\n}", "K K Size"),
        ("c", "typedef void (*done)(int);\ntypedef int make(void);", "done make"),
        ("h", "class K {\n  typedef Map<int> Rows;\n};", "K Rows"),
        ("rs", "pub(in crate::a) struct S;\npub(in crate::a) fn f() {}", "S f"),
        ("ts", "class K {\n  json: Reply = <\n    T,\n  >(a: T) => a\n}", "K json"),
        ("ts", "class K {\n  async a<\n    T,\n  >() {}\n  b(): Map<\n  > {}\n}", "K a b"),
        ("ts", "class K {\n  a(f: () => T) {\n  }\n  b(p: {\n  }) {}\n}", "K a b"),
        ("java", "@Beta class K {\n  @A(1) public @B T m() {\n  }\n}", "K m"),
        ("cs", "class K\n{\n  void A()\n  {\n  }\n    void B() {}\n}", "K A B"),
        ("rb", "module A::B\n  MAX = 1\n  private def ok?\n  end\nend", "B MAX ok"),
    ],
)
def test_what_is_declared(suffix, text, names):
    assert [found.name for found in outline(text, language_of(f"a.{suffix}"))] == names.split()


@each_project
def test_a_function_too_long_to_parse_is_still_delimited(project):
    def padded(files):
        text = files[project.home]
        line = next(line for line in text.splitlines(True) if "step(1)" in line)
        return files | {project.home: text.replace(line, line.replace("1", "1" * 160) * 55)}

    snippets = Scene(padded(project.base()), padded(project.edit(code="x()"))).snippets(20_000)
    rest = text_of(snippets, "rest of order_total")
    assert ("opening()" in rest, "closing()" in rest, "other" in rest) == (True, True, False)
