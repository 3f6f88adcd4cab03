"""Who sits on the council: those named, else the best that the keys or this machine allow."""

from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager

from council_gate.app.run import Run
from council_gate.config.settings import Settings
from council_gate.council.personas import MAX_SEATS, cast, with_specialist
from council_gate.domain.calls import Council, Member
from council_gate.domain.change import FileChange
from council_gate.domain.errors import GateError
from council_gate.domain.members import Link, MemberSpec, parse_member
from council_gate.providers.defaults import SEATS, default_council, vendor
from council_gate.providers.keys import MissingKey
from council_gate.providers.registry import Registry

NOBODY = (
    "There is no model to seat. Set OPENROUTER_API_KEY (or ANTHROPIC_API_KEY, OPENAI_API_KEY, "
    "GEMINI_API_KEY or REQUESTY_API_KEY), start Ollama with a chat model, install the extra "
    "`local`, or use a subscription with --members claude-code, codex or gemini-cli."
)


@asynccontextmanager
async def seat(settings: Settings, run: Run) -> AsyncIterator[Council]:
    """The council, whose connections stay open for the length of the block."""
    relay = settings.relay and run.cwd / settings.relay.expanduser()
    registry = Registry(run.env, run.on_event, settings.tier, settings.endpoints, relay, run.cwd)
    async with aclosing(registry):
        yield await _seat(settings, registry)


def seat_for(council: Council, files: Sequence[FileChange], settings: Settings) -> Council:
    """The council with its personas, and its specialist if one is asked for."""
    seed = " ".join(file.path for file in files) if settings.rotate else None
    members = cast(council.members, seed)
    if settings.specialist:
        members = with_specialist(members, files)
    return council._replace(members=members)


async def _seat(settings: Settings, registry: Registry) -> Council:
    chair, on_trial = None, False
    if settings.members:
        specs = _named(settings.members)
    elif providers := registry.with_keys():
        specs, chair = default_council(settings.tier, providers)
    else:
        specs, on_trial = await _local(registry), True
    if settings.chair:
        chair = parse_member(settings.chair)

    everyone = [*specs, chair] if chair else specs
    chains = [_with_keys(spec, registry) for spec in everyone]
    members = [
        Member(name, tuple(map(registry.model, chain)), spec.persona)
        for name, chain, spec in zip(_unique_names(everyone), chains, everyone, strict=True)
    ]
    stand_ins = [
        f"{spec.links[0]} has no key, so {chain[0]} takes its seat."
        for spec, chain in zip(everyone, chains, strict=True)
        if chain[0] != spec.links[0]
    ]
    makeup = _makeup([chain[0] for chain in chains[: len(specs)]], registry)
    return Council(
        members=tuple(members[: len(specs)]),
        chair=members[-1] if chair else None,
        notes=tuple(dict.fromkeys([*makeup, *stand_ins])),
        on_trial=on_trial,
    )


def _named(members: Sequence[str]) -> list[MemberSpec]:
    if len(members) > MAX_SEATS:
        raise GateError(f"{len(members)} members are named. Name at most {MAX_SEATS}.")
    specs = [parse_member(member) for member in members]
    if len(specs) == 1:
        # The other seats take other personas: three of one mind would be one opinion.
        specs += [MemberSpec(specs[0].links)] * (SEATS - 1)
    return specs


async def _local(registry: Registry) -> list[MemberSpec]:
    links = [Link("ollama", name) for name in await registry.ollama_models()]
    if not links:
        from council_gate.providers.embedded import DEFAULT_MODEL, installed

        if not installed():
            raise GateError(NOBODY)
        links = [Link("local", DEFAULT_MODEL)]
    return [MemberSpec((link,)) for link in (links * SEATS)[:SEATS]]


def _with_keys(spec: MemberSpec, registry: Registry) -> list[Link]:
    """A shared config may list more gateways than one person has keys for."""
    links, missing = [], []
    for link in spec.links:
        try:
            registry.model(link)
            links.append(link)
        except MissingKey as error:
            missing.append(str(error))
    if not links:
        raise GateError(f"Cannot seat {spec.name}: {' '.join(dict.fromkeys(missing))}")
    return links


def _unique_names(specs: Sequence[MemberSpec]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for spec in specs:
        seen[spec.name] += 1
        names.append(spec.name if seen[spec.name] == 1 else f"{spec.name} ({seen[spec.name]})")
    return names


def _makeup(seated: Sequence[Link], registry: Registry) -> list[str]:
    notes = []
    if all(map(registry.is_local, seated)):
        notes.append("The council is local. Small models miss more than hosted ones do.")
    vendors = {vendor(link) for link in seated}
    if len(set(seated)) == 1:
        notes.append(f"One model, {seated[0]}, holds every seat, so the seats share blind spots.")
    elif len(vendors) == 1 and None not in vendors:
        notes.append(f"The council is all one vendor, {vendors.pop()}, and may share blind spots.")
    return notes
