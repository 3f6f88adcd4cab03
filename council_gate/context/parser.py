"""Where functions start and end, by ast-grep."""

import time

from council_gate.context.languages import Language

# Recovery from errors is far slower than linear, and a parse cannot be stopped. So pieces are
# small, and the first that takes a hundred times as long as code does is the last.
MAX_CHARACTERS = 8_000
_STALL_SECONDS = 0.25


class Parser:
    def __init__(self) -> None:
        self._stalled = False

    def extents(self, piece: str, language: Language) -> list[range]:
        """The lines of each function or like construct, outermost first. Empty if not parsed."""
        if self._stalled or len(piece) > MAX_CHARACTERS:
            return []
        found = self._parsed(piece, language)
        if piece[:1].isspace() and not (found and found[0].start == 0) and not self._stalled:
            # Some grammars know a method only inside its class.
            found = self._parsed(f"class C {{{piece}\n}}", language) or found
        return found

    def _parsed(self, text: str, language: Language) -> list[range]:
        from ast_grep_py import SgRoot  # Many changes need no parser.

        start = time.thread_time()
        root = SgRoot(text, language.grammar).root()
        self._stalled = time.thread_time() - start > _STALL_SECONDS
        nodes = root.find_all(any=[{"kind": kind} for kind in language.nodes.split()])
        # To C's grammar, the `struct row` of a parameter is a struct too.
        whole = (node for node in nodes if "_specifier" not in node.kind() or node.field("body"))
        spans = (node.range() for node in whole)
        return [range(span.start.line, span.end.line + bool(span.end.column)) for span in spans]
