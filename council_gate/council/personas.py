"""Who looks at the change in which way."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import cycle

from council_gate.council.prompting import PROMPTS, text_of
from council_gate.domain.calls import Member
from council_gate.domain.change import FileChange
from council_gate.domain.errors import GateError, nearest
from council_gate.domain.hashing import digest

DEFAULT_ORDER = (
    "skeptic",
    "architect",
    "security",
    "pragmatist",
    "domain-expert",
    "devils-advocate",
    "optimist",
)
MAX_SEATS = 8
# Tried on each file's path and changed lines.
SPECIALTIES = {
    "sql": r"\.sql\b|migrat|\bselect\b.{1,200}\bfrom\b|insert into|delete from|(alter|drop) table",
    "auth": r"auth(?!or\b|ors\b)|login|passw|permission|credential|\bjwt\b|csrf|crypt",
    "concurrency": r"thread|mutex|semaphore|atomic|synchronized|\bgo func|\br?w?lock\b|asyncio",
    "ci": r"^\.github/(?:workflows|actions)/|\.gitlab-ci|jenkinsfile|dockerfile|^\.circleci/",
}


@cache
def _built_in() -> frozenset[str]:
    return frozenset(path.stem for path in (PROMPTS / "personas").iterdir())


def describe(persona: str, own: Mapping[str, str]) -> str:
    known = _built_in()
    if persona in own:
        return own[persona]
    if persona.lower() in known:
        return text_of(f"personas/{persona.lower()}")
    raise GateError(f"There is no persona '{persona}'. {nearest(persona, [*known, *own])}")


def cast(
    members: Sequence[Member], rotate_by: str | None = None, order: Sequence[str] = DEFAULT_ORDER
) -> tuple[Member, ...]:
    """Give a persona to each member that names none. `rotate_by` seeds a rotation of those."""
    named = {member.persona for member in members}
    free = cycle([name for name in order if name not in named] or order)
    dealt = [next(free) for member in members if not member.persona]
    if rotate_by is not None and len(dealt) > 1:
        step = 1 + int(digest(rotate_by), 16) % (len(dealt) - 1)
        dealt = dealt[step:] + dealt[:step]
    return tuple(m if m.persona else m._replace(persona=dealt.pop(0)) for m in members)


def specialties(files: Sequence[FileChange]) -> list[str]:
    """What the change touches, by the number of files."""
    texts = [_path_and_changed_lines(file).lower() for file in files]
    hits = {}
    for name, pattern in SPECIALTIES.items():
        if count := sum(1 for text in texts if re.search(pattern, text)):
            hits[name] = count
    return sorted(hits, key=lambda name: -hits[name])


def _path_and_changed_lines(file: FileChange) -> str:
    changed = [line for hunk in file.hunks for line in hunk.lines if not line.startswith(" ")]
    return "\n".join([file.path, *changed])


def with_specialist(members: tuple[Member, ...], files: Sequence[FileChange]) -> tuple[Member, ...]:
    """One more seat, on the first member's models, if the change calls for one."""
    wanted = [name for name in specialties(files) if all(m.persona != name for m in members)]
    if not wanted or len(members) >= MAX_SEATS:
        return members
    models = members[0].models
    return (*members, Member(f"{models[0].name}@{wanted[0]}", models, wanted[0]))
