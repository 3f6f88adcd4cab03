"""The other end of an import: the definition that it points to, or that there is none."""

import re
from collections.abc import Iterator
from itertools import islice

from council_gate.context.catalog import folder
from council_gate.context.hunks import marked_code, removes_lines, undone
from council_gate.context.imports import EVERYTHING, Import
from council_gate.context.library import Library
from council_gate.context.modules import Module, resolve
from council_gate.context.packing import Extract, remark
from council_gate.context.source import Definition, Source, is_code, is_import
from council_gate.domain.change import FileChange, Snippet

_NO_FILE = "imports {}, which is in no tracked file: missing, or made by the build"
_FILES_FOLLOWED = 40
_IMPORTS_OF_A_FILE = 24
_SIGNATURE_LINES = 8
_FIRST_EDITS = 40


def imported_definitions(source: Source, name: str, via: str, library: Library) -> list[Definition]:
    """What a file's imports make of `name`, or of `via.name` if `via` is a module."""
    for found in source.imports:
        if found.alias == via:
            return _traced(Import(_as_module(found, source), name, name), source, library)
        if found.alias == name and found.name and not via:
            return _traced(found, source, library)
    return []


def _new_imports(file: FileChange, source: Source, changed: set[int]) -> list[Import]:
    """Those that the hunks add, and the names that they newly take from an imported package."""
    if not source.language or not source.language.imports:
        return []
    found = [one for one, lines in source.imports.items() if not changed.isdisjoint(lines)]
    if found and removes_lines(file):
        before = _imports_before(file, source)
        found = [one for one in found if one not in before]
    elif found:
        added = marked_code(file, "+")
        found = [one for one in found if one.alias in added or one.module in added]
    if source.language.imports_packages:
        found += _taken_from_packages(file, source)
    return list(dict.fromkeys(found))


def other_ends(
    file: FileChange, source: Source, changed: list[int], library: Library
) -> Iterator[Extract | Snippet]:
    """For each new import of the project's own code, what it points to."""
    left = _IMPORTS_OF_A_FILE
    for one in _new_imports(file, source, set(changed)):
        if ends := list(_other_end(one, source, library)):
            yield from ends
            left -= 1
        if not left:
            return


def dropped_imports(
    file: FileChange, source: Source, changed: list[int]
) -> Iterator[Extract | Snippet]:
    """For each name that the file no longer imports, a line that uses it, or that none does."""
    if not _may_drop_an_import(file, source, changed):
        return
    if any(one.name == EVERYTHING for one in source.imports):
        return
    bound_before = {one.alias for one in _imports_before(file, source)}
    still_bound = {one.alias for one in source.imports} | source.declared.keys()
    dropped = filter(str.isidentifier, bound_before - still_bound)
    unused = []
    for name in sorted(dropped)[:_IMPORTS_OF_A_FILE]:
        lines = source.lines_with(name)
        not_a_member = rf"(?<!(?<!\.)\.)\b{name}\b"
        uses = [n for n in lines if re.search(not_a_member, source.lines[n])]
        if uses:
            best = [n for n in uses if is_code(source.lines[n])] or uses
            yield Extract(source, f"names {name}, whose import the change drops", best[:2])
        elif not lines and not _may_be_used_unnamed(name, file.path):
            unused.append(name)
    if unused:
        yield remark(source.masked_path, f"no line here still names {', '.join(unused)}")


def _may_drop_an_import(file: FileChange, source: Source, changed: list[int]) -> bool:
    """Far quicker than to read the imports of the file as it was."""
    removed = marked_code(file, "-")
    if not removed:
        return False
    if any(map(is_import, removed.split("\n"))):
        return True
    return any(n in lines for lines in source.imports.values() for n in changed[:_FIRST_EDITS])


def _imports_before(file: FileChange, source: Source) -> dict[Import, range]:
    return Source.of(file.path, undone(file, source.lines)[0]).imports


def _may_be_used_unnamed(name: str, path: str) -> bool:
    """As a trait is by a call of its method, React by any tag, and Go's `chi/v5` as `chi`."""
    if re.fullmatch(r"v\d+", name):
        return True
    return name == "React" or (path.endswith(".rs") and name[0].isupper())


def _taken_from_packages(file: FileChange, source: Source) -> Iterator[Import]:
    packages = {one.alias: one.module for one in source.imports}
    old = set(_qualified(marked_code(file, "-")))
    for via, name in dict.fromkeys(_qualified(marked_code(file, "+"))):
        if via in packages and (via, name) not in old and not _is_a_variable(via, source):
            yield Import(packages[via], name, name)


def _is_a_variable(name: str, source: Source) -> bool:
    """One can hide a package of the same name, which never stands without a dot after it."""
    bare = rf"(?<![\w./]){re.escape(name)}(?![\w./]|:(?!=)| \")"
    return any(re.search(bare, source.lines[n].partition("//")[0]) for n in source.mentions(name))


