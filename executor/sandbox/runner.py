"""The sandbox's first process. It is run as a script, with the standard library alone.

It reads one JSON request a line and answers each with one line. An empty line is a heartbeat. When the heartbeat stops
or the input closes, it exits, and everything else in the sandbox ends with it.

Its argument, if it has one, is a socket over which the host asks for sockets on the sandbox's loopback.
"""

import contextlib
import json
import os
import queue
import signal
import socket
import stat
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO, Any

SILENCE_SECONDS = 10
CONNECT_SECONDS = 2
KEPT_OUTPUT = 32 * 1024  # at each end
LARGEST_FILE = 4 * 1024 * 1024
MARK = "SANDBOX_COMMAND"

_RUN = os.urandom(8).hex()


class Output:
    """The head and the tail of a stream, in bounded memory."""

    def __init__(self, kept: int) -> None:
        self._kept, self._head, self._tail, self._size = kept, bytearray(), bytearray(), 0
        self._changing = threading.Lock()  # so that no reader sees a cut without its gap

    def collect(self, stream: IO[bytes]) -> None:
        while chunk := os.read(stream.fileno(), 65536):
            with self._changing:
                room = self._kept - len(self._head)
                self._head += chunk[:room]
                self._tail += chunk[room:]
                del self._tail[: -self._kept]
                self._size += len(chunk)
        stream.close()

    def text(self) -> str:
        with self._changing:
            missing = self._size - len(self._head) - len(self._tail)
            gap = f"\n[… {missing:,} bytes left out …]\n".encode() if missing > 0 else b""
            return (self._head + gap + self._tail).decode(errors="replace")


class Command:
    """A shell and all the processes that it starts, which are found by their session, parents or environment."""

    def __init__(self, command: str, cwd: str, kept: int = 0) -> None:
        self._name = f"{_RUN}-{os.urandom(4).hex()}"
        self._process = subprocess.Popen(
            ["bash", "-c", command],
            cwd=cwd,
            env=os.environ | {MARK: self._name},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        self.output = Output(kept or KEPT_OUTPUT)
        self._ended = threading.Event()
        reader = threading.Thread(target=self.output.collect, args=[self._process.stdout], daemon=True)
        reader.start()
        threading.Thread(target=self._watch, args=[reader], daemon=True).start()

    def wait(self, seconds: float) -> int | None:
        """Returns the exit code, or None if the shell still runs after that time."""
        return self._process.returncode if self._ended.wait(seconds) else None

    def kill(self) -> None:
        _kill_all(self._name, session=self._process.pid)
        self._ended.wait(5)

    def _watch(self, reader: threading.Thread) -> None:
        self._process.wait()
        # Something that the command left running, such as a server, may keep the pipe open for good.
        reader.join(0.2)
        self._ended.set()


_jobs: dict[int, Command] = {}


def run(command: str, cwd: str, timeout: float, kept: int) -> dict[str, Any]:
    started = Command(command, cwd, kept)
    if (code := started.wait(timeout)) is None:
        started.kill()
    return {"code": code, "text": started.output.text()}


def start(job: int, command: str, cwd: str, seconds: float) -> dict[str, Any]:
    """Start a job. A job that ends within `seconds`, if any, is forgotten, and its number is free again."""
    _jobs[job] = Command(command, cwd)
    if (reply := wait(job, seconds))["code"] is not None and seconds:
        del _jobs[job]
    return reply


def wait(job: int, seconds: float, with_output: bool = True) -> dict[str, Any]:
    return {"code": _jobs[job].wait(seconds), "text": _jobs[job].output.text() if with_output else ""}


def kill(job: int) -> dict[str, Any]:
    _jobs[job].kill()
    return wait(job, 0)


def read(path: str, missing_ok: bool) -> dict[str, Any]:
    """Read a file. Bytes that are not UTF-8 travel as lone surrogates, so that an edit writes them back unchanged."""
    if missing_ok and not Path(path).exists():
        return {}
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
    operations: dict[str, Any] = {"run": run, "start": start, "wait": wait, "kill": kill, "read": read, "write": write}
    try:
        reply = operations[request.pop("do")](**request)
    except (OSError, ValueError, RuntimeError) as error:  # RuntimeError: no thread is left under the process limit
        reply = {"error": getattr(error, "strerror", None) or str(error)}
    _reply(**reply)


def _serve(requests: "queue.SimpleQueue[bytes]") -> None:
    try:
        while True:
            answer(requests.get())
    finally:
        _exit()


def _open_sockets(channel: socket.socket) -> None:
    """Open sockets for the host, also while a command runs, which is when a download turns out to need a listener."""
    with contextlib.suppress(OSError):
        while request := channel.recv(256):
            kind, host, port = json.loads(request)
            try:
                if kind == "listen":
                    made = socket.create_server((host, port), backlog=1024)
                else:
                    made = socket.create_connection((host, port), CONNECT_SECONDS)
                with made:
                    socket.send_fds(channel, [b"."], [made.fileno()])
            except OSError:
                channel.send(b".")


def _reply(**fields: object) -> None:
    print(json.dumps({"code": 0, "text": ""} | fields), flush=True)


def _processes(mark: bytes, session: int | None) -> set[int]:
    found, parents = set(), {}
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, ValueError):
            state, parent, _, its_session, *_ = (entry / "stat").read_bytes().rpartition(b")")[2].split()
            if state != b"Z":
                parents[int(entry.name)] = int(parent)
                if int(its_session) == session or mark in (entry / "environ").read_bytes():
                    found.add(int(entry.name))
    while children := {child for child, parent in parents.items() if parent in found} - found:
        found |= children
    return found


def _kill_all(name: str, session: int | None = None) -> None:
    # This repeats, to catch whatever was forked meanwhile.
    for _ in range(100):
        if not (oldest_first := sorted(_processes(f"{MARK}={name}".encode(), session))):
            return
        # A shell that saw its child die would go on to its next step, so all are stopped before any is killed.
        _signal(oldest_first, signal.SIGSTOP)
        # The kernel wakes a stopped process group whose parent dies.
        _signal(oldest_first[::-1], signal.SIGKILL)


def _signal(processes: list[int], number: signal.Signals) -> None:
    for process in processes:
        with contextlib.suppress(OSError):
            os.kill(process, number)


def _exit(*_: object) -> None:
    # Matters only without bubblewrap, whose process namespace ends with this process.
    _kill_all(_RUN)
    os._exit(0)


def main() -> None:
    # A worker's `pkill python` is meant for what it started itself. Unlike SIG_IGN, a handler is not inherited.
    with contextlib.suppress(OSError):
        Path("/proc/self/comm").write_text("sandbox")
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    signal.signal(signal.SIGALRM, _exit)
    signal.alarm(SILENCE_SECONDS)
    # The thread starts early, as a worker may leave no room for another thread under the process limit.
    requests: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_serve, args=[requests], daemon=True).start()
    for channel in sys.argv[1:]:
        threading.Thread(target=_open_sockets, args=[socket.socket(fileno=int(channel))], daemon=True).start()
    _reply()
    for line in sys.stdin.buffer:
        signal.alarm(SILENCE_SECONDS)
        if line.strip():
            requests.put(line)
    _exit()


if __name__ == "__main__":
    main()
