"""What the proxy and whatever answers a sandbox's downloads need of each other."""

import socket
from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from superagent.config.allowed_hosts import Endpoint


@dataclass(frozen=True)
class ClientSettings:
    """What programs in the sandbox need in order to download. The files are shown read-only."""

    variables: dict[str, str] = field(default_factory=dict)
    files: dict[Path, bytes] = field(default_factory=dict)


class Gate(Protocol):
    """The proxy, as a download's thread sees it."""

    def is_allowed(self, endpoint: Endpoint) -> bool:
        """Whether it is known to be a plain tunnel."""

    def admits(self, endpoint: Endpoint) -> bool:
        """Asks, which records a refusal."""

    def listen(self, address: Endpoint) -> None:
        """Have a listener at this address of the sandbox's loopback, if that can be had."""


class DownloadService(Protocol):
    def serve(self, connection: socket.socket, received: bytes) -> bytes:
        """Answer a client of the proxy, and return what was received of the first request that is no download."""

    def serve_directly(self, connection: socket.socket) -> None:
        """Answer a client that takes the listener for the server."""

    def make_room(self) -> None:
        """Others wait for a connection to end."""


class Downloader(Protocol):
    @property
    def addresses(self) -> Collection[Endpoint]:
        """Where it needs a listener on the sandbox's loopback from the start."""

    def settings(self, proxy: Endpoint) -> ClientSettings: ...

    def serving(self, gate: Gate) -> AbstractContextManager[DownloadService]:
        """For one sandbox. Every connection ends with the block."""
