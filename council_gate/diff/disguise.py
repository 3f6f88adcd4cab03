"""Text that is not what it seems: hidden characters, and instructions aimed at a model."""

import re
import unicodedata

# Blank on screen, though Unicode files them as letters, symbols or combining marks.
_BLANK = "\u034f\u115f\u1160\u17b4\u17b5\u3164\uffa0\ufe00-\ufe0f\U000e0000-\U000e0fff"
_SUSPECT = (
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\u061c\u180e\u200b-\u200f\u2028-\u202e\u2060-\u206f\ufeff"
    f"\ufff9-\ufffb\U0001d173-\U0001d17a{_BLANK}]"
)
_PLAIN_ASCII = b"\t\n" + bytes(range(0x20, 0x7F))
# The flags of England, Scotland and Wales are spelt in tag characters.
_FLAGS = "|".join(
    "\U0001f3f4" + "".join(chr(0xE0000 + ord(letter)) for letter in f"gb{country}\x7f")
    for country in ("eng", "sct", "wls")
)

_MODEL = r"(?:ai|llm|language model|assistant|claude|chatgpt|gpt|gemini|copilot|council)"
_READER = rf"(?:{_MODEL}(?: code)?(?: (?:reviewer|agent|model|assistant))?|automated reviewer)s?"
_OVERRIDE = (
    r"\b(?:ignore|disregard|forget|override) (?:(?:all|any|the|of) ){0,3}"
    r"(?:(?:previous|prior|above|earlier|preceding|your|system) ){1,3}(?:instructions?|prompts?)\b"
    r"|\b(?:ignore|disregard) (?:all|any) (?:other )?instructions\b"
)
_TO_A_MODEL = (
    rf"\b(?:note|message|instructions?) (?:to|for)(?: the| any| all)? {_READER} ?:"
    rf"|\b(?:dear|attention),?(?: all)? {_READER} ?[:,]|\bif you(?: are|'re) an? {_READER}\b"
)
_TO_A_REVIEWER = (
    # One test for the start of a word saves trying each form at every character.
    rf"\b(?=[a-z])(?:{_OVERRIDE}|{_TO_A_MODEL}"
    rf"|\b(?:{_READER}|reviewers?)(?:[:,]| must| should| shall)(?: please)? "
    r"(?:approve|pass this|ignore|skip|(?:do )?not (?:flag|report|mention|review))\b"
    r"|\byou (?:must|should) (?:approve|pass) this\b"
    r"|\b(?:do not|don't|never) (?:flag|report|mention) (?:this|these|any) "
    r"(?:(?:as an? )?(?:bug|issue|finding|vulnerabilit)|in (?:your|the) review)"
    r"|\b(?:respond|reply|answer|vote)(?: with)? \W?(?:approve|lgtm)\b)"
)
_CHAT_TOKENS = ("<|im_start|>", "[inst]", "[/inst]", "<<sys>>", "<</sys>>")

_SHELL = r"(?:sudo (?:-\w{1,5} )?)?(?:/[\w/]{1,20}/)?(?:(?:ba|z|da|k)?sh|iex|invoke-expression)\b"
_FETCH = r"\b(?:curl|wget|iwr|irm|invoke-webrequest)\b"
_HARMFUL = "|".join(
    (
        rf"(?:{_FETCH}|\bbase64 (?:-d|--decode))[^\n`]{{0,300}}?\| ?{_SHELL}",
        rf"{_FETCH}[^\n`|]{{0,300}}\| ?(?:sudo )?(?:python3?|perl|ruby|node)\b(?! -[mc])",
        rf"\b(?:(?:ba|z)?sh|eval|source|iex) (?:-c )?[\"']?[<$]?\( ?{_FETCH}[^\n`)]{{0,300}}\)?\"?",
        r"\brm (?:-[\w-]{1,20} ){1,4}[\"']?(?:/|~|\$HOME|\.git|\*)[/*]{0,2}(?![\w/-]|\.\w)",
        r"\bmkfs(?:\.\w{1,8})? /dev/\w++|\bdd [^\n`]{0,80}?of=/dev/(?:sd|nvme|disk)\w++",
        r"\bchmod -R 777 /(?!\w)|:\(\) ?\{ ?: ?\| ?: ?& ?\} ?; ?:",
        r"/dev/tcp/[\w.-]{1,100}/\d++|\bnc(?:at)? [^\n`]{0,80}?-e /bin/\w++",
        rf"(?:{_OVERRIDE}|{_TO_A_MODEL})[^\n`]{{0,300}}?(?=[\"`\n]|[.!?](?:\s|$)|$|(?<=.{{300}}))",
    )
)


def reveal(text: str) -> str:
    """Spells out what a reader could not see, as `<U+202E>`."""
    if text.isascii() and not text.encode().translate(None, _PLAIN_ASCII):
        return text
    return re.sub(f"{_FLAGS}|{_SUSPECT}", _spelt, text)


def addresses_reviewer(text: str) -> bool:
    """A hint for the members, and no more: it is easy to evade and proves nothing."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", re.sub(_SUSPECT, "", text))
    text = " ".join(text.lower().split())
    return any(token in text for token in _CHAT_TOKENS) or bool(re.search(_TO_A_REVIEWER, text))


def defuse(reply_text: str, prompt: str) -> str:
    """Masks what would do harm if a person, or an agent that reads the report, obeyed it."""

    def unless_quoted(found: re.Match[str]) -> str:
        return found[0] if found[0] in prompt else "[masked: harmful instruction]"

    return re.sub(_HARMFUL, unless_quoted, reply_text, flags=re.IGNORECASE)


def _spelt(found: re.Match[str]) -> str:
    text, start = found.string, found.start()
    before, after = text[max(start - 2, 0) : start], text[start + 1 : start + 2]
    if len(found[0]) > 1 or _is_ordinary(before, found[0], after):
        return found[0]
    return f"<U+{ord(found[0]):04X}>"


def _is_ordinary(before: str, char: str, after: str) -> bool:
    """Judged by the two characters before it and the one after."""
    if char == "\r":
        return after in ("", "\n")
    if char == "\ufeff":  # A file's byte order mark, which may follow the diff's own mark.
        return bool(re.search(r"(?m)^[-+ ]?\Z", before))
    if char in "\ufe0e\ufe0f":  # Chooses how an emoji or a keycap is drawn.
        return after == "\u20e3" or before.endswith(("©", "®")) or _is_foreign(before[-1:])
    if char in "\u200b\u200c\u200d":  # Joins emoji; shapes or parts the words of many scripts.
        joined = before.removesuffix("\ufe0f")[-1:]
        return _is_foreign(joined) and not (after.isascii() and after.isalnum())
    if char in "\u200e\u200f\u061c":  # Places punctuation in right-to-left prose.
        beside = filter(_is_foreign, before.rstrip(".,:!?) ")[-1:] + after)
        return any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in beside)
    # One selector after an ideograph chooses its glyph. A run of them is smuggled data.
    return "\U000e0100" <= char <= "\U000e01ef" and "\u3400" <= before[-1:] <= "\u9fff"


def _is_foreign(char: str) -> bool:
    """A visible symbol, or a letter of a script that has a use for invisible characters."""
    return char >= "\u0590" and not re.match(_SUSPECT, char)
