"""The definitions of the names that some code uses."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from heapq import nsmallest

from council_gate.context.catalog import distance, folder, loose
from council_gate.context.exports import imported_definitions
from council_gate.context.hunks import Shown
from council_gate.context.languages import family_of
from council_gate.context.library import Library
from council_gate.context.outline import Declaration
from council_gate.context.packing import Extract
from council_gate.context.source import Definition, Source
from council_gate.context.words import is_compound, module_name
from council_gate.diff.names import identifiers, is_test

_MODULES = 16
_NEIGHBOURS = 24
_DEFINITIONS = 12
_FUNCTION_HEAD = 60
_TYPE_HEAD = 15
_REOPENED = 2
"""A type that more files declare is a namespace, whose head says nothing."""


def prefer(found: list[Definition], test: Callable[[Definition], bool]) -> list[Definition]:
    """Those that pass the test, or all of them if none does."""
    return list(filter(test, found)) or found


class Scope:
    """Where the names in some of a file's code are likely to be defined."""

    def __init__(self, source: Source, code: str, library: Library, prose: bool = False) -> None:
        """A finding is `prose`, which may name what the file does not import."""
        self._in_prose = prose
        self._source, self._library = source, library
        self._imported = source.imported
        self._words = identifiers(code)
        self._receivers: dict[str, set[str]] = {}
        for receiver, name in set(re.findall(r"(?<!\w)(\w*+)(?:\.|::|->)(?=(\w++))", code)):
            self._receivers.setdefault(name, set()).add(loose(receiver))
        self.paths = self._likely_paths()

    def definitions(
        self, names: Iterable[str], shown: Shown, also: Sequence[str] = ()
    ) -> Iterator[Extract]:
        sources = self._library.read([self._source.path, *self.paths, *also])
        left = _DEFINITIONS
        for name in names:
            for found in self._resolve(name, sources):
                if found.declaration.line not in shown.get(found.source.path, ()):
                    yield _head(found)
                    left -= 1
            if left <= 0:
                return

    def _resolve(self, name: str, sources: list[Source]) -> list[Definition]:
        """The best match and perhaps one overload, or nothing if there is no telling."""
        found = []
        if name not in self._receivers:
            found = imported_definitions(self._source, name, "", self._library)
        found = found or [
            Definition(source, declaration)
            for source in sources
            for declaration in source.declared.get(name, ())
            if self._fits(source, declaration)
        ]
        types = {one.source for one in found if one.declaration.kind == "type"}
        if not found or len(types) > _REOPENED:
            return []
        for source, declaration in found:
            if declaration.kind == "type":
                return [
                    Definition(source, declaration),
                    *_constructors(source, declaration.name)[:1],
                ]
        found = prefer(found, lambda one: one.source is self._source)
        found = prefer(found, lambda one: self._is_addressed(*one))
        if len({declaration.owner for _, declaration in found} - {""}) > 1:
            return []
        found = prefer(found, lambda one: not one.is_prototype)
        return [one for one in found if one.source is found[0].source][:2]

    def _fits(self, source: Source, declaration: Declaration) -> bool:
        name, owner, language = declaration.name, declaration.owner, self._source.language
        shared = bool(language and language.shared_scope)
        bare = name not in self._receivers
        if source is self._source:
            return bare or shared or bool(owner)
        if self._is_addressed(source, declaration) or (self._in_prose and is_compound(name)):
            return True
        if owner:
            # Any two signs: a telling name, a call with no receiver, a type that the file names.
            signs = (is_compound(name), bare and shared, owner in self._source.text)
            return sum(signs) >= 2
        return name in self._source.imported or (shared and (bare or is_compound(name)))

    def _is_addressed(self, source: Source, declaration: Declaration) -> bool:
        """The code reaches it through the name of its type or module, as in `rows.parse`."""
        receivers = self._receivers.get(declaration.name, set()) - {""}
        homes = map(loose, (declaration.owner, module_name(source.path)))
        return bool(receivers) and not receivers.isdisjoint(homes)

    def _likely_paths(self) -> list[str]:
        """Files that are named by the imports or by the code, then those of nearby folders."""
        path, library, language = self._source.path, self._library, self._source.language
        if not language:
            return []

        def rank(other: str) -> tuple[int, tuple[int, int, str]]:
            return -len(self._imported.intersection(other.split("/"))), distance(path, other)

        def visible(paths: Iterable[str]) -> Iterator[str]:
            kin = (other for other in paths if family_of(other) == language.family)
            return kin if is_test(path) else (other for other in kin if not is_test(other))

        words = self._imported | self._words if language.shared_scope else self._imported
        modules = [
            p
            for word in words
            for p in nsmallest(2, visible(library.catalog.code_named(word)), rank)
        ]
        folders = [folder(path)] if language.shared_scope else []
        for word in sorted(self._imported & self._words):
            folders += nsmallest(1, library.catalog.folders_named(word), rank)
        inside = map(library.catalog.code_inside, folders)
        neighbours = [other for paths in inside for other in paths[: 4 * _NEIGHBOURS]]
        return nsmallest(_MODULES, set(modules), rank) + list(visible(neighbours))[:_NEIGHBOURS]


def _constructors(source: Source, owner: str) -> list[Definition]:
    name = owner
    if source.language and source.language.constructor:
        name = source.language.constructor
    declared = source.declared.get(name, ())
    return [Definition(source, found) for found in declared if found.owner == owner]


def _head(found: Definition) -> Extract:
    source, span, line = found.source, found.span, found.declaration.line
    # Of a class, only what stands above its first method.
    reach = _FUNCTION_HEAD if found.declaration.kind == "function" else _TYPE_HEAD
    lines = range(span.start, min(span.stop, line + reach, source.piece(line).stop))
    return Extract(source, f"defines {found.title}", lines[: line - span.start + 4], lines, span)
