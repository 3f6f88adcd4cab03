"""Code that uses a name: its callers, and its tests."""

import re
from collections.abc import Iterable, Iterator, Sequence
from heapq import nsmallest
from itertools import filterfalse, islice
from typing import Literal

from council_gate.context.broken import Symbol
from council_gate.context.catalog import distance, folder
from council_gate.context.hunks import Shown
from council_gate.context.languages import family_of
from council_gate.context.library import Library
from council_gate.context.packing import Extract, remark
from council_gate.context.source import Source, is_code, is_import
from council_gate.context.surroundings import outward
from council_gate.context.words import is_common, is_compound
from council_gate.diff.names import is_prose, is_test, stem, subject
from council_gate.domain.change import Snippet

NO_OTHER_USE = "outside the diff, no code that may be shown names {}"
USES_SHOWN = "the context shows each line that still names {}"
_FILES_CONSIDERED = 60
_CALLERS = 8
_CALLERS_IN_A_FILE = 3
_EDITED_IN_A_FILE = 6
_LEFTOVERS = 4
_FILES_THAT_AGREE = 12
"""A key or a string that more files hold is a word of the trade, and not this file's own."""
_NAMES_IN_A_REMARK = 12
_TESTS = 2
_TEST_STEMS = ("test{}", "{}test", "{}tests", "{}spec", "{}.test", "{}.spec", "{}unittest")


def callers(name: Symbol, library: Library, shown: Shown) -> Iterator[Extract]:
    """The uses that the diff does not show: in code that can call it, and then anywhere."""
    in_code = _callers_in_code(name, library, shown) if name.declared else iter(())
    yield from islice(in_code, 2)
    if name.gone:
        yield from islice(_leftovers(name, library, shown), _LEFTOVERS)
    yield from in_code


def callers_in(source: Source, names: Iterable[str], shown: Shown) -> Iterator[Extract]:
    """Where a file calls its own edited functions, which takes no search to find."""
    if is_test(source.path):
        return
    for name in islice(names, _EDITED_IN_A_FILE):
        for line in _uses(name, source, shown)[:2]:
            if is_compound(name) or f"{name}(" in source.lines[line]:
                yield _around(source, line, f"uses {name}", reach=10)


def all_shown(
    names: Sequence[Symbol], library: Library, in_diff: Shown, seen: Shown
) -> Iterator[Snippet]:
    """Says, file by file, which names stand nowhere but in the diff or in the lines `seen`."""
    said: dict[tuple[str, str], dict[str, None]] = {}
    for name in names:
        if is_test(name.path) or (uses := _every_use(name, library)) is None:
            continue
        if all(line in in_diff.get(path, ()) for path, line in uses):
            said.setdefault((name.path, NO_OTHER_USE), {})[name.text] = None
        elif all(line in seen.get(path, ()) for path, line in uses):
            said.setdefault((name.path, USES_SHOWN), {})[name.text] = None
    for (path, form), texts in said.items():
        listed = ", ".join(islice(texts, _NAMES_IN_A_REMARK))
        yield remark(library.masked_path(path), form.format(listed))


def _every_use(name: Symbol, library: Library) -> list[tuple[str, int]] | None:
    """The lines that hold a name outside comments and documents, or None if that is not known."""
    if is_common(name.text):  # It was not searched for.
        return None
    (word,) = name.search_words
    paths = list(
        islice(filterfalse(is_prose, library.holding(word, name.path)), _FILES_THAT_AGREE + 1)
    )
    if len(paths) > _FILES_THAT_AGREE or not library.searched_all(word):
        return None
    sources = library.read(paths)
    if len(sources) < len(paths):
        return None
    uses = []
    for source in sources:
        lines = source.lines_with(name.text)
        if lines and source.path == name.path and not source.shows(name.text):
            return None
        uses += [(source.path, n) for n in lines if is_code(source.lines[n])]
    return uses


def _callers_in_code(name: Symbol, library: Library, shown: Shown) -> Iterator[Extract]:
    """One use from each file before a second from any."""
    paths = {name.path} | _holders(name, library)
    family = family_of(name.path)
    kin = (path for path in paths if family_of(path) == family)
    near = nsmallest(_FILES_CONSIDERED, kin, lambda p: (is_test(p), distance(name.path, p)))
    for source, line in islice(_likeliest(name, library.read(near), shown), _CALLERS):
        yield _around(source, line, f"uses {name.text}", reach=6)


