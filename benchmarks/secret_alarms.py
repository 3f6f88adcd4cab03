"""What the redactor misses of planted secrets, and what it masks and blocks in real code.

    python benchmarks/secret_alarms.py [--list] [FOLDER ...]

The secrets are planted in the forms in secret_forms/. Real code is put to it twice: each file as
newly added, and cut into hunks that may start anywhere. tree-sitter, which the redactor does not
use, says whether a mask lies on code. With no folder it reads libraries that the dev extra
installs, chosen because they handle keys, tokens and passwords all the time.
"""

import argparse
import base64
import os
import random
import re
import string
import sysconfig
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from ast_grep_py import SgRoot

from council_gate.domain.change import Change, FileChange, Hunk
from council_gate.domain.masks import MASK_PATTERN
from council_gate.redaction.redact import Redactor
from council_gate.redaction.scanner import scanner

LIBRARIES = (
    "anthropic cryptography github google/auth google/oauth2 httpx jwt keyring nacl pydantic "
    "requests urllib3"
)
GRAMMARS = {
    ".py": "python",
    ".js": "javascript",
    ".ts": "typescript",
    ".go": "go",
    ".java": "java",
    ".kt": "kotlin",
    ".cs": "csharp",
    ".rs": "rust",
    ".rb": "ruby",
    ".php": "php",
    ".c": "c",
    ".sh": "bash",
}
OTHERS = (".md", ".json", ".yml", ".yaml", ".toml", ".xml", ".properties")
HUNK_LINES = 12
DRAWS = 10
WORDS = ("Harbor", "Falcon", "Winter", "Maple", "Copper", "Tiger", "Lisbon", "Orchid")


def redactor() -> Redactor:
    return Redactor(scanner(os.environ), ["an-own-key-that-is-nowhere"])


def as_added(path: str, lines: list[str], size: int, first: int = 1) -> FileChange:
    hunks = []
    for at in range(0, len(lines), size):
        added = tuple(f"+{line}" for line in lines[at : at + size])
        hunks.append(Hunk(old_start=at + first, new_start=at + first, lines=added))
    return FileChange(path=path, hunks=tuple(hunks))


def shown(file: FileChange) -> list[str]:
    return [line[1:] for hunk in file.hunks for line in hunk.lines]


def drawn(kind: str, pick: random.Random) -> str:
    """A password as a person or a password manager makes it, or a key."""
    letters = string.ascii_letters + string.digits
    if kind == "PASSWORD":
        chosen = f"{pick.choice(WORDS)}{pick.randint(10, 2030)}{pick.choice(['', '!', '_x'])}"
        generated = "".join(pick.choices(letters + "!%*-_", k=pick.randint(12, 20)))
        return pick.choice([chosen, generated])
    hexadecimal = pick.randbytes(pick.choice([16, 20, 32])).hex()
    encoded = base64.b64encode(pick.randbytes(32)).decode()
    return pick.choice([hexadecimal, encoded, "".join(pick.choices(letters, k=32))])


def planted(forms: Path, listed: bool) -> None:
    """Every other draw stands in the middle of its file. No six characters of it may be left."""
    tried, masked = Counter[str](), Counter[str]()
    for form in re.split(r"(?m)^=== ", forms.read_text("utf-8"))[1:]:
        heading, _, text = form.rstrip("\n").partition("\n")
        group, path = heading.split()
        [kind] = set(re.findall(r"«(\w+)»", text))
        for draw in range(DRAWS):
            secret = drawn(kind, random.Random(f"{form} {draw}"))
            lines = text.replace(f"«{kind}»", secret).split("\n")
            file = as_added(path, lines, len(lines), first=1 + draw % 2 * 40)
            change, _ = redactor().change(Change(files=(file,)))
            left = "\n".join(shown(change.files[0]))
            pieces = (secret[at : at + 6] for at in range(len(secret) - 5))
            leaked = any(piece in left and piece not in text for piece in pieces)
            tried[group] += 1
            masked[group] += not leaked
            if leaked and listed:
                print(f"  leaked from {path}: {left!r}")
    for group in tried:
        print(f"  {group}: {masked[group]} of {tried[group]}")
    share = masked.total() / tried.total()
    print(f"  planted secrets masked: {masked.total()} of {tried.total()} ({share:.1%})")


