"""The `uses` lookup: the lines around each place where a name or an exact text stands."""

from heapq import nsmallest
from typing import NamedTuple

from council_gate.context.catalog import distance
from council_gate.context.library import Library
from council_gate.context.lookups.answer import NOT_ALL_SEARCHED, AnswerDraft, listed
from council_gate.context.lookups.query import FILES_READ, LookupQuery
from council_gate.context.source import Source, lines_with
from council_gate.diff.names import is_prose, is_test

NOT_FOUND = (
    "Nothing was found in the tracked UTF-8 files that may be shown. Dependencies, build output, "
    "submodules and ignored, secret or very large files are not searched."
)
_FILES_WITH_USES = 30
_USES_IN_THE_HINT = 4
_LINES_AROUND_ALL = 40


class _Uses(NamedTuple):
    source: Source
    lines: list[int]


class _Matches(NamedTuple):
    files: list[_Uses]
    is_all: bool


def show_uses(query: LookupQuery, library: Library, answer: AnswerDraft) -> None:
    found = _find(query.text, query, library, whole_word=query.is_word)
    if query.kind == "uses" and query.is_word and not found.files:
        found = _find(query.text, query, library, whole_word=False)
        if found.files:
            answer.notes.append("It was found only inside longer words.")
    elif _means_a_name(query, found):
        exact = found.files if query.owner else []
        # Namesakes must not crowd out the lines that name the owner, nor those the callers.
        first = [one for one in exact if _is_product_code(one.source.path)]
        _show(first, query, answer, answer.budget // 2)
        found = _find(query.name, query, library, whole_word=True)
        reached = {one.source for one in found.files}
        found.files.extend(one for one in exact if one.source not in reached)
        answer.notes.append("Its last name was sought, whatever stands around it.")
    if left_out := _show(found.files, query, answer, answer.budget):
        answer.notes.append(f"Cut: more uses are in {listed(left_out)}.")
    if not found.is_all:
        answer.notes.append(NOT_ALL_SEARCHED)
    elif not found.files:
        answer.notes.append(NOT_FOUND)


def _means_a_name(query: LookupQuery, found: _Matches) -> bool:
    """`Job.run` is called as `job.run`, and `run()` as `run(x)`."""
    if not query.name or query.is_word or " " in query.text:
        return False
    if query.text.endswith("()"):
        return True
    is_member = query.owner and query.text.endswith(query.name)
    return bool(is_member) and (query.owner[0].isupper() or not found.files)


def _find(text: str, query: LookupQuery, library: Library, whole_word: bool) -> _Matches:
    holders = library.holding(text, query.origin, whole_word)
    with_owner = set()
    if query.owner and text == query.name:
        with_owner = set(library.holding(query.owner, query.origin))

    def rank(path: str) -> tuple[object, ...]:
        signs = (query.points_at(path), not is_prose(path), path in with_owner, not is_test(path))
        return [not sign for sign in signs], distance(query.origin, path)

    found: list[_Uses] = []
    read = 0
    for source in library.read_lazily(nsmallest(FILES_READ, holders, rank)):
        read += 1
        if len(found) == _FILES_WITH_USES:
            return _Matches(found, is_all=False)
        # Matched after masking, so that no answer tells what a secret holds.
        if lines := lines_with("\n".join(source.masked), text, whole_word):
            found.append(_Uses(source, lines))
    return _Matches(found, read == len(holders) and library.searched_all(text, whole_word))


def _is_product_code(path: str) -> bool:
    return not (is_test(path) or is_prose(path))


def _show(found: list[_Uses], query: LookupQuery, answer: AnswerDraft, room: int) -> list[str]:
    """One from each file before a second from any. Returns the paths of those that did not fit."""
    turns = []
    for order, (source, lines) in enumerate(found):
        at_a_turn = _USES_IN_THE_HINT if query.points_at(source.path) else 1
        turns += [(nth // at_a_turn, order, line) for nth, line in enumerate(lines)]
    turns.sort()
    # The fewer they are, the more lines around.
    reach = min(max(_LINES_AROUND_ALL // max(len(turns), 1), 2), 8)
    for index, (_, order, line) in enumerate(turns):
        source = found[order].source
        around = range(max(line - reach, 0), min(line + reach + 1, len(source.lines)))
        above = source.declaration_above(line)
        why = source.safe(f"a use, below {above.name}") if above else "a use"
        tries = (around, range(line, line + 1))
        if answer.spent > room or not any(answer.take(source, span, why) for span in tries):
            return [found[later].source.masked_path for _, later, _ in turns[index:]]
    return []
