"""Where a declaration ends. Indentation proposes an end, and what is still open refuses it."""

import re
from collections.abc import Iterator

from council_gate.context.languages import Language
from council_gate.context.outline import Declaration

_CLOSERS = (")", "]", "}", ">")
_COMMENTS = ("//", "/*", "*")
_MAX_COMMENT = 40
_BRANCHES = ("else:", "try:", "except:", "finally:")
_RUBY_ONE_LINE = r"; ?end\b| end$|\) = |def [\w.?!]++ = "
_NO_CODE = r"""//.*|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]|\\.)'"""


def block_end(lines: list[str], declaration: Declaration, limit: int, language: Language) -> int:
    """Strings, macros and the like may stand in the margin of a body, but not beyond `limit`."""
    likeliest = depth = 0
    seen, in_string = declaration.line, False
    for stop in _ends(lines, declaration):
        if stop > limit:
            return likeliest or stop
        text = "\n".join(lines[seen:stop])
        stretches = text.split(language.fence) if language.fence else [text]
        if language.family == "ruby":
            depth = _lacks_end(lines, declaration, stop)
        elif language.family != "python":
            code = re.sub(_NO_CODE, "", "\n".join(stretches[in_string::2]))
            depth += code.count("{") - code.count("}")
        in_string ^= len(stretches) % 2 == 0
        if depth <= 0 and not in_string:
            return stop
        # If nothing balances, the first closing line is the best guess.
        if not (likeliest and _closes(lines[likeliest - 1], declaration.indent)):
            likeliest = stop
        seen = stop
    return likeliest


def _ends(lines: list[str], declaration: Declaration) -> Iterator[int]:
    """Each place where the text comes back to the declaration's margin."""
    stop = declaration.line + 1
    inside = (" " * (declaration.indent + 1), "\t" * (declaration.indent + 1))
    for n in range(stop, len(lines)):
        line = lines[n]
        if line.startswith(inside):
            if not line.isspace():
                stop = n + 1
            continue
        text = line.strip()
        if not text or text[0] == "#":
            continue
        if _closes(line, declaration.indent):
            # Such as `) {` or `> extends Base {`, after which the body is still to come.
            below = lines[n + 1] if n + 1 < len(lines) else ""
            is_inside = below.startswith(inside) and not below.isspace()
            goes_on = is_inside or _leads_to_a_case(lines, n + 1)
            if not (goes_on or text.endswith(("{", ":")) or below.strip() in ("{", "where")):
                yield n + 1
        elif not (
            text[0] == "{" or text == "where" or _is_label(text) or _leads_to_a_case(lines, n)
        ):
            yield stop
        stop = n + 1
    yield stop


def _leads_to_a_case(lines: list[str], start: int) -> bool:
    """The cases of a union need not be indented, and comments may stand between them."""
    texts = map(str.strip, lines[start : start + _MAX_COMMENT])
    code = (text for text in texts if text and not text.startswith(_COMMENTS))
    return next(code, "").startswith(("|", "&"))


def _closes(line: str, indent: int) -> bool:
    text = line.strip()
    is_closer = text.startswith(_CLOSERS) or text.partition(" #")[0] == "end"
    return is_closer and bool(line[: indent + 1].strip())


def _is_label(text: str) -> bool:
    return text.endswith(":") and text[:-1].isidentifier() and text not in _BRANCHES


def _lacks_end(lines: list[str], declaration: Declaration, stop: int) -> bool:
    head = lines[declaration.line]
    if declaration.kind == "value" or re.search(_RUBY_ONE_LINE, head):
        return False
    return lines[stop - 1].partition(" #")[0].rstrip() != f"{head[: declaration.indent]}end"