def masked_spans(before: list[str], after: list[str]) -> Iterator[tuple[int, int, int]]:
    """The line number and the offsets in the file of each value that a mask replaced."""
    offset = 0
    for number, (line, masked) in enumerate(zip(before, after, strict=True), 1):
        if line != masked:
            found = re.fullmatch("(.+?)".join(map(re.escape, re.split(MASK_PATTERN, masked))), line)
            for start, end in found.regs[1:]:
                yield number, offset + start, offset + end
        offset += len(line) + 1


def on_code(root, start: int, end: int) -> bool:
    node, inside = root, []
    while node:
        inside = []
        for child in node.children():
            span = child.range()
            if span.start.index < end and start < span.end.index:
                inside.append(child)
        if len(inside) != 1 or inside[0].range().start.index > start:
            break
        if inside[0].range().end.index < end:
            break
        node = inside[0]
    runs = r"interpolat|substitution|expansion|variable|command_name"
    if any(re.search(runs, child.kind()) for child in inside):
        return True
    kinds = [node.kind(), *(above.kind() for above in node.ancestors())]
    if kinds[0] in ("word", "number", "concatenation") and "program" in kinds:  # Of a shell.
        return kinds[1] == "command_name"
    for kind in kinds:
        if re.search(runs, kind):
            return True
        if re.search(r"string|char|comment|heredoc|nowdoc|text_block", kind):
            return False
    return True


def real_code(texts: dict[str, str], size: int, listed: bool) -> None:
    files = tuple(as_added(path, text.split("\n"), size) for path, text in texts.items())
    start = time.process_time()
    change, credentials = redactor().change(Change(files=files))
    print(f"  redacted in {time.process_time() - start:.2f} s of CPU")
    masked, code = set(), set()
    for before, after in zip(files, change.files, strict=True):
        lines = shown(after)
        spans = list(masked_spans(shown(before), lines))
        grammar = GRAMMARS.get(Path(before.path).suffix)
        root = SgRoot(texts[before.path], grammar).root() if spans and grammar else None
        for number, first, last in spans:
            where = f"{before.path}:{number} {texts[before.path][first:last][:40]}"
            where += f" in {lines[number - 1].strip()[:110]}"
            masked.add((before.path, number, where if listed else ""))
            if root and on_code(root, first, last):
                code.add(where)
    alarms = {
        "lines masked": list({(path, number): where for path, number, where in masked}.values()),
        "masks on code": code,
        "files left unread": [f"{f.path}: {f.unreadable}" for f in change.files if f.unreadable],
        "blocking credentials": [f"{f.path}:{f.line} {f.title}" for f in credentials],
    }
    for name, found in alarms.items():
        print(f"  {name}: {len(found)}", *(sorted(found) if listed else ()), sep="\n    ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--list", action="store_true", help="show each leak and alarm")
    arguments = parser.parse_args()
    for forms in sorted(Path(__file__).with_name("secret_forms").iterdir()):
        print(f"forms of {forms.name}")
        planted(forms, arguments.list)

    installed = [Path(sysconfig.get_path("purelib"), name) for name in LIBRARIES.split()]
    folders = arguments.folders or installed
    if missing := [top for top in folders if not top.is_dir()]:
        parser.error(f"{missing[0]} is no folder. The default ones come with `make test`.")
    texts = {
        str(path.relative_to(top.parent)): path.read_text("utf-8", "replace")
        for top in folders
        for path in sorted(top.rglob("*"))
        if path.suffix in (*GRAMMARS, *OTHERS) and path.is_file()
    }
    count = sum(text.count("\n") for text in texts.values())
    print(f"{count:,} lines in {len(texts):,} files, each whole")
    real_code(texts, count + 1, arguments.list)
    print(f"in hunks of {HUNK_LINES} lines")
    real_code(texts, HUNK_LINES, arguments.list)


if __name__ == "__main__":
    main()
