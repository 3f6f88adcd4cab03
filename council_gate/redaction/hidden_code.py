"""Whether a masked setting may be code, which a mask must not hide unnoticed.

Nothing tells `open sesame` from `make deploy`, so a value is code unless it is plainly data.
"""

import re

from council_gate.redaction.names import what_it_tells, words_of
from council_gate.redaction.setting_lines import HOLE, Value
from council_gate.redaction.templates import TIGHT_TAG
from council_gate.redaction.values import (
    is_call,
    is_command,
    is_generated,
    is_key_like,
    is_password_like,
)

# The last word of a key.
_RUNS = (
    r"run|scripts?|shell|\w*commands?|cmd|entrypoint|args|exec|hooks?|program|helper|askpass"
    r"|editor|pager|process|eval"
)
_HOLDS_DATA = (
    r"name|title|description|label|subject|message|note|comment|phrase|seed|pins?|codes?|answer"
    r"|users?|hosts?|domains?|scopes?|roles?|groups?|dir|directory|folder|path|\w*file|root|home"
)
_EXPANDS = rf"\$\(|`.*`|\$\{{?IFS|{TIGHT_TAG}"
_MORE_THAN_A_WORD = r"""[`<>]|[;|&](?!\w+=|$)"""
_OPTION = r"^--[a-z]|^-[a-z]+[:=]|\s--?[A-Za-z]|^-[A-Za-z]\S*\s"
_PROGRAM_FILE = r"/s?bin/|\.(?:\w{0,2}sh|py|rb|pl|[cm]?js|php|exe|bat|cmd|ps1|so|dll|dylib|jar)$"
_FOLDER_OF_DATA = r"data|db|logs?|tmp|cache|storage|uploads|certs?|public|static|config"
_RELATIVE_PATH = rf"(?!.*/(?:{_FOLDER_OF_DATA})\b)[.~]{{1,2}}/[^.]*[^./]"
_DATA = r"(?i:true|false|yes|no|on|off)|[\d\W]*|[\w+]+://\S+|[\w.+-]+@[\w.-]+"
# Programs have names in lower case, or such as Remove-Item. SQL is in capitals.
_NO_PROGRAM = r"(?=.*[A-Z])(?=.*[a-z\d])(?![A-Za-z]+-[A-Za-z]+$)[^/\\$=\"'\0]+=*"
_PROGRAM_ALONE = r"\(.*|[a-z][a-z_+-]*[\d.]*(?:[;|&].*)?|.*[/\\$\0].*|[A-Za-z]+-[A-Za-z]+"
_NAMES_A_FILE = r"/|\.[A-Za-z]+$"
# As in `Server=db;User Id=sa`, where the space parts no command.
_CONNECTION_FIELD = r"""(?:^["']?|; ?)[A-Z][a-z]+(?: [A-Za-z]+){0,3}="""
_SENDER = rf" <[\w.+{HOLE}-]+(?:@[\w.{HOLE}-]+|(?<={HOLE}))>(?=['\"]?$)"
_PLACEHOLDER = r"<[\w .-]+>"
_NEARBY = 200


def may_be_code(value: Value, text: str) -> bool:
    with_quotes = re.sub(_SENDER, "", text[value.start : value.end].strip(" \t"))
    with_quotes = re.sub(_CONNECTION_FIELD, lambda field: field[0].replace(" ", ""), with_quotes)
    written = with_quotes.strip("\"'")
    if value.in_comment or re.fullmatch(_PLACEHOLDER, written):
        return False
    if re.search(_EXPANDS, written) or (value.is_bare and _shell_finds_a_command(with_quotes)):
        return True
    words = written.split()
    is_a_password = written != with_quotes and len(words) == 1 and _holds_data(value)
    if is_command(written) and not is_a_password:
        return True
    if is_generated(written) or all(map(_is_data, words)):
        return False
    if is_call(written) or re.search(_OPTION, written) or is_run(value, text):
        return True
    if _holds_data(value):
        return "/" in written and bool(re.search(_PROGRAM_FILE, written))
    if value.is_item and not value.key:  # A `command:` may be out of sight.
        is_a_password = is_password_like(written) and _is_no_program(written)
        return not is_a_password or bool(re.search(f"{_PROGRAM_FILE}|{_NAMES_A_FILE}", written))
    return _reads_as_a_command(words, value.is_item)


def _shell_finds_a_command(written: str) -> bool:
    later_words = re.split(r"[ \t]+", written)[1:]
    return bool(re.search(_MORE_THAN_A_WORD, written)) or not all(map(_is_no_program, later_words))


def _reads_as_a_command(words: list[str], is_item: bool) -> bool:
    first, *arguments = words
    if HOLE in first and not all(map(_is_no_program, arguments)):
        return True  # A template may name the program.
    if arguments:
        files = (word for word in arguments if re.search(_NAMES_A_FILE, word))
        return not _is_no_program(first) or not all(map(_is_data, files))
    if re.search(_PROGRAM_FILE, first):
        return True
    # The items of a list may be a command's words.
    return bool(re.fullmatch(_PROGRAM_ALONE if is_item else _RELATIVE_PATH, first))


def is_run(value: Value, text: str) -> bool:
    keys = value.key.split(HOLE)  # A template may choose among several.
    if words_of(value.key)[-1:] == ["value"]:  # Its name is another field, before or after it.
        keys += re.findall(r"\w+", text[max(value.start - _NEARBY, 0) : value.end + _NEARBY])
    return any(map(_names_a_command, set(keys)))


def _names_a_command(key: str) -> bool:
    words = words_of(key)
    if words[-2:] == ["command", "line"]:
        return True
    return bool(words and words[-2:] != ["dry", "run"] and re.fullmatch(_RUNS, words[-1]))


def _holds_data(value: Value) -> bool:
    last = "".join(words_of(value.key)[-1:])
    return bool(what_it_tells(last) or re.fullmatch(_HOLDS_DATA, last))


def _is_data(word: str) -> bool:
    if word.startswith((".", "~", "-")):
        return not re.search(r"\w", word)
    return bool(re.fullmatch(_DATA, word)) or is_key_like(word)


def _is_no_program(word: str) -> bool:
    return _is_data(word) or bool(re.fullmatch(_NO_PROGRAM, word))
