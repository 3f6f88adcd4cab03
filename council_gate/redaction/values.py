"""What a value's own spelling says: a secret, a stand-in for one, a name, or code."""

import math
import re
from collections import Counter

from council_gate.redaction.hits import KEY_SIZE, LONGEST
from council_gate.redaction.names import Tells, what_it_tells

# What is filled in later.
_REFERENCE = (
    r"\{.*\}|\$\{|\{\{|<%|%\(\w+\)|<[\w. -]+>|\\\(\w|\[masked:|^\$(?:[A-Za-z_:]+|\w*_\w*|[A-Z\d]+)$"
    r"|^%\w+%$|^%\d*[a-z]$|^@[\w.]+@$|^__\w+__$|^\[[A-Za-z _-]+\]$|^[:*&!@][a-z_.-]+$"
)
_PLACEHOLDER = (
    r"(?i:example|placeholder|redacted|change[_-]?(?:me|it)\b|replace[_-]?me|(?<![a-z\d])your[_-]"
    r"|x{6}|\*{3}|\.{3})"
)
# Could be somebody's password, but no provider issues it.
_MADE_UP = (
    r"(?i:(?<![a-z\d])(?:fake|dummy|mock|sample|invalid)(?![a-z\d]{8})|abcdefg|123456789|deadbeef)"
    r"|0{8}"
    # From the manuals of GitHub, Azurite and the Cosmos DB emulator.
    r"|16C7e42F292c|Eby8vdM02xNO|C2y6yDjf5/R"
)
_WORDS = re.compile(
    r"(?:[A-Z]?[a-z]{2,15}+(?![a-z])|[A-Za-z](?![A-Za-z\d])|[_.:/-]|\d{1,3}+(?![a-z])"
    r"|[A-Z]{2,14}+(?![A-Za-z]|\d+[A-Za-z])|[A-Z]{1,7}(?=[A-Z][a-z]{3})"
    r"|[A-Z]{1,3}\d{1,4}(?=[A-Z][a-z]{3}|[_.])|(?:I[dnsfpo]|To|O[fnr]|By|A[tsn]|No|Up|Db)(?![a-z]))++"
)
_UNPRONOUNCEABLE = re.compile(r"[b-df-hj-np-tv-xz]{6}|[B-DF-HJ-NP-TV-XZ]{7}|\d{7}")

_CALL = r"[a-z_]{3}\d*\((?:[\w.,$\"' /-]*+[()]|$)|^(?:[a-z_.]{3,}|ENV)\[[\w\"']+\]"
_COMMAND = (
    r"\$\([a-z_./ <]|`[a-z./].*`|[<>]\([a-z]|>[.~]{0,2}/[a-z.]"
    r"|[|;&] *(?:[.~]{0,2}/[a-z.]|[\w.-]+/[a-z]{2}|[a-z][a-z_-]+\d?(?:$|[ <>;|&.]))"
)
# In `"a"+b+"c"` read from its second quote, `+b+` seems to be a literal.
_BETWEEN_LITERALS = (
    r"(?:[-+.,;%|&)\]}<>*/=?:^ ]|(?:or|and|if|in|else)\b).*"
    r"(?:[-+.,;%|&(\[{<>*/=?:^ ]|\b(?:or|and|if|in|else))[bfr]?"
)
# Such as s3_bucket or aes-256-gcm.
_LABEL = (
    r"(?=[^A-Z]*$|[^a-z]*$)(?i:(?=.*[a-z]{3})"
    r"(?:(?:[a-z]++\d{0,3}+|\d{1,3}+|\d{8})[a-z]?(?:[_.:@-]++|$)){2,})"
)
_NO_PASSWORD = r"""[^!-~]|["\\]|^[^A-Za-z]*$|^[a-z_]{3,}=|\[\w-\w|a-z0-9|\[\d+\]"""
_BASE64 = r"[A-Za-z\d+/]{20,}=*"
# A version, a path, a host, an address, a pointer to a value, or an algorithm.
_SETTING = (
    r"[~^<>=v]*\d+(?:\.[\dx*]+)+(?:[-+/:][\w.]+)?|\d+(?:[a-z]{1,2}|-\d\d-\d\d.*)"
    r"|(?:[.~]{0,2}/|[A-Z]:\\+)?(?:[a-z_.@-]{2}[a-z\d_.-]*[/\\]+)+[\w.#@-]*|\.{0,2}/[a-z][\w.-]*"
    r"|(?:[\w.+-]+@)?(?:[a-z\d_-]+\.)+[a-z]{2,}\d{0,2}(?::\d+)?|[a-z]+:\d+"
    r"|[\w+:]+://.*|(?:npm|github|git|file|link|workspace|arn|urn|vault|env|classpath|jdbc):.*"
    r"|(?:sha|md)\d+[:-].*|ENC[\[(].*"
    r"|(?i:[a-z_/-]{0,12}(?:(?:(?:sha|md|aes|pbkdf|pbes|utf|utf8mb|nistp|latin|base|oauth|argon|chacha)-?\d{1,3}"
    r"|(?:\b[hrep]s|\b[apx]|ed|curve|secp|rsa)-?(?:128|192|256|384|448|509|512|25519))"
    r"[a-z_/+-]{0,12})+)"
)
_NO_SECRET = (
    r"(?i:true|false|null|none|nil|undefined|yes|no|off|required|optional|string|str|text|bool"
    r"|boolean|hidden|disabled|enabled|default|inherit|latest|prompt|auto|unset|empty|write|read)"
    r"|[A-Z][a-z?]+:?|[A-Z]+(?:_[A-Z]+)+|--?[a-z-]+|[\W_]+|[^\W\d]*[^\0-~][^\W\d]*:?"
)
# Another string's edge, an escape, a template or a range of letters.
_NOT_GENERATED = (
    r"""[^ -~]|["'\\]|\$\{[\w.:/~(), -]+\}|^\$\{.*\}$|\{\{.*\}\}|<[%?].*[%?]>|(?i:a-z|0-9)"""
)
_PASSPHRASE = r"(?!.*\b(?:the|not|for|and|you|your|with|must|pass\w*)\b)[a-z]{3,}(?: [a-z\d]{3,})+"


