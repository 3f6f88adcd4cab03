"""Where a mask may lie: in one string literal, comment or plain shell word, or in a setting.

A hunk is a fragment that no parser could read, so this only tells literals and comments from the
rest. It follows them across lines only in a text that starts where its file does.
"""

import re
from bisect import bisect
from functools import cached_property
from typing import Literal, NamedTuple

from council_gate.redaction.hits import LONGEST

PLAIN_WORD = rf"""[^\s"'`;|&<>()$\\,{{}}\[\]]{{1,{LONGEST + 1}}}+"""


class Syntax(NamedTuple):
    family: Literal["source", "shell", "settings", "prose"]
    literals: str = ""
    """A pattern for one string literal or comment."""
    backticks: bool = False
    """They quote text. Elsewhere they run it."""
    expands: bool = False
    """Double quotes may hold variables and code."""
    long_strings: bool = False
    """Plain quotes may stand lines apart."""


_QUOTES = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'"""
_TRIPLE = r"""(?s:\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z))"""
_BACKTICKS = r"`[^`]*+`?"
_BLOCK = r"(?s:/\*.*?(?:\*/|\Z))"
_SLASHES = rf"//.*|{_BLOCK}"
# After such a sign a slash cannot divide. A quote in the expression opens no string.
_REGEX = r"/(?:(?<=[=(,]/)|(?<=[=,:] /))(?![/*])(?:[^/\\\n]|\\.)++/"
_HASH = r"#(?<![$\w{]#)(?![\[{]).*"
_HEREDOC = r"""<<<?[~-]?["']?(?P<tag>[A-Z_]{3,20})\b["']?[);]?\r?\n(?s:.*?)(?:\b(?P=tag)\b|\Z)"""
_LIFETIME = r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)'"""

_SOURCES = {
    "py pyi pyx bzl star nim": Syntax("source", f"{_TRIPLE}|{_QUOTES}|#.*"),
    "jl r": Syntax("source", f"{_TRIPLE}|{_QUOTES}|#.*", long_strings=True),
    "js jsx mjs cjs ts tsx mts cts go html htm vue svelte astro erb ejs jsp cshtml": Syntax(
        "source", f"{_QUOTES}|{_BACKTICKS}|{_SLASHES}|{_REGEX}|<!--.*", backticks=True
    ),
    "c h cc cpp cxx hh hpp hxx m mm ino java cs fs swift zig sol proto css scss bicep": Syntax(
        "source", f"{_TRIPLE}|{_QUOTES}|{_SLASHES}"
    ),
    "rs": Syntax("source", f"{_LIFETIME}|{_SLASHES}", long_strings=True),
    "kt kts scala sbt groovy gradle dart jenkinsfile": Syntax(
        "source", f"{_TRIPLE}|{_QUOTES}|{_SLASHES}", expands=True
    ),
    "php tf hcl": Syntax(
        "source", f"{_HEREDOC}|{_QUOTES}|{_SLASHES}|{_HASH}", expands=True, long_strings=True
    ),
    "rb rake gemfile vagrantfile pl pm ex exs cr nix pp": Syntax(
        "source", f"{_HEREDOC}|{_TRIPLE}|{_QUOTES}|{_HASH}", expands=True, long_strings=True
    ),
    "sql lua hs elm": Syntax("source", f"{_QUOTES}|--.*|{_BLOCK}", long_strings=True),
    "clj cljs el lisp scm vb erl ml": Syntax("source", _LIFETIME, long_strings=True),
}
_BY_SUFFIX = {
    suffix: syntax for suffixes, syntax in _SOURCES.items() for suffix in suffixes.split()
}
_SETTINGS = (
    r"ya?ml|json[c5l]?|ipynb|toml|ini|cfg|cnf|conf|config|properties|env|xml|plist|resx|tfvars"
    r"|tfstate|xcconfig|\w+proj|props|pubxml|npmrc|pypirc|netrc|s3cfg|credentials|secrets?"
)
_PROSE = r"md|markdown|rst|txt|adoc|log|csv|tsv|http|rest"
# Named like prose, but they say what is built and installed.
_INSTRUCTIONS = r"(?:^|/)cmakelists\.txt$|(?:requirements|constraints)[\w.-]*(?:/[\w.-]+)?\.txt$"

# The last is an assignment in PowerShell, which runs a bare word.
_BEFORE_A_COMMAND = r"(?:^|[\n;|&(`]|\b(?:if|then|else|do|sudo|exec)|\$[\w:.]+ *=)\s*\Z"
_BEFORE_A_VALUE = r"""(?:[=:>"'/]|[=:,] +|#.*)\Z"""
_IN_A_TEMPLATE = r"""(?:\{\{|<%=?)-?[ .$](?:(?!\}\}|%>)[^\n"']|"[^"\n]*+"|'[^'\n]*+')*+\Z"""
_RUNS = r"""(?i)(?:run|script|command|cmd|entrypoint|uses|image)["']? ?[=:][ "']*[\w./@-]*\Z"""

