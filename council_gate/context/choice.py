"""Chooses the unchanged code that members and examiners see beside a change."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from council_gate.context.broken import Symbol, broken_names, name_of
from council_gate.context.definitions import Scope
from council_gate.context.exports import dropped_imports, other_ends
from council_gate.context.hunks import Shown, changed_lines, marked_code, new_code, shown_lines
from council_gate.context.library import Library
from council_gate.context.packing import Extract, Packer, in_turn
from council_gate.context.source import Source
from council_gate.context.surroundings import enclosing, nearby
from council_gate.context.usages import all_shown, callers, callers_in, test_paths, tests
from council_gate.context.words import cited_names, is_common, used_names
from council_gate.diff.names import distinct, is_prose, is_test
from council_gate.domain.change import FileChange, Snippet

_CITED = 12
# No budget has room for a definition from each of more files than this.
_FILES_WITH_DEFINITIONS = 8


class Chooser:
    def __init__(self, files: Sequence[FileChange], library: Library) -> None:
        self._files = {file.path: file for file in files}
        self._library = library

    def for_part(self, files: Sequence[FileChange], budget: int) -> list[Snippet]:
        library = self._library
        shown = shown_lines(files)
        names = [name for file in files for name in self._broken_by(file)]
        present = [
            (file, source)
            for file in sorted(files, key=lambda file: is_test(file.path))
            if file.hunks and not is_prose(file.path) and (source := library.get(file.path))
        ]
        edited = {source: changed_lines(file, comments=False) for file, source in present}
        packer = Packer(budget, shown)
        packer.add(in_turn(callers(name, library, shown) for name in names), 0.5)
        packer.add(all_shown(names, library, shown, packer.used), 0.2)
        packer.add(in_turn(dropped_imports(f, s, edited[s]) for f, s in present), 0.2)
        packer.add(in_turn(other_ends(f, s, edited[s], library) for f, s in present), 0.4)
        packer.add(in_turn(enclosing(s, edited[s], shown[s.path]) for s in edited), 0.65)
        packer.add(self._called(present, shown), 0.8)
        altered = {source: _altered(source, lines) for source, lines in edited.items() if lines}
        older = [source for file, source in present if file.kind != "added" and edited[source]]
        packer.add(in_turn(callers_in(s, altered[s], shown) for s in older), 0.25)
        packer.add(self._tests(altered, shown), 0.6)
        packer.add(in_turn(nearby(s, edited[s], shown[s.path]) for s in edited), 1)
        return packer.snippets()

    def for_finding(self, path: str, line: int | None, text: str, budget: int) -> list[Snippet]:
        library = self._library
        shown = shown_lines([self._files.get(path) or FileChange(path=path)])
        source = library.get(path) or Source.of(path)
        lines = [line - 1] if line else []
        ((cited, names),) = self.search_for([(path, line, text)])
        holders = [other for word in cited for other in library.nearest(word, path)]
        packer = Packer(budget, shown)
        packer.add(enclosing(source, lines, shown[path]), 0.5)
        packer.add(Scope(source, text, library, prose=True).definitions(cited, shown, holders), 0.6)
        packer.add(in_turn(callers(name, library, shown) for name in dict.fromkeys(names)), 1)
        packer.add(nearby(source, lines, shown[path]), 1)
        return packer.snippets()

    def search_for(
        self, findings: Sequence[tuple[str, int | None, str]]
    ) -> list[tuple[list[str], list[Symbol]]]:
        """For each finding, the words that it cites and the names whose callers matter."""
        found = [self._turns_on(*finding) for finding in findings]
        words = {word for cited, _ in found for word in cited}
        words |= {word for _, names in found for name in names for word in name.search_words}
        self._library.search(words)
        return found

    def _turns_on(self, path: str, line: int | None, text: str) -> tuple[list[str], list[Symbol]]:
        cited = cited_names(text)[:_CITED]
        names = [name for name in self._broken.get(path, []) if name.text in text]
        source = self._library.get(path)
        if source and source.language:
            declared = [one for word in cited for one in source.declared.get(word, [])[:1]]
            if line and (around := source.declaration_above(line - 1)):
                declared.append(around)
            names += [name_of(one, path, source.language) for one in declared]
        return cited, names

    def source_of(self, path: str) -> Source | None:
        return self._changed.get(path) or self._library.get(path)

    @cached_property
    def _changed(self) -> dict[str, Source]:
        """Read in one batch. A change of documents alone reads nothing."""
        paths = (path for path in self._files if not is_prose(path))
        return {source.path: source for source in self._library.read(paths)}

    @cached_property
    def _broken(self) -> dict[str, list[Symbol]]:
        """For the whole change, so that one search serves every part."""
        sources = self._changed
        broken = {path: broken_names(file, sources.get(path)) for path, file in self._files.items()}
        names = [name for found in broken.values() for name in found]
        self._library.search({word for name in names for word in name.search_words})
        return broken

    def _broken_by(self, file: FileChange) -> list[Symbol]:
        names = self._broken.get(file.path, [])
        if names and file.hunks != self._files[file.path].hunks:
            own = broken_names(file, self._library.get(file.path))
            return [name for name in names if name in own]
        return names

    def _called(self, files: list[tuple[FileChange, Source]], shown: Shown) -> Iterator[Extract]:
        scopes: list[tuple[Scope, list[str]]] = []
        for file, source in files:
            if len(scopes) == _FILES_WITH_DEFINITIONS or is_test(file.path):
                break
            # What the removed lines called shows what they did, which the new ones may not.
            code = distinct(f"{new_code(file)}\n{marked_code(file, '-')}".strip())
            if source.language and code:
                scopes.append(
                    (Scope(source, code, self._library), used_names(code, source.declared))
                )
        self._library.read(path for scope, _ in scopes for path in scope.paths)
        yield from in_turn(scope.definitions(names, shown) for scope, names in scopes)

    def _tests(self, altered: dict[Source, list[str]], shown: Shown) -> Iterator[Extract]:
        library = self._library
        found = [(source, test_paths(source.path, library)) for source in altered]
        library.read(path for _, paths in found for path in paths)
        tested = ((altered[s], library.read(paths)) for s, paths in found if paths)
        yield from in_turn(tests(names, sources, shown) for names, sources in tested)


def _altered(source: Source, lines: list[int]) -> list[str]:
    """The names by which a caller or a test would reach these lines."""
    found = source.declarations_above(lines)
    names = (one.owner if is_common(one.name) else one.name for one in found)
    return list(filter(None, names))
