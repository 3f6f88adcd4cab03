"""Derives the scanner's rules from kingfisher's. Run when the package is built, never after.

A rule's name is replaced by its weight and the least entropy of a match. The weight says what a
match proves:

    proof    its shape alone shows a provider's credential
    named    a credential if the line calls it one; else only masked
    masked   may be a secret, and never blocks
    partner  not a secret: an account or a host, which another rule needs nearby
"""

import json
import re
import shutil
import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import yaml
from kingfisher_sdk import Rules, _native

Json = dict[str, Any]

_GZIP_START, _GZIP = b"\x1f\x8b\x08", 16 + zlib.MAX_WBITS
_BUNDLE_START = b"KFRULES\x01"
_ENTRY = struct.Struct("<IQ")
"""The sizes of a file's name and of its content, which follow."""
_DEFAULTS: Json = {
    "visible": True,
    "confidence": "medium",
    "depends_on_rule": [],
    "betterleaks_filter": None,
    "betterleaks_secret_group": None,
}

# These match whole documents, URLs or commands. Another rule or a guess finds the secret in them.
_DROPPED = (
    r"gcp-service-account|gcp-application-default|jwt-base64|tf-password|mongodb-connection"
    r"|(bitbucket|codecatalyst|codecommit)credentials"
    r"|generic-credential-uri|curl-auth-user|nuget-config|kubernetes-secret"
)
# Their filters take a quarter of the loading time, and only leave a match to another rule.
_UNFILTERED = r"cloudflare-api-key|private-key$|slack-config"
_IDENTIFIER = r"-(id|url|host|name|domain|address|repository|username|public-key)(\.\d)?$"
# Not tied to a provider, or meant to be shipped to browsers and phones.
_NEVER_BLOCKS = (
    r"generic|jwt|curl-auth|-id$|-pub-|public-key|-test-"
    r"|browser-api|posthog-project|mapbox|algolia|configcat|devcycle-(client|mobile)"
    r"|contentful-delivery|twilio|session-cookie|incoming-mail-address"
)
# Prefixes so short that ordinary code and base64 data have them too.
_WEAK_SHAPE = r"square-access|vault-service|facebook"
_AFTER_A_NAME = r"\(\?:=\|>\||\.\{0,\d+\}\?"

# Upstream ends a token only at a quote, a space or a semicolon, and misses one in a call, an XML
# element, a query string or a sentence.
_END = r"""(?:\\?['"\x60]|[\s;]|\\[nr]|$)"""
_WIDER_END = r"""(?:\\?['"\x60]|[\s;,)<>&?#@*|\]}]|[.:](?:\s|$)|\\[nr]|$)"""
# A pattern's first group is taken for the secret, which here would be five characters of it.
_STRAY_GROUP = ("([a-z0-9]{4}-){3}", "(?:[a-z0-9]{4}-){3}")

_AWS_ID, _AWS_SECRET = "betterleaks.aws-access-token", "betterleaks.aws-secret-access-key"
_OWN = [
    ("google-refresh-token", "proof", r"\b(1//0[\w-]{60,})"),
    (
        "aws-secret-access-key.1",
        "proof",
        r"""\bA[KS]IA[A-Z2-7]{16}["'\s,:]{1,60}([A-Za-z0-9/+]{40})""" + _WIDER_END,
    ),
]


def build(folder: Path) -> None:
    """Writes the rules, and beside them their compiled form for this kind of processor."""
    # kingfisher writes only to a private folder, which a checkout need not be.
    with TemporaryDirectory() as private:
        rules = Path(private, "rules.yml")
        rules.write_text(json.dumps({"rules": list(_rules())}, separators=(",", ":")), "ascii")
        Rules([rules], builtins=False, confidence="low", cache_dir=private)
        for stale in folder.glob("*.vscdb"):
            stale.unlink()
        for built in Path(private).iterdir():
            shutil.copyfile(built, folder / built.name)


