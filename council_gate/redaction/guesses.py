"""Finds values that are secrets only by what stands beside them, above all a telling name.

Whether a mask may lie there is for `places` to say.
"""

import re
from base64 import b64decode
from collections.abc import Iterator
from functools import cache
from itertools import islice

from council_gate.redaction.hits import LONGEST, Hit, as_ascii
from council_gate.redaction.logins import logins
from council_gate.redaction.names import Name, Tells, telling_names, what_it_tells
from council_gate.redaction.places import PLAIN_WORD, Syntax
from council_gate.redaction.values import is_command, is_commit, is_generated, is_name, is_secret

Span = tuple[int, int]


_GAP = r"[ \t]{0,60}+"
_CLOSE = r"""(?:\\?["'`])?[\])]?"""
_TYPE = (
    r"""(?:\[\d*\]|\??: ?[&\w][\w.<>\[\]|?' ]{0,30}?(?= =|= |=\w?["'])"""
    r"| (?:As )?[Ss]tring| \w+\(\d+\))?"
)
_WRAPPER = r"(?:new )?[\w.:\[\]]{2,40}!?\("
_ASSIGNED = rf"{_CLOSE}{_TYPE}{_GAP}(?::[=-](?!-)|=>|<-|[!=]==?|\?=|=|:(?!:)){_GAP}"
_WRAPPED = rf"""{_CLOSE}{_TYPE}{_GAP}[:=]{_GAP}(?:[(\\]?\s{{0,80}}+|{_WRAPPER})(?=\w?["'])"""
_ON_THE_NEXT_LINE = rf": [|>]-?\r?\n{_GAP}|:\r?\n{_GAP}- "
_FALLBACK = rf"{_CLOSE}{_GAP}(?:\|\||\?[?:]|or |\{{|,(?: ?default ?[=:])?){_GAP}"
_END_OF_TAG = r"""["']?(?: [\w:]+="[^"\n]{0,80}"){0,3}>(?:<!\[CDATA\[)?"""
_OTHER_FIELD = (
    r"""(?:(?!\b(?:[Nn]ame|[Kk]ey|variable)\b["']?\s*[:="]|\}|/>|\n\s*-)[\s\S]){0,160}?"""
    r"""(?:(?<![\w.])(?:Parameter|default_?)?(?:[Vv]alue|[Dd]efault)["']?[ \t]*[:=][ \t]*"""
    r"|<(?:(?:param-|env-entry-)?value|string)>|--(?:value|body|secret-string)[ =])"
)
_ARGUMENT = (
    rf"""(?:\.\w{{2,20}})?\(|["'`*:]{{0,3}}[ \t]{_GAP}(?:(?:is|to|was|[|-]):? +)?(?:\*\*)?"""
)
_NEXT_WORD = r"(?<!\S)[(`'\"]?([\w!%*#@^+/-]++=*+)[)`'\".,;:]*(?!\S)"
# Such as an advisory's number, or a model's name with its date.
_IDENTIFIER = r"(?:GHSA|CVE)-|[a-z]{2,}-[a-z\d-]*-\d+$"
# What leads from a name to its value. A loose link cannot vouch for a plain word.
_LINKS = {
    _ASSIGNED: Tells.PASSWORD,  # name = value
    r": ?[\w.]{1,30}=": Tells.PASSWORD,  # Cookie: session=value
    _WRAPPED: Tells.KEY,  # name = String::from("value")
    _ON_THE_NEXT_LINE: Tells.KEY,
    _FALLBACK: Tells.KEY,  # env.NAME || "value", getenv("NAME", "value")
    _END_OF_TAG: Tells.PASSWORD,  # <name>value</name>
    _OTHER_FIELD: Tells.PASSWORD,  # <add key="name" value="value" />
    _ARGUMENT: Tells.KEY,  # setName("value"), ENV NAME value, the name is value
}
_QUOTED = re.compile(rf"""[bBruUNLE@]?(\"\"\"|'''|``|\\?["'`])(.{{0,{LONGEST}}}?)(?<!\\)\1""")
_WORD = re.compile(PLAIN_WORD)
_ELEMENT = re.compile(rf"([^<\n]{{1,{LONGEST}}}?)(?:\]\]>)?</")
_REST_OF_LINE = re.compile(rf"(\S.{{0,{LONGEST}}}?)[,;]?(?:[ \t]++#|[ \t\r]*+$)", re.MULTILINE)
_KNOWN_SCHEME = r"Bearer|Basic|[Tt]oken|Api-?[Kk]ey|Bot"
_OTHER_SCHEME = r"[A-Z][A-Za-z-]{1,14}(?= \w{20})"
_SCHEME = re.compile(rf"""(?:\\?["'])?(?:{_KNOWN_SCHEME}|{_OTHER_SCHEME}) """)

