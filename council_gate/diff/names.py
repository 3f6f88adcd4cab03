"""What names say: the identifiers in a text, and what a file is for."""

import re
from functools import lru_cache

PATHS_KEPT = 1 << 15
"""Context asks about the same paths over and over."""
_IDENTIFIER = r"\b[^\W\d]\w*"
_ONLY_WORDS = bytes(n if n > 127 or chr(n).isalnum() or chr(n) == "_" else 32 for n in range(256))
_PROSE = (".md", ".markdown", ".rst", ".adoc", ".lock", "-lock.json", "-lock.yaml", ".sum")
_TEST_FOLDER = r"(?i)(?:^|/)(?:tests?|specs?|__tests__|[^/]*\.(?:unit)?tests?)/"
_TEST_AFFIX = (
    r"^(?i:test)[_-]|^Test(?=[A-Z])|[._-](?i:tests?|spec|unittest)$|(?<=\w)(?:Tests?|Spec)$"
)


def distinct(text: str) -> str:
    """Each run of non-space characters once, in order: far less for a pattern to walk."""
    return " ".join(dict.fromkeys(text.split()))


def identifiers(text: str) -> set[str]:
    # The pattern is slow, so it gets only the odd words, and each of them once.
    words = set(text.encode(errors="replace").translate(_ONLY_WORDS).decode().split())
    found = {word for word in words if word.isascii() and not word[0].isdigit()}
    return found.union(re.findall(_IDENTIFIER, " ".join(words - found)))


def words_in(data: bytes) -> list[bytes]:
    """Of a whole file, with no decoding."""
    return data.translate(_ONLY_WORDS).split()


def stem(path: str) -> str:
    """The file's name without its last extension."""
    name = path.rpartition("/")[2]
    return name.rpartition(".")[0] or name


@lru_cache(PATHS_KEPT)
def subject(path: str) -> str:
    """The stem without test affixes: `rows` for rows.py, test_rows.py and rows.spec.ts."""
    return re.sub(_TEST_AFFIX, "", stem(path)) or stem(path)


@lru_cache(PATHS_KEPT)
def is_test(path: str) -> bool:
    return subject(path) != stem(path) or bool(re.search(_TEST_FOLDER, path))


def is_prose(path: str) -> bool:
    """Documents and lock files: no program breaks on what stands around a change in them."""
    path = path.lower()
    return path.endswith(_PROSE) or (path.endswith(".txt") and path.startswith(("doc/", "docs/")))
