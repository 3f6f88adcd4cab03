import errno
import shutil
import subprocess
import sys

import pytest
from kingfisher_sdk import Rules

from council_gate.app.masking import get_ready_to_mask
from council_gate.app.run import Run
from council_gate.domain.change import Change
from council_gate.domain.errors import GateError
from council_gate.redaction import scanner as scanners
from council_gate.redaction.rule_cache import SHIPPED, rule_cache
from tests.support.secrets import aws_pair, github_token, marked

TOKEN = github_token()


def loads_without_compiling(folder):
    rules = Rules([SHIPPED / "rules.yml"], builtins=False, confidence="low", cache_dir=folder)
    return rules.cache_status == "loaded"


def test_offsets_count_characters():
    text = f"é😀 {github_token()}"
    assert list(scanners.scanner({})(text)) == [(3, len(text), "github-pat", True, False)]


def test_a_pair_is_found_once_wherever_the_windows_part():
    scan = scanners.scanner({})
    for filler in range(scanners.WINDOW - 100, scanners.WINDOW + scanners.OVERLAP + 100, 14):
        text = (
            "x\n" * (filler // 2) + 'id = "{}"\nsecret = "{}"\n'.format(*aws_pair()) + "y\n" * 900
        )
        assert [text[hit.start : hit.end] for hit in scan(text) if hit.certain] == [aws_pair()[1]]


@pytest.mark.parametrize("variable", ["HOME", "XDG_CACHE_HOME", "KF_RULE_CACHE_DIR"])
def test_an_empty_cache_gets_the_shipped_rules(tmp_path, variable):
    with rule_cache({variable: str(tmp_path)}) as folder:
        assert folder.is_relative_to(tmp_path)
        assert loads_without_compiling(folder)


def test_what_another_processor_compiled_is_kept(tmp_path):
    [shipped] = SHIPPED.glob("*.vscdb")
    (tmp_path / shipped.name).write_bytes(b"recompiled")
    with rule_cache({"KF_RULE_CACHE_DIR": str(tmp_path)}) as folder:
        assert (folder / shipped.name).read_bytes() == b"recompiled"


@pytest.mark.parametrize("home", ["open to all", "a file", "unset"])
def test_a_home_that_cannot_be_used_costs_no_compiling(tmp_path, home):
    (tmp_path / "a file").touch()
    (tmp_path / "open to all").mkdir()
    (tmp_path / "open to all").chmod(0o777)
    with rule_cache({} if home == "unset" else {"HOME": str(tmp_path / home)}) as folder:
        assert not folder.is_relative_to(tmp_path)
        assert loads_without_compiling(folder)
    assert not folder.exists()


def test_a_full_disk_falls_back_on_the_package(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(shutil, "copyfile", full)
    with rule_cache({"KF_RULE_CACHE_DIR": str(tmp_path)}) as folder:
        assert folder == SHIPPED
    assert not list(tmp_path.iterdir())


def test_missing_rules_stop_the_run(tmp_path, monkeypatch):
    monkeypatch.setattr(scanners, "SHIPPED", tmp_path)
    monkeypatch.setattr(scanners, "_loaded", [])
    with pytest.raises(GateError, match="Install council-gate again"):
        scanners.scanner({})(TOKEN)


@pytest.mark.parametrize(("text", "loads"), [("retry_after_seconds = 3", False), (TOKEN, True)])
def test_the_scanner_is_loaded_only_for_text_that_may_hold_a_credential(tmp_path, text, loads):
    program = (
        "import sys; from council_gate.redaction.scanner import scanner; "
        "scanner({'HOME': sys.argv[1]})(sys.argv[2]); print('kingfisher_sdk' in sys.modules)"
    )
    command = [sys.executable, "-c", program, tmp_path, text]
    assert subprocess.check_output(command, text=True, env={}) == f"{loads}\n"


@pytest.mark.parametrize(
    ("paths", "line", "description", "loads"),
    [
        ("a.py b.py c.md", "retry_after_seconds = 3", "Retry later.", False),
        ("a.py", TOKEN, "", True),
        ("a.py", "a = 1", TOKEN, True),
        ("a.py b.py c.py", "a = 1", "", True),
    ],
)
def test_the_scanner_loads_ahead_only_if_it_is_likely_to_be_needed(
    tmp_path, monkeypatch, paths, line, description, loads
):
    started = []
    monkeypatch.setattr(scanners, "_loaded", [])
    monkeypatch.setattr(scanners.Thread, "start", lambda thread: started.append(thread.run()))
    files = tuple(marked(f"+{line}", path=path) for path in paths.split())
    run = Run({"HOME": str(tmp_path)}, tmp_path)
    get_ready_to_mask(Change(files=files, description=description), run)
    assert len(started) == len(scanners._loaded) == loads
