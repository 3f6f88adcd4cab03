"""The entry point, and the one way out."""

import gc
import os
import signal
import sys
from contextlib import suppress
from importlib.util import find_spec, module_from_spec
from typing import NoReturn

UNCLEAR = 2


def main() -> NoReturn:
    """Exits 0, 1 or 2. Left alone, Python would exit 1 on a crash, which here means FAIL."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    _start_lean()
    try:
        code = _run(sys.argv[1:])
    except BaseException as error:  # noqa: BLE001
        code = _explain(error)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            stream.flush()
    # All is written. A normal exit would spend time on teardown, and wait for abandoned threads.
    os._exit(code)


def _start_lean() -> None:
    """Settings for the whole process, which is why the Python API leaves them alone."""
    # Imports make some 200,000 objects and no garbage.
    gc.set_threshold(300_000)
    # Else each step of a request waits 5 ms for the thread that gathers the next part's context.
    sys.setswitchinterval(0.0005)
    # pydantic would read the metadata of every installed package, looking for plug-ins.
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"
    # httpx would load its own command line, and rich with it, wherever rich is installed.
    sys.modules["httpx._main"] = None  # type: ignore[assignment]
    # Each __init__ would load its whole package: for PyGithub, 200 modules and cryptography.
    for name in ("github", "kingfisher_sdk"):
        if name not in sys.modules and (package := find_spec(name)):
            sys.modules[name] = module_from_spec(package)


def _run(arguments: list[str]) -> int:
    from council_gate.cli.group import gate

    return gate.main(arguments, "council-gate", standalone_mode=False) or 0


def _explain(error: BaseException) -> int:
    import click

    from council_gate.cli.output import tell
    from council_gate.domain.errors import GateError

    match error:
        case SystemExit(code=int(code)):
            return code
        case click.ClickException():
            error.show()
            return UNCLEAR
        case KeyboardInterrupt() | click.Abort():
            message = "interrupted."
        case GateError():
            message = _masked(str(error))
        case _:
            message = _masked(f"crashed, which is a bug to report: {error!r}")
    tell(f"council-gate: {message}", sys.stderr)
    return UNCLEAR


def _masked(message: str) -> str:
    from pathlib import Path

    try:
        from council_gate.app.masking import masked_error
        from council_gate.app.run import Run

        return masked_error(message, Run(os.environ, Path()))
    except BaseException as error:  # noqa: BLE001 (Nothing may leave here by Python's own exit.)
        return f"failed, and could not mask its message: {type(error).__name__}. Install it again."
