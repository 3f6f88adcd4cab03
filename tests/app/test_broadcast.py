import hmac
import json
import os
import subprocess
import time
from http.server import BaseHTTPRequestHandler

import pytest

from council_gate.app.broadcast import broadcasting, wait_for_webhooks
from council_gate.app.run import Run
from council_gate.config.settings import Settings
from council_gate.domain.events import Event
from council_gate.providers.keys import own_keys
from council_gate.providers.webhook import SECRET
from tests.support.companions import PROGRAM, talks
from tests.support.companions import project as project
from tests.support.manual import blocks, page
from tests.support.models import ModelServer
from tests.support.secrets import drawn

SIGNING = {SECRET: drawn(24)}


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["content-length"]))
        self.server.calls.append((self.headers, body))
        self.server.closed.wait(self.server.delay)
        self.send_response(
            self.server.statuses.pop(0) if self.server.statuses else self.server.status
        )
        self.send_header("location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def hook(project, monkeypatch):
    monkeypatch.setattr("council_gate.providers.webhook.FIRST_WAIT", 0.01)
    project.env |= SIGNING
    with ModelServer() as server:
        server.RequestHandlerClass, server.status = Receiver, 204
        server.statuses = []
        server.address = f"{server.url}/hidden-path"
        yield server
    wait_for_webhooks()


def notes(project, **options):
    """Of a vote, which must pass whatever happens to its events."""
    events = []
    assert project.ask(mode="binary", on_event=events.append, **options).verdict == "PASS"
    assert wait_for_webhooks()
    assert "hidden-path" not in repr(events)
    return [event.text for event in events if event.kind == "note"]


def test_the_file_holds_each_event_as_it_happens(project):
    file, heard, meanwhile = project.home / "events.jsonl", [], []
    file.write_text("An earlier run.\n")
    project.server.script = lambda call: meanwhile.append(file.read_text()) or talks(call)
    project.ask(events=file, on_event=heard.append)
    lines = [json.loads(line) for line in file.read_text().splitlines()]
    assert [Event.model_validate(line) for line in lines] == heard
    assert {(line["version"], line["run"]) for line in lines} == {(1, lines[0]["run"])}
    assert lines[0]["time"] < lines[-1]["time"]
    assert '"seated"' in meanwhile[0]


@pytest.mark.parametrize("name", ["no/folder", "link", "pipe"])
def test_a_file_that_cannot_be_opened_is_a_note(project, name):
    (project.repo.path / "link").symlink_to(project.home / "precious")
    os.mkfifo(project.repo.path / "pipe")
    (note,) = notes(project, events=name)
    assert "events cannot be written" in note
    assert not (project.home / "precious").exists()


@pytest.mark.skipif(not os.access("/dev/full", os.W_OK), reason="needs /dev/full")
def test_a_full_disk_is_one_note(project):
    (note,) = notes(project, events="/dev/full")
    assert "No space left" in note


def is_genuine(headers, body):
    """By the manual's own lines."""
    (check,) = (code for code in blocks(page("build.md"), "python") if "hmac" in code)
    names = {"hmac": hmac, "time": time, "secret": SIGNING[SECRET].encode()}
    names |= {"headers": headers, "body": body}
    exec(check, names)
    return names["genuine"]


def test_the_webhook_gets_the_start_and_the_verdict_signed(project, hook):
    assert notes(project, webhook=hook.address) == []
    bodies = [json.loads(body) for _, body in hook.calls]
    assert [(b["kind"], b.get("verdict")) for b in bodies] == [
        ("started", None),
        ("finished", "PASS"),
    ]
    for headers, body in hook.calls:
        assert is_genuine(headers, body)
        assert not is_genuine(headers, body + b" ")


def test_the_webhook_gets_an_error(project, hook):
    project.ask(files=["missing"], webhook=hook.address)
    wait_for_webhooks()
    last = json.loads(hook.calls[-1][1])
    assert (last["verdict"], last["reason"]) == ("UNCLEAR", "error")


@pytest.mark.parametrize(
    ("chosen", "kinds"),
    [
        ("Answer, finished", ["answer"] * 3 + ["finished"]),
        (["all"], ["started", "seated", *["call"] * 3, *["answer"] * 3, "finished"]),
    ],
)
def test_the_webhook_gets_the_events_that_were_chosen(project, hook, chosen, kinds):
    assert notes(project, webhook=hook.address, webhook_events=chosen) == []
    assert [json.loads(body)["kind"] for _, body in hook.calls] == kinds


def test_a_kind_of_event_that_does_not_exist_is_an_error(project, hook):
    result = project.ask(webhook=hook.address, webhook_events="finishd")
    assert (result.reason, project.sent()) == ("error", [])
    assert "finished" in result.summary


@pytest.mark.parametrize(
    ("status", "cause", "tries"),
    [(500, "answered 500", 4), (429, "429", 4), (404, "404", 1), (307, "no redirect", 1)],
)
def test_a_refusal_is_a_note_once_no_retry_can_help(project, hook, status, cause, tries):
    hook.status = status
    assert [cause in note for note in notes(project, webhook=hook.address)] == [True, True]
    assert len(hook.calls) == 2 * tries


def test_the_third_retry_can_still_deliver(project, hook):
    hook.statuses = [503] * 3
    assert notes(project, webhook=hook.address, webhook_events="finished") == []
    assert len({body for _, body in hook.calls}) == 1


def test_a_lost_note_is_not_posted_as_a_note(project, hook):
    hook.status = 404
    assert len(notes(project, webhook=hook.address, webhook_events="note,answer")) == 1
    assert len(hook.calls) == 3


def test_the_command_prints_its_verdict_before_it_waits_for_the_webhook(project, hook):
    hook.delay = 60
    args = [*PROGRAM, "ask", "Why?", "--mode", "binary", "--webhook", hook.address]
    with subprocess.Popen(args, **project.options, stdout=subprocess.PIPE, text=True) as process:
        assert any(line.startswith("PASS") for line in process.stdout)
        hook.closed.set()
    assert process.returncode == 0
    assert json.loads(hook.calls[-1][1])["kind"] == "finished"


def test_a_webhook_that_hangs_is_given_up(project, hook, monkeypatch):
    monkeypatch.setattr("council_gate.providers.webhook.SECONDS", 0.2)
    hook.delay = 60
    assert ["no answer" in note for note in notes(project, webhook=hook.address)] == [True, True]


def test_nothing_is_sent_unsigned(project, hook):
    del project.env[SECRET]
    assert SECRET in notes(project, webhook=hook.address)[0]
    assert not hook.calls


@pytest.mark.parametrize(
    "address", ["http://hooks.invalid/hidden-path", "hidden-path", "https://a:b/hidden-path"]
)
def test_only_https_leaves_the_machine(project, hook, monkeypatch, address):
    monkeypatch.delattr("council_gate.providers.webhook.Webhook.post")
    (first,) = notes(project, webhook=address)
    assert "https://" in first or "not a URL" in first


def test_with_neither_setting_the_run_is_untouched(tmp_path):
    run = Run({}, tmp_path)
    with broadcasting(Settings(), run) as told:
        assert told is run


def test_the_secret_is_masked_like_a_key():
    assert SIGNING[SECRET] in own_keys(SIGNING, {})
