"""One file of the reviewed commit. Each fact about it is worked out once, on demand."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, Self

from council_gate.context.blocks import block_end
from council_gate.context.catalog import file_name, folder, loose
from council_gate.context.imports import Import, imports
from council_gate.context.languages import family_of, language_of
from council_gate.context.outline import Declaration, declares, header, outline, signature
from council_gate.context.parser import Parser
from council_gate.context.words import module_name

Mask = Callable[[str, str], str]
"""From the path and the whole text of a file to the masked text, which has as many lines."""

MAX_LINE = 400
"""A longer line is data or minified code. Only a lookup shows a stretch of it."""
_MAX_FUNCTION = 200
_MAX_COMMENT = 12
_MAX_ANNOTATION = 40
_IMPORT = (
    r"\n[ \t]*+(?:(?:from \S++ )?import ?(?:type )?[({][^)}]{0,2000}+.*"
    r"|(?:pub )?use [^;]{1,2000}+|(?:from|import|using|#include|require\w*+|(?:pub )?mod) .*"
    r"|(?:const|var|let) .*require\(.*)"
)
_RETURN_TYPE = r"[ \t]*+\w[\w:<>,*& \t]*+(?<![:,])"
_COMMENT = ("#", "//", "/*", "* ")
_ANNOTATION = ("@", "#[", "[", "template")


def searchable(lines: list[str]) -> str:
    if max(map(len, lines), default=0) > MAX_LINE:
        lines = [line if len(line) <= MAX_LINE else "" for line in lines]
    return "\n".join(lines)


def is_comment(line: str) -> bool:
    line = line.lstrip()
    return line.startswith(_COMMENT) and not line.startswith(("#include", "#define", "#if"))


def is_code(line: str) -> bool:
    line = line.lstrip()
    return bool(line) and not (line.startswith(_COMMENT) and is_comment(line))


def is_annotation(line: str) -> bool:
    return line.lstrip().startswith(_ANNOTATION)


def is_import(line: str) -> bool:
    return bool(re.match(_IMPORT, f"\n{line}") or re.match(r"\} from ", line))


def _occurrences(word: str, text: str, whole_word: bool = True) -> Iterator[int]:
    """A pattern for each word would cost more to compile than to run."""
    at = text.find(word) if word else -1
    while at >= 0:
        end = at + len(word)
        before, after = text[at - 1 : at], text[end : end + 1]
        if not whole_word or not (before.isalnum() or after.isalnum() or "_" in (before, after)):
            yield at
        at = text.find(word, end)


def lines_with(text: str, sought: str, whole_word: bool = True) -> list[int]:
    found = {}
    line = seen = 0
    for at in _occurrences(sought, text, whole_word):
        line += text.count("\n", seen, at)
        seen = at
        found[line] = True
    return list(found)


class Source:
    def __init__(self, path: str, data: bytes, mask: Mask, parser: Parser) -> None:
        self.path = path
        self.language = language_of(path)
        self.data = data
        self._mask, self._parser = mask, parser
        self._functions: dict[int, list[range]] = {}

    @classmethod
    def of(cls, path: str, lines: Sequence[str] = ()) -> Self:
        """A file that is not in the reviewed commit. It is compared, and never shown."""
        data = "\n".join([*lines, ""]).encode(errors="replace")
        return cls(path, data, lambda path, text: text, Parser())

    @cached_property
    def _whole(self) -> str:
        text = self.data.decode("utf-8-sig", "backslashreplace")
        return text.replace("\r\n", "\n").removesuffix("\n")

    @cached_property
    def lines(self) -> list[str]:
        return self._whole.split("\n") if self.data else []

    @cached_property
    def masked(self) -> list[str]:
        """The only lines that may be shown. Masked whole: the middle of a key looks like no key."""
        masked = self._mask(self.path, self._whole)
        return self.lines if masked == self._whole else masked.split("\n")

    @cached_property
    def masked_path(self) -> str:
        return self._mask("", self.path)

    @cached_property
    def text(self) -> str:
        if max(map(len, self.lines), default=0) <= MAX_LINE:
            return self._whole
        return searchable(self.lines)

    @cached_property
    def declarations(self) -> list[Declaration]:
        return outline(self.text, self.language) if self.language else []

    @cached_property
    def declared(self) -> dict[str, list[Declaration]]:
        by_name: dict[str, list[Declaration]] = {}
        for declaration in self.declarations:
            by_name.setdefault(declaration.name, []).append(declaration)
        return by_name

    @cached_property
    def imported(self) -> set[str]:
        """Every word of its import statements."""
        return set(re.findall(r"\w+", " ".join(re.findall(_IMPORT, f"\n{self.text}"))))

    @cached_property
    def imports(self) -> dict[Import, range]:
        return imports(self.text, self.language) if self.language else {}

    def definitions(self, name: str) -> list["Definition"]:
        return [Definition(self, one) for one in self.declared.get(name, ())]

    def shows(self, text: str) -> bool:
        """Whether masking leaves this text of the file in sight."""
        if self.masked is self.lines:
            return text in self._whole
        return any(text in line for line in self.masked)

    def safe(self, why: str) -> str:
        """Names are read before masking, and a line of a key can look like a declaration."""
        if self.masked is self.lines:
            return why
        for word in re.findall(r"\w{8,}", why):
            if word in self.text and not self.shows(word):
                why = why.replace(word, "[masked]")
        return why

    def lines_with(self, word: str) -> list[int]:
        """Every line that holds a whole word, comments and long lines included."""
        return lines_with(self._whole, word)

    def may_declare(self, name: str) -> bool:
        """Far quicker than an outline of the file."""
        lines = searchable([self.lines[n] for n in self.lines_with(name)])
        return self.language is not None and name in declares(lines, self.language)

    def mentions(self, word: str) -> Iterator[int]:
        """The lines that hold a whole word as code, and not in a comment or as prose."""
        text = self.text
        fence = self.language.fence if self.language else ""
        line = seen = fences = 0
        for at in _occurrences(word, text):
            line += text.count("\n", seen, at)
            if fence:
                fences += text.count(fence, seen, at)
            seen = at
            if is_comment(self.lines[line]):
                continue
            before = text[text.rfind("\n", 0, at) + 1 : at]
            quoted = fences % 2 or before.count('"') % 2
            called = text.startswith("(", at + len(word))
            if not quoted or called or is_import(before):
                yield line

    def declaration_above(self, line: int) -> Declaration | None:
        index = self._piece_index(line)
        return self.declarations[index - 1] if index else None

    def declarations_above(self, lines: Iterable[int]) -> dict[Declaration, int]:
        """For lines in order: each declaration that some lie under, with the first of those."""
        found: dict[Declaration, int] = {}
        stop = 0
        for line in lines:
            if line >= stop:
                stop = self.piece(line).stop
                if above := self.declaration_above(line):
                    found.setdefault(above, line)
        return found

    def declaration_of(self, span: range) -> Declaration | None:
        above = self.declaration_above(span.stop - 1)
        return above if above and above.line in span else None

    def piece(self, line: int) -> range:
        """From the declaration at or above a line to the next one."""
        index, found = self._piece_index(line), self.declarations
        start = found[index - 1].line if index else 0
        stop = found[index].line if index < len(found) else len(self.lines)
        return range(start, stop)

    def function_at(self, line: int) -> range | None:
        """The lines of the function around a line."""
        start = self.piece(line).start
        if start not in self._functions:
            self._functions[start] = self._functions_in(self.piece(line))
        around = [span for span in self._functions[start] if line in span]
        if not around:
            return None
        span = next((span for span in around if len(span) <= _MAX_FUNCTION), around[-1])
        return range(self.annotated(span.start), span.stop)

    def _functions_in(self, piece: range) -> list[range]:
        """Only this piece of the file is parsed, which is most of the time saved."""
        if not self.language:
            return []
        own = self.declaration_of(piece)
        block = self.block(own) if own and own.kind == "function" else None
        if block and self._fills(block, piece):
            return [block]
        text = searchable(self.lines[piece.start : piece.stop])
        spans = [piece[s.start : s.stop] for s in self._parser.extents(text, self.language)]
        if block and not (spans and block.start in spans[0] and block.stop <= spans[0].stop):
            # It was too long for the parser, or macros or errors hid some of it.
            spans.insert(0, block)
        return spans

    def _fills(self, block: range, piece: range) -> bool:
        """If nothing else stands before the next declaration, indentation needs no parser."""
        after = self.lines[block.stop : piece.stop]
        others = (line for line in after if is_code(line) and not is_annotation(line))
        fits = len(block) <= _MAX_FUNCTION and block.stop <= piece.stop
        return fits and not any(line.strip(" \t});*/") not in ("", "end") for line in others)

    def block(self, declaration: Declaration) -> range:
        """A declaration and the lines that are indented under it."""
        if not self.language:
            return range(declaration.line, declaration.line + 1)
        found, limit = self.declarations, len(self.lines)
        for n in range(self._piece_index(declaration.line), len(found)):
            # A macro or a constant may stand in the margin of a body.
            counts = found[n].kind != "value" or declaration.kind == "value"
            if counts and found[n].indent <= declaration.indent:
                limit = found[n].line
                break
        return range(declaration.line, block_end(self.lines, declaration, limit, self.language))

    def annotated(self, line: int) -> int:
        """Where a declaration starts, with its decorators or attributes."""
        while line and is_annotation(self.lines[above := self._statement_above(line)]):
            if self.declaration_of(range(above, above + 1)):  # It annotates its own line.
                break
            line = above
        return line

    def _statement_above(self, line: int) -> int:
        """The line above, or the one that opens the brackets which that line closes."""
        depth = 0
        for n in range(line - 1, max(line - _MAX_ANNOTATION, -1), -1):
            text = self.lines[n]
            depth += text.count(")") - text.count("(")
            if depth <= 0:
                return n if is_annotation(text) else line - 1
        return line - 1

    def declared_at(self, line: int) -> int:
        """For a decorator or an attribute, the line that it stands above."""
        while line + 1 < len(self.lines) and is_annotation(self.lines[line]):
            line += 1
        return line

    def _piece_index(self, line: int) -> int:
        return bisect_right(self._declaring_lines, line)

    @cached_property
    def _declaring_lines(self) -> list[int]:
        return [declaration.line for declaration in self.declarations]


class Definition(NamedTuple):
    source: Source
    declaration: Declaration

    @property
    def title(self) -> str:
        names = filter(None, (self.declaration.owner, self.declaration.name))
        return ".".join(dict.fromkeys(names))

    @property
    def is_prototype(self) -> bool:
        return signature(self.source.text, self.declaration).endswith(";")

    @property
    def is_shown(self) -> bool:
        """False if what looked like a declaration lies in a secret."""
        return self.declaration.name in self.source.masked[self.declaration.line]

    @property
    def header(self) -> range:
        """The lines of its name and its parameters."""
        line = self.declaration.line
        if self.declaration.kind == "value":
            return range(line, line + 1)
        return range(line, line + header(self.source.text, self.declaration).count("\n") + 1)

    @property
    def span(self) -> range:
        source, line = self.source, self.declaration.line
        # The parser is given a type only as far as its first method.
        whole = None if self.declaration.kind == "type" else source.function_at(line)
        whole = whole or range(source.annotated(line), source.block(self.declaration).stop)
        if family_of(source.path) == "c" and whole.start == line:
            return range(source.annotated(self._start_in_c), whole.stop)
        return whole

    @property
    def _start_in_c(self) -> int:
        """A name may stand below its return type, or below the whole body of its `typedef`."""
        lines, line = self.source.lines, self.declaration.line
        if lines[line].startswith("}"):
            return next((n for n in range(line, -1, -1) if lines[n][:1].isalpha()), line)
        is_function = self.declaration.kind == "function" and line > 0
        return line - 1 if is_function and re.fullmatch(_RETURN_TYPE, lines[line - 1]) else line

    @property
    def with_comment(self) -> range:
        span = self.span
        start = span.start
        while start > max(span.start - _MAX_COMMENT, 0) and _is_doc(self.source.lines[start - 1]):
            start -= 1
        return range(start, span.stop)

    def belongs_to(self, owner: str) -> bool:
        """To this type, module or package. Go and C++ name the type in the declaration's line."""
        source, declaration = self
        before_name = source.lines[declaration.line].partition(f"{declaration.name}(")[0]
        if receiver := re.search(r"(\w+)(?:(?:\[.*\])?\) |::)$", before_name):
            homes = [receiver[1]]
        elif declaration.owner:
            homes = [declaration.owner]
        else:
            homes = [module_name(source.path), file_name(folder(source.path))]
        return bool(owner) and loose(owner) in map(loose, homes)


def _is_doc(line: str) -> bool:
    """A comment, or the condition under which C defines a name."""
    return is_comment(line) or line.strip() in ("*", "*/") or line.startswith("#if")
