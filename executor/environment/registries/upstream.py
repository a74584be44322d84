"""Connections to registries and file hosts, each made to a vetted address and kept open for the next request.

Behind the company's proxy it is the proxy that picks the address. They use http.client, whose large reads cost a
fraction of what the small chunks of other HTTP clients do.
"""

import os
import socket
import ssl
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path

from executor.environment.registries.location import Location, Origin
from executor.environment.registries.managers.machine import changed_at
from executor.environment.registries.private_addresses import Reach, reaches_of, resolve
from executor.environment.registries.sockets import Sockets
from superagent.network import proxies, trust, tunnels
from superagent.network.proxies import SOCKS, CompanyProxy

CONNECT_SECONDS = 10  # for each of a host's addresses
READ_SECONDS = 180  # a mirror may fetch a whole file before it answers
MOST_IDLE = 64

_loading = threading.Lock()


class NotServed(Exception):
    """A download is refused or has failed. The client gets this status and this sentence instead."""

    def __init__(self, status: int, why: str) -> None:
        self.status, self.why = status, why


class ConnectionPool:
    def __init__(self, authorities: Sequence[Path], sockets: Sockets) -> None:
        self._authorities, self._sockets = authorities, sockets
        self._idle: list[tuple[tuple[Origin, Reach], HTTPConnection]] = []
        self._lock = threading.Lock()

    @contextmanager
    def send(self, method: str, location: Location, headers: Mapping[str, str], reach: Reach) -> Iterator[HTTPResponse]:
        """Yields the response. Raises NotServed if the host is nearer than `reach`, or OSError or HTTPException."""
        key, response = (location.origin, reach), None
        proxy = proxies.proxy_for_url(str(location))
        asked = proxy if proxy and _takes_requests(proxy, location.origin) else None
        target = str(location) if asked else location.target
        headers = {"host": location.origin.authority, **headers, **(asked.headers if asked else {})}
        with ExitStack() as opened:
            if connection := self._take(key):
                opened.callback(connection.close)
                with suppress(ConnectionError, ssl.SSLError):  # the server may have closed it meanwhile
                    connection.request(method, target, headers=headers)
                    response = connection.getresponse()
            if not (connection and response):
                opened.close()
                connection = self._connect(location.origin, reach, proxy)
                opened.callback(connection.close)
                connection.request(method, target, headers=headers)
                response = connection.getresponse()
            with response:
                if asked and response.status == 407:
                    raise tunnels.TunnelRefused("407")
                if asked and asked.password and response.status >= 400:  # a proxy's page may quote the password
                    raise NotServed(response.status, f"{location.origin.endpoint}, or the proxy, refused the download")
                yield response
                is_reusable = response.isclosed() and not response.length and connection.sock
            if is_reusable:
                opened.pop_all()
                self._keep(key, connection)

    def close(self) -> None:
        with self._lock:
            while self._idle:
                self._idle.pop()[1].close()

    def _take(self, key: tuple[Origin, Reach]) -> HTTPConnection | None:
        with self._lock:
            newest = next((at for at in reversed(range(len(self._idle))) if self._idle[at][0] == key), None)
            return None if newest is None else self._idle.pop(newest)[1]

    def _keep(self, key: tuple[Origin, Reach], connection: HTTPConnection) -> None:
        with self._lock:
            self._idle.append((key, connection))
            if len(self._idle) > MOST_IDLE or self._sockets.have_ended:
                self._idle.pop(0)[1].close()

    def _connect(self, origin: Origin, reach: Reach, proxy: CompanyProxy | None) -> HTTPConnection:
        endpoint = origin.endpoint
        with ExitStack() as opened:
            line = self._sockets.watch(opened.enter_context(_open_line(origin, reach, proxy)))
            line.settimeout(READ_SECONDS)
            if origin.scheme == "https":
                line = self._context().wrap_socket(line, server_hostname=endpoint.host, do_handshake_on_connect=False)
                self._sockets.watch(opened.enter_context(line)).do_handshake()
            opened.pop_all()
        connection = HTTPConnection(endpoint.host, endpoint.port)
        connection.sock, connection.auto_open = line, False
        return connection

    def _context(self) -> ssl.SSLContext:
        machines = [Path(os.environ[name]) for name in ("SSL_CERT_FILE", "SSL_CERT_DIR") if os.environ.get(name)]
        with _loading:  # a client opens dozens of connections at once, and loading takes a while
            return _trusting(tuple((each, changed_at(each)) for each in (*machines, *self._authorities)))


def _takes_requests(proxy: CompanyProxy, origin: Origin) -> bool:
    """Whether the proxy gets the request itself. Most open a tunnel only to port 443."""
    return origin.scheme == "http" and proxy.scheme != SOCKS


def _open_line(origin: Origin, reach: Reach, proxy: CompanyProxy | None) -> socket.socket:
    endpoint = origin.endpoint
    if not proxy:
        addresses = resolve(endpoint)
        _require_no_nearer(origin, addresses.values(), reach)
        line = _first_that_answers(list(addresses), endpoint.port)
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return line
    if reach < max(Reach):
        _require_no_nearer(origin, reaches_of(endpoint), reach)
    if _takes_requests(proxy, origin):
        return tunnels.connect_to(proxy)
    return tunnels.open_tunnel(proxy, endpoint.host, endpoint.port)


def _require_no_nearer(origin: Origin, reaches: Iterable[Reach], reach: Reach) -> None:
    if max(reaches) > reach:
        why = "a download may not lead to such a private address"
        raise NotServed(403, f"The sandbox refused {origin.endpoint}: {why}")


def _first_that_answers(addresses: list[str], port: int) -> socket.socket:
    for address in addresses[:-1]:
        with suppress(OSError):
            return socket.create_connection((address, port), CONNECT_SECONDS)
    return socket.create_connection((addresses[-1], port), CONNECT_SECONDS)


@lru_cache(maxsize=4)
def _trusting(authorities: tuple[tuple[Path, int], ...]) -> ssl.SSLContext:
    context = trust.new_context()
    for path, _changed_at in dict.fromkeys(authorities):
        with suppress(OSError):
            context.load_verify_locations(*((None, path) if path.is_dir() else (path, None)))
    return context
