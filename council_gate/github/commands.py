"""`/council-gate ...` in what people write."""

import re
from typing import NamedTuple

from council_gate.domain.hashing import digest
from council_gate.github.payloads import Written

MAX_COMMANDS = 30
_COMMAND = r"(?im)^ {0,3}/council-gate(?!\S)[^\S\n]*([^\s:]*):?(.*)"
_HIDDEN = r"<!--.*?(?:-->|\Z)"
_FENCED = r"^([ \t]*+)[-+*>.)\d \t]*+(`{3,}+|~{3,}+).*?(?:^\1?[> ]{0,3}\2|\Z)"


class Command(NamedTuple):
    name: str
    argument: str
    source: Written

    @property
    def id(self) -> str:
        """A command that its author corrects is a new one."""
        return digest(self.source.node_id, self.name, self.argument)[:12]


class Rejection(NamedTuple):
    """Why a command did not count, to be said once where it was given."""

    id: str
    source: Written
    why: str


def commands_in(written: Written) -> list[Command]:
    if "/council-gate" not in (written.body or "").lower():
        return []
    commands = []
    for name, argument in re.findall(_COMMAND, said(written.body))[:MAX_COMMANDS]:
        commands.append(Command(name.lower(), argument.replace("\0", "").strip(), written))
    return list(dict.fromkeys(commands))


def said(body: str | None) -> str:
    """What is only shown as code, or is hidden from readers, is not said. A NUL stands for it."""
    return re.sub(f"(?ms){_HIDDEN}|{_FENCED}", "\0", body or "")


def gives_a_reason(text: str) -> bool:
    """A command that was pasted from the gate's own comment, as it stands, gives none."""
    return bool(re.search(r"\w", text)) and text.strip("<>[] ").lower() != "reason"
