"""The interfaces between a sandbox's proxy and whatever answers the sandbox's downloads."""

import socket
from collections.abc import Collection
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from superagent.config.host_syntax import Endpoint


@dataclass(frozen=True)
class ClientSettings:
    """What programs in the sandbox need in order to download. The files are shown read-only."""

    variables: dict[str, str] = field(default_factory=dict)
    files: dict[Path, bytes] = field(default_factory=dict)

    def __or__(self, other: "ClientSettings") -> "ClientSettings":
        return ClientSettings(self.variables | other.variables, self.files | other.files)


class ProxyAccess(Protocol):
    """The proxy, as a download's thread sees it."""

    def is_allowed(self, endpoint: Endpoint) -> bool:
        """Whether the endpoint is already known to be allowed, and so gets a plain tunnel."""

    def admits(self, endpoint: Endpoint) -> bool:
        """Decide whether the endpoint may be reached. A refusal is recorded."""

    def listen(self, address: Endpoint) -> None:
        """Open a listener at this address of the sandbox's loopback, if that is possible."""


class DownloadService(Protocol):
    def serve(self, connection: socket.socket, received: bytes) -> bytes:
        """Answer a client of the proxy, and return what was received of the first request that is no download."""

    def serve_directly(self, connection: socket.socket) -> None:
        """Answer a client that takes the listener for the server."""

    def make_room(self) -> None:
        """End some connections soon, because other connections are waiting for a place."""


class Downloader(Protocol):
    @property
    def addresses(self) -> Collection[Endpoint]:
        """The addresses on the sandbox's loopback at which the downloader needs a listener from the start."""

    def settings(self, proxy: Endpoint) -> ClientSettings: ...

    def serving(self, proxy: ProxyAccess) -> AbstractContextManager[DownloadService]:
        """Serve one sandbox's downloads. Every connection ends with the block."""
