"""The sandbox's first process. It is run as a script, with the standard library alone.

It reads one JSON request a line and answers each with one line. An empty line is a heartbeat. When the heartbeat stops
or the input closes, it exits, and everything else in the sandbox ends with it.
"""

import contextlib
import json
import os
import signal
import stat
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO, Any

SILENCE_SECONDS = 10
KEPT_OUTPUT = 32 * 1024  # at each end
LARGEST_FILE = 4 * 1024 * 1024

_groups: set[int] = set()


class Output:
    """The head and the tail of a stream, in bounded memory."""

    def __init__(self) -> None:
        self._head = self._tail = b""
        self._size = 0

    def collect(self, stream: IO[bytes]) -> None:
        while chunk := os.read(stream.fileno(), 65536):
            room = KEPT_OUTPUT - len(self._head)
            self._head += chunk[:room]
            self._tail = (self._tail + chunk[room:])[-KEPT_OUTPUT:]
            self._size += len(chunk)
        stream.close()

    def text(self) -> str:
        missing = self._size - len(self._head) - len(self._tail)
        gap = f"\n[… {missing:,} bytes left out …]\n".encode() if missing > 0 else b""
        return (self._head + gap + self._tail).decode(errors="replace")


def run(command: str, cwd: str, timeout: float) -> dict[str, Any]:
    process = subprocess.Popen(
        ["bash", "-c", command],
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    _groups.add(process.pid)
    output = Output()
    reader = threading.Thread(target=output.collect, args=[process.stdout], daemon=True)
    reader.start()
    try:
        code: int | None = process.wait(timeout)
    except subprocess.TimeoutExpired:
        _kill(process.pid)
        process.wait()
        code = None
    # Something that the command left running, such as a server, may keep the pipe open for good.
    reader.join(0.2)
    try:
        os.killpg(process.pid, 0)
    except OSError:
        _groups.discard(process.pid)
    return {"code": code, "text": output.text()}


def read(path: str) -> dict[str, Any]:
    """Bytes that are not UTF-8 travel as lone surrogates, so that an edit writes them back unchanged."""
    facts = Path(path).stat()
    if not stat.S_ISREG(facts.st_mode):
        raise ValueError("it is not a regular file")
    if facts.st_size > LARGEST_FILE:
        raise ValueError(f"it has {facts.st_size:,} bytes; use the shell for files over {LARGEST_FILE:,}")
    return {"text": Path(path).read_bytes().decode(errors="surrogateescape")}


def write(path: str, text: str) -> dict[str, Any]:
    file = Path(path)
    if file.is_fifo():
        raise ValueError("it is not a regular file")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode(errors="surrogateescape"))
    return {}


def answer(line: bytes) -> None:
    request = json.loads(line)
    operations: dict[str, Any] = {"run": run, "read": read, "write": write}
    try:
        reply = operations[request.pop("do")](**request)
    except (OSError, ValueError) as error:
        reply = {"error": getattr(error, "strerror", None) or str(error)}
    _reply(**reply)


def _reply(**fields: object) -> None:
    print(json.dumps({"code": 0, "text": ""} | fields), flush=True)


def _kill(group: int) -> None:
    with contextlib.suppress(OSError):
        os.killpg(group, signal.SIGKILL)


def _exit(*_: object) -> None:
    # Matters only without bubblewrap, whose process namespace ends with this process.
    for group in list(_groups):
        _kill(group)
    os._exit(0)


def main() -> None:
    # A worker's `pkill python` is meant for what it started itself. Unlike SIG_IGN, a handler is not inherited.
    with contextlib.suppress(OSError):
        Path("/proc/self/comm").write_text("sandbox")
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    signal.signal(signal.SIGALRM, _exit)
    signal.alarm(SILENCE_SECONDS)
    _reply()
    for line in sys.stdin.buffer:
        signal.alarm(SILENCE_SECONDS)
        if line.strip():
            threading.Thread(target=answer, args=[line], daemon=True).start()
    _exit()


if __name__ == "__main__":
    main()
