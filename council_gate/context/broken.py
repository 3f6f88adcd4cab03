"""The names that a change takes away from other code: renamed, removed or given a new signature."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from council_gate.context.catalog import file_name
from council_gate.context.dropped import dropped_words
from council_gate.context.hunks import changed_lines, marked_code, removes_lines, undone
from council_gate.context.languages import Language, language_of
from council_gate.context.outline import Declaration, declares, header, signature
from council_gate.context.source import Definition, Source, is_comment, searchable
from council_gate.context.words import is_common, module_name
from council_gate.diff.names import identifiers, is_prose, is_test, stem
from council_gate.domain.change import FileChange


class Symbol(NamedTuple):
    text: str
    path: str
    """Where it is, or was, declared."""
    owner: str = ""
    ambiguous: bool = False
    """Only a file that also names its home can be taken to mean it."""
    gone: bool = False
    """Its file no longer declares it, so a use in a file of any kind may now be wrong."""
    declared: bool = True
    """False for a key, a string or the name of a file that is not code."""

    @property
    def homes(self) -> set[str]:
        return {self.owner, module_name(self.path)} - {""}

    @property
    def search_words(self) -> set[str]:
        if "." in self.text:  # The name of a file.
            return {max(re.findall(r"\w+", stem(self.text)), key=len, default=self.text)}
        return self.homes if is_common(self.text) else {self.text}


def name_of(declaration: Declaration, path: str, language: Language) -> Symbol:
    if declaration.name == language.constructor and declaration.owner:
        return Symbol(declaration.owner, path)
    return Symbol(declaration.name, path, declaration.owner, is_common(declaration.name))


def broken_names(file: FileChange, source: Source | None) -> list[Symbol]:
    """`source` is the file as the change leaves it. Names that are gone come first."""
    path = file.old_path or file.path
    if file.kind in ("added", "copied") or is_prose(path):
        return []
    language = language_of(path)
    names = []
    if language:
        names += _lost_declarations(file, source, language)
    if source and not is_test(path) and removes_lines(file):
        known = {name.text for name in names}
        words = [word for word in dropped_words(file, source) if word not in known]
        names += [Symbol(word, path, gone=True, declared=False) for word in words]
    if file.kind in ("deleted", "renamed"):
        if not language:
            names.append(Symbol(file_name(path), path, gone=True, declared=False))
        elif language.package_file != ".*":
            names.append(Symbol(module_name(path), path))
    return [name for name in dict.fromkeys(names) if name.text and not name.text.startswith("__")]


def _lost_declarations(file: FileChange, source: Source | None, language: Language) -> list[Symbol]:
    path = file.old_path or file.path
    if file.kind == "deleted":
        source = Source.of(path)
    if source and not removes_lines(file):
        return [name_of(found, path, language) for found in _widened(file, source)]
    if not source or not _reaches_declarations(file, source, language):
        return []
    before, removed = undone(file, source.lines)
    old = Source.of(path, before)
    names = [name_of(found, path, language) for found in _lost(old, source)]
    names += _lost_fields(old, source, removed, language)
    names = [name._replace(gone=name.text not in source.declared) for name in names]
    return sorted(names, key=lambda name: not name.gone)


def _widened(file: FileChange, source: Source) -> Iterator[Declaration]:
    """Lines that are only added can break a caller in one way: by standing among parameters."""
    for above, line in source.declarations_above(changed_lines(file)).items():
        if line > above.line and line in Definition(source, above).header:
            yield above


def _reaches_declarations(file: FileChange, source: Source, language: Language) -> bool:
    """False for the usual change, which keeps to the bodies of functions."""
    if declares(marked_code(file, "-"), language):
        return True
    for above, line in source.declarations_above(changed_lines(file)).items():
        header_ends = above.line + header(source.text, above).count("\n")
        if above.kind == "type" or line <= header_ends:
            return True
    return False


def _lost(old: Source, new: Source) -> Iterator[Declaration]:
    kept = Counter((d.owner, d.name, signature(new.text, d)) for d in new.declarations)
    for declaration in old.declarations:
        key = declaration.owner, declaration.name, signature(old.text, declaration)
        kept[key] -= 1
        if kept[key] < 0:
            yield declaration


def _lost_fields(old: Source, new: Source, removed: list[int], language: Language) -> list[Symbol]:
    """Fields and variants that were removed from a type, and that its file no longer names."""
    names = []
    for line in removed:
        above = old.declaration_above(line)
        if not above or above.kind != "type" or is_comment(old.lines[line]):
            continue
        if match := re.match(language.field, searchable([old.lines[line]]).strip()):
            names.append(Symbol(match[1], old.path, above.name, ambiguous=True))
    remaining = identifiers(new.text) if names else set()
    return [name for name in names if name.text not in remaining]
