"""The function around a changed line, or failing that the lines around it."""

from collections.abc import Iterable, Iterator

from council_gate.context.languages import is_data
from council_gate.context.outline import Declaration
from council_gate.context.packing import Extract, runs
from council_gate.context.source import Source, is_annotation, is_code, is_import
from council_gate.diff.names import is_test

_PLAIN_REACH = 10
_FUNCTION_REACH = 70
_TEST_REACH = 6
_SECTION_REACH = 300
_SECTIONS = 2


def outward(line: int, span: range, reach: int) -> list[int]:
    """The lines of a span within reach of one of them, the nearest first."""
    near = range(max(span.start, line - reach), min(span.stop, line + reach + 1))
    return sorted(near, key=lambda other: abs(other - line))


def enclosing(source: Source, lines: Iterable[int], shown: set[int]) -> Iterator[Extract]:
    """What the diff does not show of the function around each of these lines."""
    done: set[int] = set()
    for line in lines:
        if line in done or line >= len(source.lines):
            continue
        span = _settled(source, line, shown)
        if not span or shown.issuperset(span):
            done.update(span or ())
            continue
        own = source.declaration_of(span)
        reach = _reach(source, own)
        done.update(outward(line, span, reach // 2))
        order = [n for n in outward(line, span, reach) if n not in shown]
        head = own.line if own else span.start
        why = f"rest of {own.name if own else 'the function'}"
        yield Extract(source, why, [head, *order[:4]], order, span)


def _reach(source: Source, declaration: Declaration | None) -> int:
    if is_test(source.path):
        return _TEST_REACH
    if declaration and declaration.kind == "type":
        return _PLAIN_REACH * 2
    return _FUNCTION_REACH


def nearby(source: Source, lines: Iterable[int], shown: set[int]) -> Iterator[Extract]:
    """Plain lines around those of these lines that are in no function."""
    if is_test(source.path):
        return
    if is_data(source.path):
        yield from _sections(source, lines, shown)
        return
    done: set[int] = set()
    for line in lines:
        if line in done or line >= len(source.lines):
            continue
        if source.language and _stands_alone(source.lines[line]):
            continue
        if span := _settled(source, line, shown):
            done.update(span)
            continue
        piece = source.piece(line)
        done.update(outward(line, piece, _PLAIN_REACH // 2))
        if order := [n for n in outward(line, piece, _PLAIN_REACH) if n not in shown]:
            yield Extract(source, "nearby lines", order[:4], order)


def _sections(source: Source, lines: Iterable[int], shown: set[int]) -> Iterator[Extract]:
    """In settings, the neighbours say little, and the keys above say what a line belongs to."""
    for run in runs(line for line in lines if line < len(source.lines)):
        indent = _indent(source.lines[run.start])
        above = []
        for n in range(run.start - 1, max(run.start - _SECTION_REACH, -1), -1):
            text = source.lines[n]
            if text.startswith("[") or (is_code(text) and _indent(text) < indent):
                above.append(n)
                indent = _indent(text)
            if text.startswith("[") or len(above) == _SECTIONS:
                break
        if unseen := [n for n in above if n not in shown and "<" not in source.lines[n]]:
            yield Extract(source, "a hunk stands under", unseen)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _settled(source: Source, line: int, shown: set[int]) -> range | None:
    """The function around a line or, with no parsing, its piece if the diff shows all of that."""
    piece = source.piece(line)
    whole = piece.start in shown and piece.stop - 1 in shown and shown.issuperset(piece)
    return piece if whole else source.function_at(line)


def _stands_alone(line: str) -> bool:
    return not is_code(line) or is_import(line) or is_annotation(line)