def upstream_rules() -> dict[str, Json]:
    """By id. To have kingfisher list them takes five times as long, as it compiles them first."""
    bundle, at, rules = _bundle(), len(_BUNDLE_START), []
    while at + _ENTRY.size <= len(bundle):
        name_size, size = _ENTRY.unpack_from(bundle, at)
        at += _ENTRY.size + name_size
        rules += yaml.load(bundle[at : at + size], yaml.CSafeLoader)["rules"]
        at += size
    return {rule["id"]: _DEFAULTS | rule for rule in sorted(rules, key=lambda rule: rule["id"])}


def _bundle() -> bytes:
    """kingfisher's rule files, which its library holds as one gzip stream."""
    library = memoryview(Path(_native.__file__).read_bytes())
    for start in re.finditer(_GZIP_START, library):
        with suppress(zlib.error):
            data = zlib.decompressobj(_GZIP).decompress(library[start.start() :])
            if data.startswith(_BUNDLE_START):
                return data
    raise RuntimeError("This version of kingfisher keeps its rules in another form.")


def _rules() -> Iterator[Json]:
    upstream = upstream_rules()
    shared = list(_alternatives(upstream[_AWS_SECRET]["betterleaks_filter"]["left"]))
    # Of an AWS pair it is the secret half that must not be added, so that half needs the other.
    [needs] = upstream[_AWS_ID]["depends_on_rule"]
    upstream[_AWS_ID] |= {"depends_on_rule": [], "visible": False}
    upstream[_AWS_SECRET] |= {"depends_on_rule": [needs | {"rule_id": _AWS_ID}], "visible": True}
    for number, found in enumerate(upstream.values()):
        if re.search(_DROPPED, found["id"]):
            continue
        pattern = found["pattern"].replace(_END, _WIDER_END).replace(*_STRAY_GROUP)
        # Parsing filters is most of the time that loading takes. So the scanner itself tests for
        # what nearly all of them do: placeholders, low entropy and words.
        tests = [test for test in _alternatives(found["betterleaks_filter"]) if test not in shared]
        least = max(map(_least_entropy, tests), default=0)
        rule = _rule(found["id"], f"{_weight(found)} {least}", pattern)
        rule["betterleaks_secret_group"] = found["betterleaks_secret_group"]
        if not re.search(_UNFILTERED, found["id"]):
            rule["betterleaks_filter"] = _any_of([test for test in tests if not _measure(test)])
        yield rule | {"depends_on_rule": found["depends_on_rule"]}
        if found["depends_on_rule"]:  # Without its partner a secret is still masked.
            yield rule | {"id": f"gate.credential.{number}", "name": f"masked {least}"}
    for name, weight, pattern in _OWN:
        yield _rule(f"gate.{name}", f"{weight} 0", pattern)


def _rule(id: str, name: str, pattern: str) -> Json:
    # No rule is tied to a file name: the author of a change chooses those.
    return {"id": id, "name": name, "pattern": pattern, "betterleaks_secret_group": 0}


def _weight(rule: Json) -> str:
    if not rule["visible"]:
        return "partner" if re.search(_IDENTIFIER, rule["id"]) else "masked"
    if re.search(_NEVER_BLOCKS, rule["id"]):
        return "masked"
    weak = re.search(_AFTER_A_NAME, rule["pattern"]) or re.search(_WEAK_SHAPE, rule["id"])
    # The rules that come from Veles are all rated medium, however telling their prefix.
    doubted = rule["confidence"] != "high" and not rule["id"].startswith("veles.")
    return "named" if weak or doubted else "proof"


def _alternatives(condition: Json | None) -> Iterator[Json]:
    """A filter drops a match if any of these tests holds."""
    if condition and condition.get("operator") == "||":
        yield from _alternatives(condition["left"])
        yield from _alternatives(condition["right"])
    elif condition:
        yield condition


def _any_of(tests: list[Json]) -> Json | None:
    if len(tests) < 2:
        return tests[0] if tests else None
    return {"kind": "binary", "operator": "||", "left": tests[0], "right": _any_of(tests[1:])}


def _measure(test: Json) -> str:
    """What the test compares with a number, if it is the match's entropy or its share of words."""
    called = test.get("left", {}).get("callee", {}).get("value")
    return called if called in ("entropy", "tokenRatio") else ""


def _least_entropy(test: Json) -> float:
    return float(test["right"]["value"]) if _measure(test) == "entropy" else 0
