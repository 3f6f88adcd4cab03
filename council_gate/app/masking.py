"""The redactor of a run, and the masking of policy, which reaches prompts and reports too."""

from collections.abc import Callable
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, Any

from council_gate.app.run import Run
from council_gate.config.settings import Settings
from council_gate.diff.names import is_prose
from council_gate.domain.change import Change
from council_gate.domain.errors import GateError
from council_gate.providers.keys import own_keys
from council_gate.redaction.scanner import load_ahead, needs_the_scanner, scanner

if TYPE_CHECKING:
    from council_gate.redaction.redact import Redactor

_SEVERAL_FILES = 3
"""The context of that many nearly always holds something that might be a token."""


def redactor(settings: Settings, run: Run) -> "Redactor":
    """Make it after seating, which is when a key from the keychain becomes known."""
    from council_gate.redaction.redact import Redactor  # While the scanner loads.

    return Redactor(scanner(run.env), own_keys(run.env, settings.endpoints))


def get_ready_to_mask(change: Change, run: Run) -> None:
    """Starts to load the scanner, if this change or the code around it is likely to need it."""
    hunks = ("\n".join(hunk.lines) for file in change.files for hunk in file.hunks)
    texts = chain((change.title, change.description), hunks)
    code_files = sum(not is_prose(file.path) for file in change.files)
    if code_files >= _SEVERAL_FILES or any(map(needs_the_scanner, texts)):
        load_ahead(run.env)


def masked_error(message: str, run: Run, settings: Settings | None = None) -> str:
    """It may quote a patch or a config. If the scanner itself is at fault, it quotes neither."""
    with suppress(GateError):
        return redactor(settings or Settings(), run).text(message)
    return message


def masked(data: Any, mask: Callable[[str], str]) -> Any:
    """Every text in plain data, keys aside."""
    if isinstance(data, dict):
        return {key: masked(value, mask) for key, value in data.items()}
    if isinstance(data, tuple):
        return tuple(masked(value, mask) for value in data)
    return mask(data) if isinstance(data, str) else data