SHELL = Syntax("shell", r""""(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|#(?<!\S#).*""", expands=True)
SETTINGS = Syntax("settings")
PROSE = Syntax("prose", backticks=True)


def syntax_of(path: str) -> Syntax:
    """A file of no known kind may be run, so it is taken for a script."""
    if not path:
        return PROSE
    if re.search(_INSTRUCTIONS, path.lower()):
        return SHELL
    name = path.rpartition("/")[2].lower()
    name = re.sub(r"\.(?:example|sample|template|tmpl|tpl|dist|j2|in|bak|orig)$", "", name)
    name = re.sub(rf"(\.(?:{_SETTINGS}))\.erb$", r"\1", name)
    suffix = name.rpartition(".")[2]
    if suffix in _BY_SUFFIX:
        return _BY_SUFFIX[suffix]
    if re.fullmatch(_SETTINGS, suffix) or re.fullmatch(r"\.env\.(?!\w*sh$).*", name):
        return SETTINGS
    return PROSE if re.fullmatch(_PROSE, suffix) else SHELL


class Places:
    def __init__(self, text: str, syntax: Syntax, from_top: bool) -> None:
        self._text, self._syntax, self._from_top = text, syntax, from_top

    def hold(self, start: int, end: int) -> bool:
        """Whether a mask over this span would hide no code."""
        if not self._syntax.literals:
            return not re.search(_IN_A_TEMPLATE, self._text[max(start - 200, 0) : start])
        if self._is_in_a_literal(start, end):
            return True
        return self._syntax.family == "shell" and self._is_argument(start, end)

    def hold_a_value(self, start: int, end: int) -> bool:
        """Stricter, for a span that nothing beside it calls a secret: it is a whole value."""
        if self._syntax.family == "prose":
            return True
        before, after = self._text[max(start - 80, 0) : start], self._text[end : end + 2]
        if re.search(r"(?:(?<!\\)\w|[.$-]|//)\Z", before) or re.match(r"[.-]?\w", after):
            return False
        if self._syntax.family == "settings":
            if re.match(r"""["']:""", after):  # It is a key, such as a package's name.
                return False
            return bool(re.search(_BEFORE_A_VALUE, before)) and not re.search(_RUNS, before)
        if self._is_in_a_literal(start, end):
            return True
        return before.endswith("=") and self.hold(start, end)

    def _is_in_a_literal(self, start: int, end: int) -> bool:
        index = bisect(self._literals, (start, 0)) - 1
        if index < 0 or end > self._literals[index][1]:
            return False
        opening, closing = self._literals[index]
        if end == closing and self._text[opening] in "\"'`":
            return False
        return not self._is_expanded(opening, start, end)

    @cached_property
    def _literals(self) -> list[tuple[int, int]]:
        # An escaped quote or slash, as in a regular expression, opens nothing.
        pattern = re.compile(rf"\\.|{self._syntax.literals}")
        if self._from_top:
            return [found.span() for found in pattern.finditer(self._text)]
        spans = []
        for line in re.finditer(r".+", self._text):
            if self._syntax.family == "source" and re.match(r" +\* ", line[0]):
                spans.append(line.span())  # The middle of a block comment.
            else:
                spans += [found.span() for found in pattern.finditer(self._text, *line.span())]
        # With no partner on its line, such a mark may as well close a literal as open one.
        return [span for span in spans if not self._is_left_open(*span)]

    def _is_left_open(self, start: int, end: int) -> bool:
        mark = re.compile("\"\"\"|'''|`").match(self._text, start)
        return bool(mark and not self._text.endswith(mark[0], mark.end(), end))

    def _is_expanded(self, opening: int, start: int, end: int) -> bool:
        """The span is code that its literal holds, as in `${...}`."""
        quote, prefix = self._text[opening], self._text[max(opening - 2, 0) : opening]
        expands = self._syntax.expands and quote in '"<'
        if expands and re.search(r"(?<![\\$])\$[A-Za-z_({]", self._text[start:end]):
            return True
        is_template = quote == "`" or (quote in "\"'" and re.search(r"[fF$][rR@]?$", prefix))
        if self._syntax.backticks and quote in "\"'" and self._text[start:end].isidentifier():
            is_template = True  # The quote may be an apostrophe in markup.
        if self._syntax.family == "shell" or not (expands or is_template):
            return False
        before = self._text[max(opening, start - 200) : start]
        return bool(re.search(r"""\{[^{}"']*(?:(["'])[^"']*\1[^{}"']*)*$""", before))

    def _is_argument(self, start: int, end: int) -> bool:
        before = self._text[max(start - 80, 0) : start]
        is_command = re.search(_BEFORE_A_COMMAND, before)
        return not is_command and bool(re.fullmatch(PLAIN_WORD, self._text[start:end]))
