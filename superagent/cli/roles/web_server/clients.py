"""The open connections, and the limits on what they may hold: time, descriptors and memory."""

import time

from tornado.iostream import IOStream

from superagent.config.request_body import MEGABYTE

MOST_CONNECTIONS = 800  # leaves the threads their files under the usual limit of 1,024
# What a connection holds beyond its own bytes comes out of those that all share.
OWN_BYTES = 128 * 1024
SHARED_BYTES = 64 * MEGABYTE


class Clients:
    """No client is waited for beyond the deadline. When room runs out, the one that has been waited for longest goes.

    So those who stall can fill no limit against a client that sends its request at once.
    """

    def __init__(self, wait_seconds: float) -> None:
        self.wait_seconds = wait_seconds
        self._shares: dict[IOStream, int] = {}
        self._shared = 0
        self._awaited_since: dict[IOStream, float] = {}  # oldest first

    def __len__(self) -> int:
        return len(self._shares)

    def admit(self, stream: IOStream) -> None:
        self._shares[stream] = 0
        self.wait_for(stream)
        if len(self) > MOST_CONNECTIONS:
            self.drop(next(iter(self._awaited_since)))

    def drop(self, stream: IOStream) -> None:
        self._shared -= self._shares.pop(stream, 0)
        self.stop_waiting_for(stream)
        stream.close()

    def forget(self, stream: IOStream) -> None:
        """Note that a connection has ended. One whose request is still being run keeps its place and its bytes."""
        if stream in self._awaited_since:
            self.drop(stream)

    def wait_for(self, stream: IOStream) -> None:
        """Start the deadline anew. Call it once for each part of an exchange, and never for a byte that trickles in."""
        self.stop_waiting_for(stream)
        if stream.closed():
            self.drop(stream)
        else:
            self._awaited_since[stream] = time.monotonic()

    def stop_waiting_for(self, stream: IOStream) -> None:
        self._awaited_since.pop(stream, None)

    def drop_overdue(self) -> None:
        limit = time.monotonic() - self.wait_seconds
        for stream in [each for each, since in self._awaited_since.items() if since < limit]:
            self.drop(stream)

    def hold(self, stream: IOStream, size: int) -> bool:
        """Record how many bytes a connection now holds, and make room for them. Returns whether they fit."""
        if stream not in self._shares:
            return False
        share = max(size - OWN_BYTES, 0)
        self._shared += share - self._shares[stream]
        self._shares[stream] = share
        while share and self._shared > SHARED_BYTES:
            oldest = next((each for each in self._awaited_since if self._shares[each]), stream)
            if oldest is stream:
                return False
            self.drop(oldest)
        return True
