"""The host's side of a running sandbox. Whatever comes out of it is the worker's word, and is checked as such."""

import json
import os
import select
import socket
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import click

from executor.sandbox.bounds.watcher import Watcher
from executor.sandbox.inner_sockets import InnerSockets
from executor.sandbox.layout import Layout
from superagent.config.text import storable
from superagent.work.lease import Lease

HEARTBEAT_SECONDS = 1
FILE_SECONDS = 30
LONGEST_REPLY = 32 * 1024 * 1024


class SandboxDied(Exception):
    """The sandbox ended, hung or answered nonsense in the middle of a turn."""


class OperationFailed(Exception):
    """One operation could not be done, for a reason such as a missing file."""


@dataclass(frozen=True)
class Finished:
    code: int | None  # None for a job that still runs, and for a command that was killed at its time limit
    output: str


class Sandbox:
    """A running sandbox, which does one operation at a time. `layout` has the paths as its commands see them."""

    def __init__(self, process: "subprocess.Popen[bytes]", layout: Layout, lease: Lease) -> None:
        assert process.stdin
        assert process.stdout
        self.layout = layout
        self.host_ports: list[socket.socket] = []  # listeners on the sandbox's loopback, on which the host accepts
        self.watcher: Watcher | None = None  # there is none without bubblewrap
        self.sockets: InnerSockets | None = None  # nor are these needed
        self._requests, self._replies, self.lease = process.stdin, process.stdout, lease
        self._sending = threading.Lock()

    def run(self, command: str, *, timeout_seconds: float, cwd: Path | None = None, kept_bytes: int = 0) -> Finished:
        """`kept_bytes` asks for more than the usual 32 KB at each end of the output."""
        request = {"command": command, "cwd": str(cwd or self.layout.clone), "timeout": timeout_seconds}
        return self._finished(timeout_seconds, do="run", kept=kept_bytes, **request)

    def start(self, job: int, command: str, *, wait_seconds: float) -> Finished:
        """Start a command. If it has not ended within `wait_seconds`, it goes on as the job with this number."""
        request = {"job": job, "command": command, "cwd": str(self.layout.clone), "seconds": wait_seconds}
        return self._finished(wait_seconds, do="start", **request)

    def wait(self, job: int, seconds: float = 0, *, with_output: bool = True) -> Finished:
        return self._finished(seconds, do="wait", job=job, seconds=seconds, with_output=with_output)

    def kill(self, job: int) -> Finished:
        return self._finished(0, do="kill", job=job)

    def read(self, path: str, *, missing_ok: bool = False) -> str:
        """Returns a file's text. Bytes that are not UTF-8 come as lone surrogates, which `write` turns back."""
        return self._ask(FILE_SECONDS, do="read", path=self._whole(path), missing_ok=missing_ok)[1]

    def write(self, path: str, text: str) -> None:
        self._ask(FILE_SECONDS, do="write", path=self._whole(path), text=text)

    def connect(self, port: int) -> socket.socket:
        """Connect to a server on the sandbox's loopback, from any thread. Raises OSError."""
        return self.sockets.connect(port) if self.sockets else socket.create_connection(("localhost", port), 2)

    def look_at_disk(self) -> None:
        if self.watcher:
            self.watcher.look_at_disk()

    def take_notices(self) -> list[str]:
        """Returns what there is to tell about the bounds that the sandbox has reached, once."""
        return self.watcher.take_notices() if self.watcher else []

    def with_notices(self, output: str) -> str:
        return "\n\n".join(filter(None, [output, *self.take_notices()]))

    @property
    def has_filled_disk(self) -> bool:
        return bool(self.watcher and self.watcher.disk.was_reached)

    def mark_agent(self) -> None:
        """Take the jobs that run now for an outside agent, so that at a bound its commands are killed before it is."""
        if self.watcher:
            self.watcher.mark_agent()

    def beat_until(self, done: threading.Event) -> None:
        """Send heartbeats while the lease holds. The sandbox ends without them, so a frozen holder loses it too."""
        with suppress(SandboxDied):
            while not done.wait(HEARTBEAT_SECONDS) and self.lease.is_live:
                self._send(b"\n")

    def receive(self, seconds: float) -> tuple[int | None, str]:
        deadline = time.monotonic() + seconds
        line = bytearray()
        waiting = select.poll()
        waiting.register(self._replies, select.POLLIN)
        while not line.endswith(b"\n"):
            self.lease.check()
            if time.monotonic() > deadline or len(line) > LONGEST_REPLY:
                raise SandboxDied("The sandbox stopped answering.")
            if waiting.poll(250):
                if not (chunk := os.read(self._replies.fileno(), 1 << 16)):
                    raise SandboxDied("The sandbox ended.")
                line += chunk
        return _parse(bytes(line))

    def _whole(self, path: str) -> str:
        """Returns the absolute path. `~/` is the home directory, as a directory named `~` would invite `rm -rf ~`."""
        return str(self.layout.home / path[2:] if path.startswith("~/") else self.layout.clone / path)

    def _finished(self, seconds: float, /, **request: object) -> Finished:
        code, text = self._ask(seconds + FILE_SECONDS, **request)
        if code is not None:
            self.look_at_disk()
        # Many projects force colours, whose codes would be most of what a model pays for.
        return Finished(code, click.unstyle(storable(text)))

    def _ask(self, seconds: float, /, **request: object) -> tuple[int | None, str]:
        self.lease.check()
        self._send(json.dumps(request).encode() + b"\n")
        return self.receive(seconds)

    def _send(self, line: bytes) -> None:
        try:
            with self._sending:
                self._requests.write(line)
                self._requests.flush()
        except OSError as error:
            raise SandboxDied("The sandbox ended.") from error


def _parse(line: bytes) -> tuple[int | None, str]:
    # Not pydantic: it refuses the lone surrogates that stand for a file's stray bytes.
    try:
        reply = json.loads(line)
    except (ValueError, RecursionError):
        reply = None
    match reply:
        case {"error": str(error)}:
            raise OperationFailed(storable(error))
        case {"code": int() | None as code, "text": str(text)}:
            return code, text
    raise SandboxDied("The sandbox's answer could not be read.")