_EXPANDED = r"#\{|\{\$|\$[({]|`.*`"
# How code can go on after a quote that closes a string, or inside a comment or a template.
_GOES_ON = r"(?i)\W|or|and|x|if|in|is|not|eq|ne|else|for|unless|until|while|rescue|then|do|union"
_LEAVES_ITS_PLACE = r"\*/|<\?(?:php|=)|(?:[#$]\{|\{\$).*\("
_IN_MARKUP = r"`|\{.*\(|<%|</[A-Za-z]{3}"

_TABLE = r"(?im)^(?=.{0,300}?(?:passw|secret|token|key)).{0,300}?([,;|\t]).{0,300}(?:\n.*\1.*)+"
_YAML_BASE64 = r"""\n +[\w.-]+: ["']?([A-Za-z\d+/]{10,200}+={0,2})["']?\r?(?=\n|\Z)"""

_compiled = cache(re.compile)


def guesses(text: str, syntax: Syntax) -> Iterator[Hit]:
    lowered = as_ascii(text).lower()
    for name in telling_names(text, lowered, syntax.family == "source"):
        if hit := _value_of(name, text, syntax):
            yield hit
    yield from logins(text, lowered)
    if syntax.family == "settings":
        yield from _encoded_values(text)
    if syntax.family == "prose":
        yield from _columns(text)


def _value_of(name: Name, text: str, syntax: Syntax) -> Hit | None:
    kind = "password" if name.tells == Tells.PASSWORD else "secret"
    for link, vouches in _LINKS.items():
        if link is _OTHER_FIELD and not _is_field(name, text):
            continue
        if not (found := _compiled(link).match(text, name.end)):
            continue
        for span, most in _readings(name, found, syntax):
            if is_secret(text[slice(*span)], min(name.tells, vouches, most)):
                return Hit(*span, kind)
            if _is_generated(text, span, syntax):
                return Hit(*span, kind, in_code=_might_run(name, text, span, syntax))
    if syntax.family == "prose" and text[name.start : name.end].isalpha():
        return _in_a_sentence(name, text, kind)
    return None


def _in_a_sentence(name: Name, text: str, kind: str) -> Hit | None:
    """As in "the password has been set to VALUE"."""
    for word in islice(_compiled(_NEXT_WORD).finditer(text, name.end, name.end + 200), 8):
        if "\n" in text[name.end : word.start()]:
            break
        if is_name(word[1]) or is_commit(word[1]) or re.match(_IDENTIFIER, word[1]):
            continue
        if is_secret(word[1], min(name.tells, Tells.KEY)):
            return Hit(*word.span(1), kind)
    return None


def _is_generated(text: str, span: Span, syntax: Syntax) -> bool:
    """It is a whole literal or setting, and a generator's work, though it may read as code."""
    start, end = span
    value, quotes = text[start:end], text[start - 1 : start] + text[end : end + 1]
    if quotes not in ('""', "''"):
        is_key = syntax.family == "settings" and len(value) >= 32 and " " not in value
        return is_key and is_generated(value)
    if quotes == '""' and syntax.expands and re.search(_EXPANDED, value):
        return False
    return is_generated(value)


