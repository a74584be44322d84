"""The sandbox's side of a download: its connection, its TLS, and its requests, of which only GET and HEAD pass."""

import re
import socket
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from http.client import responses

import h11

from executor.environment.registries import certificate_authority
from executor.environment.registries.fetcher import CHUNK, Download, Fetcher, Route
from executor.environment.registries.location import PORTS, Location, Origin
from executor.environment.registries.private_addresses import Reach
from executor.environment.registries.router import Router
from executor.environment.registries.sockets import Sockets, interrupt
from executor.environment.registries.upstream import NotServed
from executor.sandbox.downloader import ProxyAccess
from executor.sandbox.proxy import LOOPBACK
from executor.sandbox.proxy_request import (
    END_OF_HEAD,
    ESTABLISHED,
    LONGEST_HEAD,
    ProxyRequest,
    error_response,
    refusal_of,
)
from superagent.config.host_syntax import Endpoint

SILENCE_SECONDS = 300
IDLE_SECONDS = 0.5  # after this, an idle connection may lose its place to a waiting client
LINGER_SECONDS = 2
LONGEST_VALUE = 4096  # of an address or a header
# For a header that it refuses, h11 takes a time that grows with the square of its white space.
_MUCH_SPACE = re.compile(rb"(?<!\s)\s{100}")
TLS_HANDSHAKE = b"\x16"
DOWNLOADS_ONLY = "The sandbox allows downloads only, which are GET and HEAD without a body"


class ReadOnlyServer:
    """Serves one sandbox's downloads, with a thread for each connection."""

    def __init__(self, router: Router, fetcher: Fetcher, proxy: ProxyAccess, sockets: Sockets) -> None:
        self._router, self._fetcher, self._proxy, self._sockets = router, fetcher, proxy, sockets
        self._idle_since: dict[socket.socket, float] = {}
        self._crowded_until = 0.0

    def serve(self, connection: socket.socket, received: bytes) -> bytes:
        self._take(connection)
        while (request := ProxyRequest.at_start_of(received)) and not self._proxy.is_allowed(request.endpoint):
            head, _, rest = received.partition(END_OF_HEAD)
            if not request.head:
                client = re.search(r"(?im)^user-agent: *(.*)", head.decode("latin-1"))
                if rest or not self._router.may_serve(request.endpoint, client[1] if client else ""):
                    break
                connection.sendall(ESTABLISHED)
                self._serve_as(connection, [request.endpoint])
                return b""
            if not self._is_download(request.endpoint, head):
                break
            if not self._answer(connection, head, [Origin("http", request.endpoint)]):
                return b""
            received = self._next_request(connection, rest)
        return received

    def serve_directly(self, connection: socket.socket) -> None:
        self._take(connection)
        host, port = connection.getsockname()
        self._serve_as(connection, [Endpoint(name, port) for name in (LOOPBACK if host in LOOPBACK else [host])])

    def make_room(self) -> None:
        """Ends the connection that has been idle longest. Busy connections end with their next answer."""
        now = time.monotonic()
        self._crowded_until = now + IDLE_SECONDS
        for connection, since in list(self._idle_since.items())[:1]:
            if now - since > IDLE_SECONDS and self._idle_since.pop(connection, None) is not None:
                interrupt(connection)

    def _take(self, connection: socket.socket) -> None:
        self._sockets.watch(connection).settimeout(SILENCE_SECONDS)
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    def _is_download(self, endpoint: Endpoint, head: bytes) -> bool:
        """Whether a plain HTTP request is a download. It shows its address, so a file host is known by the file."""
        if self._router.serves(endpoint):
            return True
        with suppress(ValueError):
            method, address, _ = head.decode("latin-1").split(" ", 2)
            return method in {"GET", "HEAD"} and bool(self._router.route(Location.parse(address)))
        return False

    def _serve_as(self, connection: socket.socket, endpoints: Sequence[Endpoint]) -> None:
        """Answers the requests of a client that believes that it has reached one of these endpoints."""
        with ExitStack() as opened:
            scheme = "https" if self._wait(connection, 1, socket.MSG_PEEK) == TLS_HANDSHAKE else "http"
            if scheme == "https":
                # Through a proxy, Node checks the certificate of a bare address against the name localhost.
                context = certificate_authority.server_context(tuple(dict.fromkeys([endpoints[-1].host, "localhost"])))
                connection = context.wrap_socket(connection, server_side=True, do_handshake_on_connect=False)
                self._sockets.watch(opened.enter_context(connection)).do_handshake()
            origins, rest = [Origin(scheme, each) for each in endpoints], b""
            while received := self._next_request(connection, rest):
                head, _, rest = received.partition(END_OF_HEAD)
                if not self._answer(connection, head, origins):
                    return

    def _next_request(self, connection: socket.socket, received: bytes) -> bytes:
        """Returns at least the next request's head, unless that is too long. Returns b"" if the client has gone."""
        while END_OF_HEAD not in received and len(received) <= LONGEST_HEAD:
            if not (more := self._wait(connection, LONGEST_HEAD)):
                return b""
            received += more
        return received

    def _wait(self, connection: socket.socket, size: int, flags: int = 0) -> bytes:
        self._idle_since[connection] = time.monotonic()
        try:
            return connection.recv(size, flags)
        finally:
            self._idle_since.pop(connection, None)

    def _answer(self, connection: socket.socket, head: bytes, origins: Sequence[Origin]) -> bool:
        """Answers one request, and returns whether the connection can take another."""
        http = h11.Connection(h11.SERVER)
        try:
            method, location, headers = _read(http, head, origins)
            with self._fetcher.download(method, self._route(location), headers) as download:
                self._send(connection, http, download)
        except NotServed as refusal:
            # An answer that has begun can only be broken off, which tells the client that it is not whole.
            if http.our_state in {h11.IDLE, h11.SEND_RESPONSE}:
                connection.sendall(error_response(refusal.status, refusal.why))
                _linger(connection)
            return False
        except h11.LocalProtocolError:  # the server sent less than it had announced
            return False
        return http.our_state is h11.DONE

    def _route(self, location: Location) -> Route:
        if route := self._router.route(location):
            return route
        if not self._proxy.admits(location.origin.endpoint):
            raise NotServed(403, refusal_of(location.origin.endpoint))
        return Route(location, max(Reach))  # the host has been allowed since the turn began

    def _send(self, connection: socket.socket, http: h11.Connection, download: Download) -> None:
        status = download.status
        headers = download.headers | ({"connection": "close"} if time.monotonic() < self._crowded_until else {})
        response = h11.Response(status_code=status, reason=responses.get(status, ""), headers=[*headers.items()])
        connection.sendall(http.send(response))
        for chunk in download.body:
            connection.sendall(http.send(h11.Data(data=chunk)))
        if end := http.send(h11.EndOfMessage()):
            connection.sendall(end)