def is_placeholder(value: str) -> bool:
    return len(set(value)) < 3 or bool(re.search(f"{_REFERENCE}|{_PLACEHOLDER}", value))


def is_made_up(value: str) -> bool:
    return bool(re.search(_MADE_UP, value))


def is_name(value: str) -> bool:
    """It is spelt like an identifier: words that can be pronounced."""
    return bool(_WORDS.fullmatch(value)) and not _UNPRONOUNCEABLE.search(value)


def is_random(value: str) -> bool:
    """It changes between cases and digits more often than words do."""
    pieces = re.findall(r"[A-Z]++(?![a-z])|[A-Z]?[a-z]+|[A-Z]+|\d+", value)
    return sum(map(len, pieces)) <= 3.3 * len(pieces) and not is_name(value)


def entropy(value: str) -> float:
    """In bits for each character."""
    shares = [count / len(value) for count in Counter(value).values()]
    return -sum(share * math.log2(share) for share in shares)


def is_generated(value: str) -> bool:
    """A generator's mix of letters, digits and signs, which by chance may read as code."""
    if not 16 <= len(value) <= KEY_SIZE or re.search(_NOT_GENERATED, value):
        return False
    if value.count(" ") > len(value) / 12 or is_setting(value):
        return False
    if len(re.findall(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z])", value)) < 3:
        return False  # Such as a format, or a short command.
    signs = set(re.findall(r"[^\w ]", value))
    is_varied = entropy(value) >= 0.8 * math.log2(min(len(value), 40))
    return len(signs) >= 3 and is_varied and is_random(value)


def is_commit(value: str) -> bool:
    """Members must see what is pinned, so a mere hint of a secret does not mask such a value."""
    return bool(re.fullmatch(r"[\da-f]{7,12}|[\da-f]{40}", value))


def is_command(value: str) -> bool:
    return bool(re.search(_COMMAND, value))


def is_call(value: str) -> bool:
    return bool(re.search(_CALL, value))


def is_code(value: str) -> bool:
    """A shell or a program could run it, though it stands where a value does."""
    if re.fullmatch(_BASE64, value) and is_random(value):
        return False
    if is_call(value) or re.fullmatch(_BETWEEN_LITERALS, value):
        return True
    return is_command(value)


def is_setting(value: str) -> bool:
    if re.fullmatch(_BASE64, value) and is_random(value):
        return False
    return bool(re.fullmatch(_SETTING, value))


def is_password_like(value: str) -> bool:
    """It would pass for a password with no name beside it: not a word, and not a setting."""
    if len(value) < 6 or re.search(_NO_PASSWORD, value):
        return False
    if is_setting(value) or re.fullmatch(_LABEL, value):
        return False
    if is_name(value):  # Summer2024 and hunter22, but not base64.
        return bool(re.search(r"\d{4}|^[A-Za-z]{5,}\d+$|^[A-Z][a-z]+[A-Za-z_.-]*\d\d", value))
    if re.search(r"\d|[A-Za-z][!@#$%^&*]+[A-Za-z]|[A-Z].*[!@#$%^&*]", value):
        return True
    return len(value) >= 10 and is_random(value) and value not in (value.lower(), value.upper())


def is_key_like(value: str) -> bool:
    """It was drawn at random, and is long enough to be a key."""
    return bool(re.fullmatch(r"[\w+/.~-]{16,}=*", value)) and not (
        is_name(value) or is_setting(value)
    )


def is_secret(value: str, tells: Tells) -> bool:
    """Given how much the name beside it tells."""
    if not 4 <= len(value) <= LONGEST:
        return False
    if len(value) > KEY_SIZE:
        fits = tells > Tells.LITTLE and is_key_like(value)
    elif tells == Tells.LITTLE:
        fits = is_key_like(value)
    elif tells == Tells.KEY:
        fits = is_password_like(value)
    elif re.search(r"\s", value):
        fits = bool(re.fullmatch(_PASSPHRASE, value))
    else:
        fits = not (re.fullmatch(_NO_SECRET, value) or is_setting(value) or _is_label(value))
    return fits and not is_placeholder(value) and not is_code(value)


def _is_label(value: str) -> bool:
    """The name of a password's field, such as `new_password`."""
    if not is_name(value) or re.search(r"\d|super", value, re.IGNORECASE):
        return False
    return bool(what_it_tells(value))