def _leftovers(name: Symbol, library: Library, shown: Shown) -> Iterator[Extract]:
    """Where a name that is gone still stands: a schema, a template, settings or a string."""
    paths = list(filterfalse(is_prose, _holders(name, library)))
    if not name.declared and "." not in name.text and len(paths) > _FILES_THAT_AGREE:
        return

    def rank(path: str) -> tuple[object, ...]:
        return family_of(path) == family_of(name.path), is_test(path), distance(name.path, path)

    is_telling = not name.declared or is_compound(name.text)
    for source in library.read(nsmallest(_FILES_CONSIDERED, paths, rank)):
        is_kin = name.declared and family_of(source.path) == family_of(name.path)
        if not is_telling and (is_kin or not _names_the_owner(source, name)):
            continue
        lines = set(source.lines_with(name.text)) - shown.get(source.path, set())
        if is_kin:  # Its callers are shown apart, and a file may have a namesake.
            lines.difference_update(source.mentions(name.text))
            if name.text in source.declared:
                continue
        for line in sorted(n for n in lines if is_code(source.lines[n]))[:1]:
            order = outward(line, range(len(source.lines)), 2)
            yield Extract(source, f"still names {name.text}", order[:3], order)


def _holders(name: Symbol, library: Library) -> set[str]:
    return {path for word in name.search_words for path in library.holding(word, name.path)}


def _names_the_owner(source: Source, name: Symbol) -> bool:
    return bool(name.owner) and name.owner.lower() in source.text.lower()


def _likeliest(name: Symbol, sources: list[Source], shown: Shown) -> Iterator[tuple[Source, int]]:
    later = []
    for order, source in enumerate(sources):
        lines = _uses(name.text, source, shown)
        if not lines:
            continue
        means = _means(name, source)
        if means == "surely":
            yield source, lines[0]
            later += [(nth, order, line) for nth, line in enumerate(lines[1:])]
        elif means == "perhaps":
            later += [(nth, order, line) for nth, line in enumerate(lines, -1)]
    for _, order, line in sorted(later):
        yield sources[order], line


def test_paths(path: str, library: Library) -> list[str]:
    """The nearest tests that are named after a file."""
    if is_test(path):
        return []
    named = (
        test
        for form in _TEST_STEMS
        for test in library.catalog.code_named(form.format(subject(path)))
    )
    found = {*named, *filter(is_test, library.catalog.code_named(stem(path)))}
    kin = (test for test in found if family_of(test) == family_of(path))
    ours = set(path.split("/"))
    return nsmallest(2, kin, lambda test: (-len(ours & set(test.split("/"))), test))


def tests(names: Iterable[str], sources: list[Source], shown: Shown) -> Iterator[Extract]:
    found = (
        _around(source, line, f"tests {name}", reach=15)
        for name in names
        for source in sources
        for line in _uses(name, source, shown)[:1]
        if source.function_at(line)
    )
    return islice(found, _TESTS)


def _means(name: Symbol, source: Source) -> Literal["surely", "perhaps", "another"]:
    """Whether a file that holds the name's text means this name."""
    if source.path == name.path:
        return "surely"
    if any(next(source.mentions(home), None) is not None for home in name.homes):
        return "surely"
    if name.text in source.declared or (name.ambiguous and not is_compound(name.text)):
        return "another"
    shares = source.language and source.language.shared_scope
    if shares and folder(source.path) == folder(name.path):
        return "surely"
    distinct = is_compound(name.text) or name.text.istitle() or name.text in source.imported
    if shares or name.owner or distinct:
        return "perhaps"
    return "another"


def _uses(name: str, source: Source, shown: Shown) -> list[int]:
    """Calls come before other mentions, such as imports."""
    if name.encode() not in source.data:
        return []
    seen = shown.get(source.path, set())
    if source.path in shown:
        seen = seen | {declaration.line for declaration in source.declared.get(name, ())}
    lines = dict.fromkeys(islice((n for n in source.mentions(name) if n not in seen), 50))
    calls = [n for n in lines if name in re.findall(r"\b(\w++)[!?]? ?[(<]", source.lines[n])]
    others = [n for n in lines if n not in calls and _refers(name, source.lines[n])]
    return [*calls, *others][:_CALLERS_IN_A_FILE]


def _refers(name: str, line: str) -> bool:
    """A plain lower-case word on its own is more often a local variable."""
    qualified = any(form in line for form in (f".{name}", f"::{name}", f"->{name}"))
    return qualified or is_compound(name) or not name.islower() or is_import(line)


def _around(source: Source, line: int, why: str, reach: int) -> Extract:
    function = source.function_at(line)
    span = function or range(line, min(line + 2, len(source.lines)))
    if function and (own := source.declaration_of(function)) and own.line != line:
        why += f", in {own.name}"
    order = outward(line, span, reach)
    return Extract(source, why, order[:3], order, function or range(0))
