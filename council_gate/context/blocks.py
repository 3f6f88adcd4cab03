"""Where a declaration ends. Indentation proposes an end, and what is still open refuses it."""

import re
from collections import Counter
from collections.abc import Iterator

from council_gate.context.languages import Language
from council_gate.context.outline import Declaration

_CLOSERS = (")", "]", "}", ">")
_GOES_ON = r"\s*+(?:/\*.*?\*/ *+)?(?:[{|&]|where\s*$)"
_NEARBY = 40
_BRANCHES = ("else:", "try:", "except:", "finally:")
_RUBY_ONE_LINE = r"; ?end\b| end$|\) = |def [\w.?!]++ = "
_NO_CODE = r"""//.*|/\*[^\n*]*+\*/|"(?:[^"\\\n]++|\\.)*+"?|'(?:[^'\\\n]|\\.)'"""
# Elsewhere such a quote opens one character, or a lifetime.
_SINGLE_QUOTED = dict.fromkeys(("javascript", "php"), r"|(?<!\\)'(?:[^'\\\n]++|\\.)*+'")


def block_end(lines: list[str], declaration: Declaration, limit: int, language: Language) -> int:
    """Strings, macros and the like may stand in the margin of a body, but not beyond `limit`."""
    likeliest = depth = 0
    signs = Counter[str]()
    seen, in_string = declaration.line, False
    for stop in _ends(lines, declaration):
        if stop > limit:
            return likeliest or stop
        text = "\n".join(lines[seen:stop])
        stretches = text.split(language.fence) if language.fence else [text]
        if language.family == "ruby":
            depth = _lacks_end(lines, declaration, stop)
        elif language.family != "python":
            no_code = _NO_CODE + _SINGLE_QUOTED.get(language.family, "")
            code = re.sub(no_code, "", "\n".join(stretches[in_string::2]))
            signs.update({sign: code.count(sign) for sign in "{}[]()"})
            # Prose in strings unbalances braces least, so the others count only until the first.
            pairs = [("{", "}")] if signs["{"] else [("[", "]"), ("(", ")")]
            depth = max(signs[opener] - signs[closer] for opener, closer in pairs)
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
    stop = code = declaration.line + 1
    inside = (" " * (declaration.indent + 1), "\t" * (declaration.indent + 1))
    for n in range(stop, len(lines)):
        line = lines[n]
        if line.startswith(inside):
            if not line.isspace():
                stop = n + 1
            continue
        text = line.strip()
        if n < code or not text or text[0] == "#":
            continue
        if _closes(line, declaration.indent):
            if not _goes_on_after(lines, n, inside):
                yield n + 1
        else:
            # A comment in the margin ends nothing, unless the code after it does.
            code = n
            if text.startswith(("//", "/*")) and not _is_one_statement(lines, declaration, stop):
                code = _past_comments(lines, n) or n
            is_inside = lines[code].startswith(inside) or _closes(lines[code], declaration.indent)
            if not (is_inside or re.match(_GOES_ON, lines[code]) or _is_label(text)):
                yield stop
        stop = n + 1
    yield stop


def _goes_on_after(lines: list[str], closer: int, inside: tuple[str, ...]) -> bool:
    """As after `) {` or `> extends Base {`, where the body is still to come."""
    below = lines[closer + 1] if closer + 1 < len(lines) else ""
    if lines[closer].rstrip().endswith(("{", ":")) or (below.startswith(inside) and below.strip()):
        return True
    code = _past_comments(lines, closer + 1)
    return code is not None and bool(re.match(_GOES_ON, lines[code]))


def _is_one_statement(lines: list[str], declaration: Declaration, stop: int) -> bool:
    """Such as a prototype, which is over whatever follows it."""
    text = "".join(lines[declaration.line : min(stop, declaration.line + _NEARBY)])
    return text.endswith(";") and "{" not in text


def _past_comments(lines: list[str], start: int) -> int | None:
    """The next line of code, if it is near."""
    in_comment = False
    for n in range(start, min(start + _NEARBY, len(lines))):
        text = lines[n].strip()
        if in_comment or text.startswith("/*"):
            _, closed, text = text.partition("*/")
            in_comment = not closed
        if text and not text.startswith("//"):
            return n
    return None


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
