"""The manual's pages and examples."""

import re

from tests.support.reference import ROOT


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def blocks(text, language):
    return re.findall(f"(?s)```{language}\n(.*?)```", text)


def example(name, file):
    """The YAML block whose first line names this file."""
    (found,) = (each for each in blocks(page(name), "yaml") if each.startswith(f"# {file}\n"))
    return found