def _might_run(name: Name, text: str, span: Span, syntax: Syntax) -> bool:
    """What stands above a hunk could make code of it, so it may not be masked unseen."""
    value, quote = text[slice(*span)], text[span[0] - 1]
    if syntax.family == "prose":
        return False
    if syntax.family != "source":
        return is_command(value) or "{{" in value or "<%" in value
    if re.search(_LEAVES_ITS_PLACE, value) or (syntax.backticks and re.search(_IN_MARKUP, value)):
        return True
    # If its first quote closed a string, a name in the same quotes would be bare, and not parse.
    may_close = syntax.long_strings and text[name.end] != quote
    return may_close and bool(re.match(_GOES_ON, value))


def _is_field(name: Name, text: str) -> bool:
    before = text[max(name.start - 24, 0) : name.start]
    if before.endswith(('"', "'", ">", ": ", "/", "name ", "set ")):
        return bool(re.search(r"(?i)(?:name|key|id|variable|set)\b[\w/\"' =:>]*$", before))
    return text.startswith((":\n", ":\r\n", '": {'), name.end)


def _readings(name: Name, link: re.Match[str], syntax: Syntax) -> Iterator[tuple[Span, Tells]]:
    """Where the value may end, the longest first, and how much the name can tell of each."""
    text, at = link.string, link.end()
    if scheme := _SCHEME.match(text, at):
        at = scheme.end()
    elif quoted := _QUOTED.match(text, at):
        if syntax.backticks or "`" not in quoted[1]:
            yield quoted.span(2), Tells.PASSWORD
        return
    if link[0].endswith((">", "[")) and not link[0].endswith("=>"):
        if element := _ELEMENT.match(text, at):
            yield element.span(1), Tells.PASSWORD
        return
    is_entry = syntax.family == "settings" and _is_entry(name, link)
    if is_entry and (rest := _REST_OF_LINE.match(text, at)):
        yield rest.span(1), Tells.PASSWORD
    word = _WORD.match(text, at)
    if not word or text.startswith(("(", "["), word.end()):
        return
    end = at + len(word[0].rstrip(".:*" if syntax.family == "prose" else ""))
    # In running text or code, what follows a name is more often a variable than a word chosen.
    is_variable = link[0] == "=" and re.fullmatch(r"[A-Z\d_]+|--.*", text[name.start : name.end])
    yield (at, end), Tells.PASSWORD if is_variable else Tells.KEY


def _is_entry(name: Name, link: re.Match[str]) -> bool:
    """The name starts a line of a settings file, so its value runs to the line's end."""
    before = link.string[max(name.start - 80, 0) : name.start].rpartition("\n")[2]
    if "\n" in link[0]:
        return True
    return bool(re.fullmatch(r"""[\ufeff\s#;-]*(?:export |Environment=)?["']?""", before))


def _encoded_values(text: str) -> Iterator[Hit]:
    """As in a Kubernetes Secret, whose `kind` a hunk seldom shows. A script would have spaces."""
    for found in re.finditer(_YAML_BASE64, f"\n{text}"):
        if len(found[1]) % 4 == 0 and re.fullmatch(rb"[!-~]+\n?", b64decode(found[1])):
            yield Hit(found.start(1) - 1, found.end(1) - 1, "base64")


def _columns(text: str) -> Iterator[Hit]:
    """The cells of a table that stand under a telling heading."""
    for table in re.finditer(_TABLE, text):
        headings, *rows = table[0].split("\n")
        tells = [what_it_tells(heading) for heading in headings.split(table[1])]
        start = table.start() + len(headings) + 1
        for row in rows:
            cells = row.split(table[1])
            if len(cells) == len(tells):
                yield from _secret_cells(cells, tells, start)
            start += len(row) + 1


def _secret_cells(cells: list[str], tells: list[Tells], start: int) -> Iterator[Hit]:
    for cell, told in zip(cells, tells, strict=True):
        value = cell.strip(' \r"`')
        if told and is_secret(value, min(told, Tells.KEY)):
            first = start + cell.index(value)
            yield Hit(first, first + len(value), "secret")
        start += len(cell) + 1
