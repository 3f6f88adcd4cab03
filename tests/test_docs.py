"""The manual cannot drift from the code."""

import os
import re
import shlex
from typing import get_args

import click
import pytest
import yaml

from council_gate import __version__
from council_gate.cli.group import COMMANDS
from council_gate.config.load import PREFIX
from council_gate.config.policy_file import read_policy_file
from council_gate.config.rubrics import RubricFile, built_in, parse_rubric
from council_gate.config.settings import Endpoint, Preferences, RuleEntry, Settings
from council_gate.domain.decide import PASSING
from council_gate.domain.events import EventKind
from council_gate.domain.review import Reason
from tests.support.manual import blocks, example, page
from tests.support.reference import ROOT, command, refreshed

MANUAL = [ROOT / "README.md", ROOT / "SECURITY.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*MANUAL, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("benchmarks/*/README.md"))]
each_page = pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))


def first_column(text):
    cells = re.findall(r"(?m)^\| ([^|]*)\|", text)
    return [name for cell in cells for name in re.findall(r"`([\w-]+)`", cell)]


def keys(model):
    return {field.alias for field in model.model_fields.values()}


def anchors(path):
    prose = re.sub(r"(?s)```.*?```", "", path.read_text("utf-8"))
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_the_reference_is_fresh():
    if os.environ.get("UPDATE_SNAPSHOTS"):
        (ROOT / "docs/reference.md").write_text(refreshed(page("reference.md")), "utf-8")
    assert page("reference.md") == refreshed(page("reference.md")), "Set UPDATE_SNAPSHOTS=1."


def test_every_unclear_has_a_next_step():
    unclear = [each for each in get_args(Reason) if each not in ("blocking_finding", *PASSING)]
    assert first_column(page("red.md")) == unclear


def test_every_kind_of_event_and_every_rubric_is_listed():
    assert set(first_column(page("build.md"))) == {"kind", *get_args(EventKind)}
    assert all(f"- `{name}`" in page("team.md") for name in built_in())


def test_the_examples_load_and_show_every_key():
    config = example("team.md", ".council-gate.yml")
    assert read_policy_file("example", config.encode()).rules
    assert {key for rule in yaml.safe_load(config)["rules"] for key in rule} == keys(RuleEntry)
    assert read_policy_file("example", example("team.md", "payments/gate.yml").encode()).ignore

    rubric = example("team.md", "rubric.yml")
    assert "accessibility" in parse_rubric("example", rubric.encode()).criteria
    assert yaml.safe_load(rubric).keys() == keys(RubricFile)

    own = yaml.safe_load(example("models.md", "~/.config/council-gate/config.yml"))
    assert Preferences.model_validate(own).personas
    assert own["endpoints"]["lab"].keys() == keys(Endpoint)


def test_the_changelog_starts_with_this_version():
    assert re.search(r"(?m)^## (.*)", (ROOT / "CHANGELOG.md").read_text("utf-8"))[1] == __version__


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [
        path.name for path in ROOT.glob("docs/*.md") if f"(docs/{path.name})" not in readme
    ] == []


@each_page
def test_every_command_shown_can_be_parsed(path):
    text = path.read_text("utf-8")
    shown = re.findall(r"`council-gate ([\w-][^`\n]*)`", text)
    shown += re.findall(r"(?m)(?:^|\| )council-gate (.*)", "".join(blocks(text, "sh")))
    for line in shown:
        words = shlex.split(re.split(r" [|&>#\\]", f" {line}")[0])
        if words[:1] == ["COMMAND"]:
            continue
        found = command(words.pop(0) if words and words[0] in COMMANDS else "review")
        if isinstance(found, click.Group):
            found = found.commands[words.pop(0)]
        _, left, _ = found.make_parser(click.Context(found)).parse_args(words)
        assert not left, line


@pytest.mark.parametrize("path", MANUAL, ids=lambda path: path.name)
def test_every_variable_shown_is_read(path):
    secrets = {"SIGNING_KEY", "SERVER_TOKEN", "WEBHOOK_SECRET"}
    shown = set(re.findall(rf"{PREFIX}([A-Z_]+)", path.read_text("utf-8")))
    assert shown <= secrets | {name.upper() for name in Settings.model_fields}


@each_page
def test_every_link_leads_somewhere(path):
    links = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]*)#?([^)"]*)', path.read_text("utf-8"))
    for target, anchor in links:
        file = path.parent / target if target else path
        assert file.exists(), target
        assert not anchor or anchor in anchors(file), f"{target}#{anchor}"
