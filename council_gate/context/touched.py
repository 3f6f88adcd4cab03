"""Which definitions a file's hunks add, alter or remove."""

from collections import defaultdict
from functools import cache

from council_gate.context.broken import name_of
from council_gate.context.hunks import removes_lines, undone
from council_gate.context.languages import language_of
from council_gate.context.source import Source
from council_gate.domain.change import FileChange


def touched(file: FileChange, source: Source | None) -> dict[str, str]:
    """By name, the changed lines of each. `source` is the file as the change leaves it."""
    language = language_of(file.path)
    if not language:
        return {}
    new = source or Source.of(file.path, _known_lines(file))
    old = Source.of(file.path, undone(file, new.lines)[0]) if removes_lines(file) else new
    named = cache(lambda declaration: name_of(declaration, file.path, language).text)
    changed = defaultdict(list)
    for hunk in file.hunks:
        for line in hunk.numbered():
            if line.mark == " " or not line.text.strip():
                continue
            side, number = (new, line.new) if line.mark == "+" else (old, line.old)
            if above := side.declaration_above(side.declared_at(number - 1)):
                changed[named(above)].append(line.mark + line.text)
    return {name: "\n".join(lines) for name, lines in changed.items()}


def _known_lines(file: FileChange) -> list[str]:
    """For a file that cannot be read: what its hunks show, and blank lines between."""
    rows = (line for hunk in file.hunks for line in hunk.numbered())
    known = {line.new: line.text for line in rows if line.mark != "-"}
    return [known.get(n, "") for n in range(1, max(known, default=0) + 1)]
