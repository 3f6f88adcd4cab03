"""Finds providers' credentials with kingfisher, offline: its validators are never made.

Every such credential holds a long run of characters that spells no words. Text without one is not
scanned, so most runs never load the scanner.
"""

import re
from base64 import urlsafe_b64decode
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import partial
from threading import Lock, Thread
from typing import TYPE_CHECKING

from council_gate.domain.errors import GateError
from council_gate.redaction.hits import Hit, Scan, as_ascii
from council_gate.redaction.names import Tells, is_about_a_checksum, what_it_tells
from council_gate.redaction.private_keys import private_keys
from council_gate.redaction.random_runs import has_random_run
from council_gate.redaction.rule_cache import SHIPPED, rule_cache
from council_gate.redaction.values import entropy, is_made_up, is_name, is_placeholder, is_random

if TYPE_CHECKING:
    from kingfisher_sdk.core import Finding
    from kingfisher_sdk.scanner import Scanner

WINDOW = 6000
OVERLAP = 1500

_NAME_BEFORE = r"""([\w./@-]+)[\\"'`\])]*\s*(?:[:=>,|?]+|\()?[\\"'`\s]*$"""
# A Google key in a Firebase or Maps client's settings is public by design.
_CLIENT_SETTINGS = r"(?i)firebase|authDomain|current_key|GCM_SENDER_ID|maps\.google|geo\.API_KEY"

_loading = Lock()
_loaded: "list[Scanner]" = []


def scanner(env: Mapping[str, str]) -> Scan:
    return partial(_scan, env)


def needs_the_scanner(text: str) -> bool:
    return has_random_run(as_ascii(text))


def load_ahead(env: Mapping[str, str]) -> None:
    """Loading runs outside Python's lock, so it can overlap the rest of a run's start."""

    def load() -> None:
        with suppress(GateError):  # The first scan will say why.
            _engine(env)

    if not _loaded:
        Thread(target=load).start()


def _engine(env: Mapping[str, str]) -> "Scanner":
    with _loading:
        if not _loaded:
            _loaded.append(_load(env))
    return _loaded[0]


def _load(env: Mapping[str, str]) -> "Scanner":
    # With its rules, a third of the program's memory.
    from kingfisher_sdk.rules import Rules
    from kingfisher_sdk.scanner import Scanner

    if not (rules := SHIPPED / "rules.yml").is_file():
        raise GateError(
            "The secret scanner's rules are missing, so nothing can be sent safely. "
            "Install council-gate again (in a checkout: pip install -e .)."
        )
    with rule_cache(env) as folder:
        # With no DetectionPolicy, an "ignore" comment in a change hides nothing.
        return Scanner(Rules([rules], builtins=False, confidence="low", cache_dir=folder))


def _scan(env: Mapping[str, str], text: str) -> list[Hit]:
    data = as_ascii(text).replace(b"\0", b" ")  # NULs would make it guess UTF-16.
    hits = set[Hit]()
    for start, end in _windows(data):
        if has_random_run(data[start:end]):
            for match in _engine(env).scan(data[start:end]):
                hits.update(_hits(match, text, start))
    return sorted(hits)


def _windows(data: bytes) -> Iterator[tuple[int, int]]:
    """Some rules take quadratic time, so a long text is read in pieces, cut at white space."""

    if len(data) <= WINDOW:
        yield 0, len(data)
        return

    def cut(at: int) -> int:
        space = re.compile(rb"\s").search(data, at)
        return space.start() if space else len(data)

    start = 0
    while start < len(data):
        following = cut(start + WINDOW)
        yield start, cut(following + OVERLAP)
        start = following


def _hits(match: "Finding", text: str, offset: int) -> Iterator[Hit]:
    weight, least_entropy = match.rule_name.split()
    if weight == "partner" or entropy(match.secret) < float(least_entropy):
        return
    kind = re.sub(r"^\w+\.(secrets/)?|\.\d+$", "", match.rule_id)
    start, end = offset + match.location["start_offset"], offset + match.location["end_offset"]
    if kind == "private-key":
        # In the clear, private_keys.py finds it: this rule takes in any code between markers.
        if match.is_base64_encoded and any(hit.certain for hit in private_keys(match.secret)):
            yield Hit(start, end, kind, certain=True)
        return
    first, last = _secret_part(kind, match.secret)
    value = match.secret[first:last]
    if is_placeholder(value):
        return
    name = _name_before(text, start)
    is_checksum = re.fullmatch(r"[\da-f]+", value) and is_about_a_checksum(name)
    if weight != "proof" and (is_name(value) or is_checksum):
        return
    is_real = not is_made_up(value) and not is_name(value)
    certain = is_real and _proves(weight, value, name, text, start)
    if match.is_base64_encoded:
        first, last = _encoded_part(text[start:end], value)
    yield Hit(start + first, start + last, kind, certain)


def _name_before(text: str, start: int) -> str:
    found = re.search(_NAME_BEFORE, text[max(start - 80, 0) : start].rpartition("\n")[2])
    return found[1] if found else ""


def _secret_part(kind: str, matched: str) -> tuple[int, int]:
    """Some rules match a whole setting. Only the secret in it is masked."""
    if "connection-string" in kind:
        within = r"SharedAccessKey=([^;]+)|^[^:]*:(?!//)[\"']?([^\s\"']*)"
        if part := re.search(within, matched):
            return part.span(part.lastindex or 0)
    last = (matched.split() or [""])[-1].strip("\"'")
    start = matched.rindex(last)
    return start, start + len(last)


def _encoded_part(encoded: str, value: str) -> tuple[int, int]:
    """Else one password inside a payload would hide all of the payload."""
    data = encoded.rstrip("=")
    decoded = urlsafe_b64decode(data + "A" * (-len(data) % 4))
    start, last = decoded.find(value.encode()), decoded.rfind(value.encode())
    end = -(-(last + len(value)) * 4 // 3)
    return (0, len(encoded)) if start < 0 else (start * 4 // 3, end)


def _proves(weight: str, value: str, name: str, text: str, start: int) -> bool:
    if value.startswith("AIza"):
        return not re.search(_CLIENT_SETTINGS, text[max(start - 300, 0) : start + 300])
    if weight != "named":
        return weight == "proof"
    if not is_random(value) and len(re.findall(r"\d+", value)) < 3:
        return False
    least = Tells.LITTLE if name.lower().endswith("key") else Tells.KEY
    return name == "Bearer" or what_it_tells(name) >= least
