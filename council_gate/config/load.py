"""Flags beat variables, which beat the repository's config, then the user's, then the defaults."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from council_gate.config.settings import Preferences, RepoConfig, Settings
from council_gate.config.validation import spelled, validated
from council_gate.domain.errors import GateError
from council_gate.domain.limits import MAX_CONFIG_BYTES

CONFIG_NAMES = (".council-gate.yml", ".council-gate.yaml")
PREFIX = "COUNCIL_GATE_"
SOURCES = ("base", "head", "staged", "diff", "pr")


class Layers:
    """All that sets a run's settings but the repository's config, which is read later."""

    def __init__(self, flags: Mapping[str, object], env: Mapping[str, str]) -> None:
        """A flag that is None was not given."""
        given = {spelled(name): value for name, value in flags.items() if value is not None}
        for name, value in given.items():
            # An unset variable in a script must not turn into another source, or into no change.
            if isinstance(value, str) and not value.strip():
                raise GateError(f"--{name} is empty. Give it a value, or leave it out.")
        variables = _variables(env)
        if given.keys() & set(SOURCES):
            variables = {name: value for name, value in variables.items() if name not in SOURCES}
        self._own = _user_config(env)
        self._variables = validated(Settings, variables, f"{PREFIX}* variables")
        self._flags = validated(Settings, given, "options")

    def settings(self, repository: RepoConfig | None = None) -> Settings:
        chosen: dict[str, Any] = {}
        for layer in filter(None, (self._own, repository, self._variables, self._flags)):
            chosen |= {name: getattr(layer, name) for name in layer.model_fields_set}
        if "ignore" in chosen:
            # What any keeps from the models stays kept: the repository's `!` comes too early.
            layers = filter(None, (repository, self._own, self._variables, self._flags))
            chosen["ignore"] = tuple(pattern for layer in layers for pattern in layer.ignore)
        settings = Settings.model_validate(chosen)
        _check_source(settings)
        return settings


def _check_source(settings: Settings) -> None:
    chosen = list(filter(None, (settings.diff, settings.pr, settings.staged, settings.head)))
    if len(chosen) > 1 or (settings.base and (settings.diff or settings.pr)):
        raise GateError("Choose one source: --base [--head], --staged, --diff or --pr.")


def read_file(path: Path, what: str, limit: int = MAX_CONFIG_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise GateError(f"Cannot read the {what} {path}: {error.strerror}.") from None
    if len(data) > limit:
        raise GateError(f"The {what} {path} is over the limit of {limit:,} bytes.")
    return data


def user_config_path(env: Mapping[str, str]) -> Path | None:
    home = env.get("HOME") or env.get("USERPROFILE")
    folder = env.get("XDG_CONFIG_HOME") or (home and f"{home}/.config")
    # A relative folder would be looked up in the repository.
    return (
        Path(folder, "council-gate", "config.yml")
        if folder and Path(folder).is_absolute()
        else None
    )


def _user_config(env: Mapping[str, str]) -> Preferences | None:
    path = user_config_path(env)
    if path is None or not os.path.isfile(path):  # noqa: PTH113 (Path raises on a closed home.)
        return None
    from council_gate.config.documents import read_mapping  # Else YAML loads with the scanner.

    return validated(Preferences, read_mapping(str(path), read_file(path, "config")), str(path))


def _variables(env: Mapping[str, str]) -> dict[str, str]:
    """An Action's inputs arrive this way, so an empty one is not set."""
    # To obey would turn a check green with no review, and to ignore it would send the code.
    for name in ("DRY_RUN", "WRITE_PROMPTS"):
        if env.get(PREFIX + name):
            raise GateError(f"Unset {PREFIX}{name}. Only the flag --{spelled(name)} does that.")
    values = {spelled(name): env.get(PREFIX + name.upper(), "") for name in Settings.model_fields}
    return {name: value.strip() for name, value in values.items() if value.strip()}
