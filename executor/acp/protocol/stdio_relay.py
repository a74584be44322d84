"""Joins standard input and output to a host port of the sandbox. It is run inside, with the standard library alone.

`relay PORT TOKEN` joins its own, and so is the MCP server that an agent starts. `relay PORT TOKEN COMMAND...` joins the
command's, and ends with its exit code. They are pipes, since not every runtime can use one socket as both.
"""

import contextlib
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

CANNOT_RUN = 127


def copy(source: int, target: int) -> None:
    with contextlib.suppress(OSError):
        while chunk := os.read(source, 1 << 16):
            while chunk:
                chunk = chunk[os.write(target, chunk) :]


def copy_meanwhile(source: int, target: int) -> threading.Thread:
    thread = threading.Thread(target=copy, args=[source, target], daemon=True)
    thread.start()
    return thread


def run(command: list[str], host: int) -> int:
    try:
        agent = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    except OSError as error:
        print(f"{command[0]}: {error.strerror}", file=sys.stderr)
        return CANNOT_RUN
    assert agent.stdin
    assert agent.stdout
    copy_meanwhile(host, agent.stdin.fileno())
    last_words = copy_meanwhile(agent.stdout.fileno(), host)
    code = agent.wait()
    last_words.join(0.5)  # something that it left running may keep the pipe open
    return code if code >= 0 else 128 - code


def serve(host: int) -> int:
    """Join this process's own input and output to the host, until the host has answered everything and hung up."""

    def ask() -> None:
        copy(sys.stdin.fileno(), host)
        with contextlib.suppress(OSError), socket.socket(fileno=os.dup(host)) as same:
            same.shutdown(socket.SHUT_WR)

    threading.Thread(target=ask, daemon=True).start()
    copy(host, sys.stdout.fileno())
    return 0


def main() -> int:
    port, token, *command = sys.argv[1:]
    # A worker's `pkill python` is meant for what it started itself.
    with contextlib.suppress(OSError):
        Path("/proc/self/comm").write_text("relay")
    host = socket.socket()
    host.connect(("127.0.0.1", int(port)))
    host.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    host.sendall(f"{token}\n".encode())
    descriptor = host.detach()  # open until this process has ended
    return run(command, descriptor) if command else serve(descriptor)


if __name__ == "__main__":
    sys.exit(main())
