"""Sockets on a sandbox's own loopback, from its runner. A worker may have tampered with that, so each is checked."""

import json
import os
import socket
import threading
from collections.abc import Callable
from contextlib import ExitStack, suppress

from superagent.config.host_syntax import Endpoint

ANSWER_SECONDS = 5


class InnerSockets:
    """Any thread may ask, also while a command runs."""

    def __init__(self, channel: socket.socket) -> None:
        self._channel, self._asking = channel, threading.Lock()

    def listen(self, address: Endpoint) -> socket.socket | None:
        def fits(given: socket.socket) -> bool:
            listens = given.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN)
            return bool(listens) and given.getsockname() == (address.host, address.port)

        return self._ask(["listen", address.host, address.port], fits)

    def connect(self, port: int) -> socket.socket:
        """Raises OSError."""
        if not (found := self._ask(["connect", "localhost", port], lambda given: given.getpeername()[1:2] == (port,))):
            raise ConnectionRefusedError(f"Nothing listens on port {port} in the sandbox.")
        return found

    def _ask(self, request: list[object], fits: Callable[[socket.socket], bool]) -> socket.socket | None:
        with self._asking, suppress(OSError), ExitStack() as received:
            self._channel.settimeout(ANSWER_SECONDS)
            self._channel.send(json.dumps(request).encode())
            _, descriptors, _, _ = socket.recv_fds(self._channel, 1, 1)
            for each in descriptors:
                received.callback(os.close, each)
            if descriptors:
                given = received.enter_context(socket.fromfd(descriptors[0], socket.AF_INET, socket.SOCK_STREAM))
                return given.dup() if fits(given) else None
        return None