def _read(http: h11.Connection, head: bytes, origins: Sequence[Origin]) -> tuple[str, Location, dict[str, str]]:
    """Returns the method, the address and the headers of a download from one of these origins. Raises NotServed."""
    try:
        if _MUCH_SPACE.search(head):
            raise ValueError("too much white space")
        http.receive_data(head + END_OF_HEAD)
        if not isinstance(request := http.next_event(), h11.Request):
            raise ValueError("no request")
        headers = {name.decode(): value.decode("ascii", "ignore") for name, value in request.headers}
        has_body = "transfer-encoding" in headers or headers.get("content-length", "0") != "0"
        if request.method not in {b"GET", b"HEAD"} or has_body:
            raise NotServed(405, DOWNLOADS_ONLY)
        http.next_event()
        scheme, target = origins[0].scheme, request.target.decode()
        host = Origin(scheme, Endpoint.parse(headers.get("host", origins[0].authority), PORTS[scheme]))
        location = Location.parse(f"{scheme}://{host.authority}{target}" if target.startswith("/") else target)
    except (h11.RemoteProtocolError, ValueError) as error:
        raise NotServed(400, "The sandbox's proxy could not read this request") from error
    if host not in origins or location.origin != host:
        raise NotServed(403, f"The sandbox refused a request to {origins[-1].endpoint} that names another host")
    if not location.has_safe_path or max(map(len, [target, *headers.values()])) > LONGEST_VALUE:
        raise NotServed(403, "The sandbox refused a request that has a dot segment in its path, or is too long")
    return request.method.decode(), location, headers


def _linger(connection: socket.socket) -> None:
    """Reads on for a moment, so that a client which is still uploading sees the refusal and no broken connection."""
    deadline = time.monotonic() + LINGER_SECONDS
    connection.settimeout(LINGER_SECONDS)
    with suppress(OSError):
        while time.monotonic() < deadline and connection.recv(CHUNK):
            pass