def _qualified(code: str) -> list[tuple[str, str]]:
    return re.findall(r"(?<![\w.])(\w++)\.([A-Z]\w*+)", code)


def _other_end(one: Import, source: Source, library: Library) -> Iterator[Extract | Snippet]:
    module = resolve(one.module, source.path, library)
    if module.sure and not module.paths:
        if source.shows(one.module):
            yield remark(source.masked_path, _NO_FILE.format(one.module))
        return
    if one.name in ("", EVERYTHING):
        return
    targets = library.read(module.paths)
    if definitions := _traced(one, source, library):
        yield _signature(definitions[0])
    else:
        yield from islice(_listed(one.name, targets), 1)
    if len(targets) == 1:
        yield from _export(one.name, targets[0])
    if _is_missing(one, module, library) and source.shows(one.name):
        place = targets[0].masked_path if len(targets) == 1 else "any file of that package"
        yield remark(source.masked_path, f"imports {one.name}, a word that is not in {place}")


def _is_missing(one: Import, module: Module, library: Library) -> bool:
    targets = library.read(module.paths)
    if not module.sure or len(targets) < len(module.paths) or not _lacks(targets, one):
        return False
    as_a_module = f"{folder(module.paths[0])}/{one.name}".removeprefix("/")
    return library.is_whole and not library.catalog.has_any(as_a_module)


def _lacks(targets: list[Source], one: Import) -> bool:
    """The word is nowhere in these files, and none of them passes on all of another module."""
    if one.name == "default":
        return False
    for target in targets:
        if not target.language or target.lines_with(one.name):
            return False
        if any(found.name == EVERYTHING for found in target.imports):
            return False
        if re.search(target.language.dynamic, target.text):
            return False
    return True


def _traced(start: Import, origin: Source, library: Library) -> list[Definition]:
    """Follows an import through the files that only pass its name on."""
    waiting = [(start, origin)]
    seen: set[tuple[Import, str]] = set()
    while waiting and len(seen) < _FILES_FOLLOWED:
        one, importer = waiting.pop(0)
        if (one, importer.path) in seen:
            continue
        seen.add((one, importer.path))
        for target in _targets(one, importer, library):
            if found := _declared(one.name, target):
                return found
            for onward in target.imports:
                if onward.alias == one.name and onward.name:
                    waiting.insert(0, (onward, target))
                elif onward.name == EVERYTHING:
                    waiting.append((Import(onward.module, one.name, one.name), target))
    return []


def _targets(one: Import, importer: Source, library: Library) -> list[Source]:
    paths = resolve(one.module, importer.path, library).paths
    if not paths:  # A class of Java has a file of its own.
        paths = resolve(_as_module(one, importer), importer.path, library).paths
    sources = library.read(paths)
    if len(sources) > 1:
        return [source for source in sources if one.name.encode() in source.data]
    return sources


def _declared(name: str, source: Source) -> list[Definition]:
    has_members = source.language and source.language.shared_scope
    declared = [one for one in source.declared.get(name, ()) if has_members or not one.owner]
    # In Go a method may be named like a function of its package.
    declared.sort(key=lambda one: source.lines[one.line].startswith("func ("))
    return [Definition(source, one) for one in declared]


def _as_module(one: Import, importer: Source) -> str:
    """The module that an import names, if what it takes is itself a module."""
    separator = importer.language.separator if importer.language else ""
    if not one.name or not separator:
        return one.module
    return f"{one.module.removesuffix(separator)}{separator}{one.name}"


def _signature(definition: Definition) -> Extract:
    lines = definition.header[:_SIGNATURE_LINES]
    return Extract(definition.source, f"defines {definition.title}", lines, (), definition.span)


def _listed(name: str, targets: list[Source]) -> Iterator[Extract]:
    """A line that starts with the name, as in an enumeration or a block of constants."""
    for target in targets:
        if name.encode() not in target.data or name in target.imported:
            continue
        for line in target.lines_with(name):
            if re.match(rf"\s*{re.escape(name)}(?:,?$|[ (:])", target.lines[line]):
                yield Extract(target, f"names {name}", [line])


def _export(name: str, target: Source) -> Iterator[Extract | Snippet]:
    """The line that exports a name, where the language asks for one."""
    if not target.language or not target.language.exports:
        return
    lines = target.lines_with(name)
    exporting: set[int] = set()
    for match in re.finditer(target.language.exports, target.text):
        if name in match[0]:
            first = target.text.count("\n", 0, match.start())
            exporting.update(range(first, first + match[0].count("\n") + 1))
    if found := [line for line in lines if line in exporting]:
        declaring = [one.line for one in target.declared.get(name, ()) if one.line in exporting]
        yield Extract(target, f"exports {name}", (declaring or found)[:1])
        return
    is_plain = not re.search(target.language.dynamic, target.text)
    if is_plain and name in target.declared and target.shows(name):
        yield remark(target.masked_path, f"no export statement names {name}")
