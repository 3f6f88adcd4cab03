import pytest

from council_gate.context.source import Source

STEPS = "    step()\n" * 1000
"""Too long for the parser, so that it cannot make up for a wrong block."""


def shown(suffix, text):
    [definition, *_] = Source.of(f"a.{suffix}", text.split("\n")).definitions("Job")
    return "".join(f"{definition.source.lines[n]}\n" for n in definition.span)


def is_shown_alone(suffix, text):
    return shown(suffix, f"before();\n{text}\nafter(() => {{\n  more();\n}});\n") == text


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("py", 'class Job:\n    text = """\nmargin\n)\n"""\n    last = 1\n'),
        ("go", "func Job() {\n\trun(`\nf() {\n}\n{{\n`)\n" + STEPS + "}\n"),
        ("php", "class Job\n{\n    const A = <<<EOT\nmargin\nEOT;\n    const B = '}';\n}\n"),
        ("rb", "class Job\n  def a\n  end\n\nprivate\n  def b\n  end\nend # Job\n"),
        ("rb", f"def Job\n{STEPS}rescue Busy => error\n  retry\nend\n"),
        ("c", "int Job(void) {\n  a();\n#define STEP \\\n  b()\nSTEP;\n  c();\n}\n"),
    ],
    ids=["string", "raw string", "heredoc", "private", "rescue", "macro"],
)
def test_text_in_the_margin_does_not_end_a_body(suffix, text):
    assert is_shown_alone(suffix, text)


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("ts", "class Job<\n  A,\n> extends Base<A> {\n  run() {\n  }\n}\n"),
        ("ts", "const Job = <\n  A,\n>(\n  a: A,\n) => {\n" + STEPS + "}\n"),
        ("rs", "impl<T> Job<T>\nwhere\n    T: Send,\n{\n    fn run() {}\n}\n"),
        ("py", "class Job(\n    Base,\n):  # noqa\n    tries = 1\n"),
    ],
)
def test_a_long_header_is_followed_by_its_body(suffix, text):
    assert is_shown_alone(suffix, text)


def test_a_type_goes_on_past_its_first_method():
    text = "class API Job {\n public:\n  Job() = default;\n  virtual ~Job();\n  int a();\n};\n"
    assert is_shown_alone("h", text)


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("py", '@route(\n    "/",\n)\n@cache\ndef Job():\n    pass\n'),
        ("java", '@Route(\n    path = "/")\nvoid Job() {\n}\n'),
        ("c", "static struct row *\nJob(void)\n{\n}\n"),
        ("c", "typedef struct {\n  int tries;\n} Job;\n"),
        ("cc", "template <class T>\nBox<T>*\nBox<T>::Job() {\n}\n"),
    ],
)
def test_a_definition_starts_with_what_stands_above_its_name(suffix, text):
    assert is_shown_alone(suffix, text)


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        ("js", "function Job() {\n  return /{/\n}\n"),
        ("go", "func Job() {\n\trun(`\n{\n`)\n}\n"),
        ("js", "function Job() {\n  return '`'\n}\n"),
        ("rb", "class Job < Base; end # Nothing more.\n"),
        ("rb", "def Job(a) = a\n"),
    ],
)
def test_what_only_seems_open_does_not_take_in_what_follows(suffix, text):
    assert is_shown_alone(suffix, text)
