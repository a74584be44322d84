"""The real web role and commands, on a small volume of the test's own that fills up and then becomes read-only."""

import json
import re
import subprocess
from contextlib import suppress
from pathlib import Path

import pytest
from django.db import connection

from superagent.demo.configuration import github_tables
from tests.support.installations.web_alone import start_web


@pytest.fixture
def volume(stack, monkeypatch):
    """The state directory is a tmpfs, in a namespace that all of the stack's commands enter."""
    stack.home.mkdir()
    mount = 'mount -t tmpfs -o size=24m tmpfs "$0" && echo mounted && read -r _'
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["unshare", "--map-root-user", "--mount", "sh", "-c", mount, stack.home], **pipes) as holder:
        assert holder.stdout.readline() == b"mounted\n"
        enter, command = ["nsenter", f"--target={holder.pid}", "-U", "-m", "--preserve-credentials"], stack.command
        monkeypatch.setattr(stack, "command", lambda *arguments: [*enter, *command(*arguments)])
        yield Path(f"/proc/{holder.pid}/root{stack.home}"), enter


@pytest.mark.slow
@pytest.mark.skipif(connection.vendor != "sqlite", reason="the volume is SQLite's")
def test_full_volume_shows_and_loses_no_webhook_that_was_taken(volume, stack, github):
    home, enter = volume
    stack.configure(github_tables(github))
    token = {"Authorization": f"Bearer {stack.run('token', 'create', 'ci')}"}
    url = start_web(stack)
    github.webhook_url = f"{url}/webhooks/github/main/"
    issue = github.create_repository("acme/widgets").open_issue(github.user("alice"), "Typo")
    statuses = []

    def ask():
        statuses.append(issue.comment(github.user("alice"), "@acme-agent " + "fix it " * 5000).delivery.status)
        return statuses[-1]

    def is_writable():
        return "superagent_database_writable 1.0" in stack.http.get(f"{url}/metrics", headers=token).text

    assert ask() == 200
    with (home / "filler").open("wb", buffering=0) as filler, suppress(OSError):
        for _ in range(25):
            filler.write(bytes(2**20))
    stack.until("a refusal", lambda: ask() == 503)
    assert not is_writable()
    assert "The database cannot be written: database or disk is full" in stack.run("status")
    assert stack.http.get(f"{url}/healthz").ok

    (home / "filler").unlink()
    assert ask() == 200
    stack.until("the metrics to clear", is_writable)
    assert len(stack.http.get(f"{url}/api/v1/triggers/?limit=200", headers=token).json()["results"]) >= statuses.count(
        200
    )
    [line] = re.findall(r"^\{.*", stack.log.read_text(), re.MULTILINE)
    assert (json.loads(line).keys(), "disk is full" in line) == ({"time", "level", "logger", "message"}, True)

    stack.process.kill()
    stack.process.wait()
    subprocess.run([*enter, "mount", "-o", "remount,bind,ro", stack.home], check=True)
    assert "The database cannot be written: attempt to write a readonly database" in stack.run("status")
