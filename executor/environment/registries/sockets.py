"""The sockets that one sandbox's downloads have open, so that all can be ended from another thread."""

import socket
import threading
from contextlib import suppress
from typing import TypeVar
from weakref import WeakSet

S = TypeVar("S", bound=socket.socket)


class Sockets:
    def __init__(self) -> None:
        self._open: WeakSet[socket.socket] = WeakSet()
        self._lock = threading.Lock()
        self.have_ended = False

    def watch(self, connection: S) -> S:
        with self._lock:
            self._open.add(connection)
            if self.have_ended:
                interrupt(connection)
        return connection

    def end(self) -> None:
        with self._lock:
            self.have_ended = True
            for each in self._open:
                interrupt(each)


def interrupt(connection: socket.socket) -> None:
    """Wakes the socket's thread, which then closes it. A TLS socket's own `shutdown` would drop its encryption."""
    with suppress(OSError):
        socket.socket.shutdown(connection, socket.SHUT_RDWR)
