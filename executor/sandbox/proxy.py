"""A sandbox's one way out: an HTTP proxy that connects to allowed endpoints, serves downloads, and does nothing else.

It listens on the sandbox's own loopback and runs in the executor's process, so nobody else can reach it and it cannot
outlive its turn. A proxy program would need a port on the host, which every local process could use. It connects
through the company's proxy, if there is one, and adds that proxy's password outside the sandbox.
"""

import asyncio
import logging
import socket
import threading
from collections.abc import AsyncIterator, Callable, Collection, Coroutine, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, contextmanager, nullcontext, suppress
from functools import partial
from itertools import count
from typing import TypeVar

from executor.sandbox import plain_http
from executor.sandbox.downloader import ClientSettings, Downloader, DownloadService
from executor.sandbox.plain_http import Stream
from executor.sandbox.proxy_request import (
    END_OF_HEAD,
    ESTABLISHED,
    LOGIN_REQUIRED,
    LONGEST_HEAD,
    ProxyRequest,
    error_response,
    has_header,
    refusal_of,
)
from superagent.config.host_syntax import Endpoint
from superagent.network import proxies, tunnels
from superagent.network.proxies import SOCKS, CompanyProxy, authority
from superagent.network_failures import explain

log = logging.getLogger(__name__)

T = TypeVar("T")

USUAL_PORT = 3128
FIRST_UNPRIVILEGED_PORT = 1024
# Connections beyond these limits wait. Tunnels and downloads are limited apart, so neither keeps the other waiting.
MOST_CONNECTIONS = 64
MOST_DOWNLOADS = 128
CROWDED_SECONDS = 0.2
CONNECT_SECONDS = 30
OWN_HOST = "127.0.0.1"
LOOPBACK = ("localhost", OWN_HOST)

Listen = Callable[[Endpoint], socket.socket | None]
Ask = Callable[[Endpoint], bool]


def variables_naming(address: str) -> dict[str, str]:
    """Returns the variables that lead a sandbox's programs to a proxy, except for their own servers."""
    direct = ",".join([*LOOPBACK, "::1", "0.0.0.0", "sandbox"])
    named = {"http_proxy": address, "https_proxy": address, "no_proxy": direct}
    return named | {name.upper(): value for name, value in named.items()}


class Proxy:
    """`ask` decides on endpoints that are neither `allowed` nor downloads. It may block, and its calls take turns.

    A request without the `required` headers is asked for a password.
    """

    def __init__(
        self,
        allowed: Collection[Endpoint],
        ask: Ask,
        downloads: Downloader | None = None,
        required: Mapping[str, str] | None = None,
    ) -> None:
        self._allowed, self._ask, self._downloads, self.required = set(allowed), ask, downloads, required or {}
        # Clients bypass the proxy for loopback, where a worker's own servers are, so allowed local ports listen inside.
        self.forwarded = {
            Endpoint(OWN_HOST, each.port): each
            for each in allowed
            if each.host in LOOPBACK and each.port >= FIRST_UNPRIVILEGED_PORT
        }
        filtered = [each for each in (downloads.addresses if downloads else ()) if self.may_filter(each)]
        taken = [*self.forwarded, *dict.fromkeys(filtered)]
        self.address = next(each for port in count(USUAL_PORT) if (each := Endpoint(OWN_HOST, port)) not in taken)
        self.addresses = [self.address, *taken]  # where it needs a listener inside the sandbox
        self._asking = threading.Lock()

    @property
    def variables(self) -> dict[str, str]:
        return variables_naming(f"http://{self.address}")

    @property
    def serves_downloads(self) -> bool:
        return self._downloads is not None

    def download_settings(self) -> ClientSettings:
        return self._downloads.settings(self.address) if self._downloads else ClientSettings()

    def may_filter(self, address: Endpoint) -> bool:
        is_tunnel = address in self._allowed or address in self.forwarded
        return address.port >= FIRST_UNPRIVILEGED_PORT and not is_tunnel

    def is_allowed(self, endpoint: Endpoint) -> bool:
        return endpoint in self._allowed

    def admits(self, endpoint: Endpoint) -> bool:
        with self._asking:
            if endpoint not in self._allowed and self._ask(endpoint):
                self._allowed.add(endpoint)
        return endpoint in self._allowed

    @contextmanager
    def serving(self, listeners: Sequence[socket.socket], listen: Listen) -> Iterator[None]:
        """Run the proxy until the block ends, and every connection with it. `listen` opens another listener inside."""
        server = _Server(self, listen)
        downloads = self._downloads.serving(server) if self._downloads else nullcontext()
        with server.running(listeners), downloads as service:
            server.open_with(service)
            yield


class _Server:
    """The proxy of one sandbox. Tunnels share one thread, and each connection that downloads has its own."""

    def __init__(self, proxy: Proxy, listen: Listen) -> None:
        self._proxy, self._listen = proxy, listen
        self.is_allowed, self.admits = proxy.is_allowed, proxy.admits
        self._service: DownloadService | None = None
        self._loop, self._open, self._done = asyncio.new_event_loop(), asyncio.Event(), asyncio.Event()
        self._tasks: set[asyncio.Task[None]] = set()  # the loop holds its tasks only weakly
        self._arrivals, self._tunnels = asyncio.Semaphore(MOST_CONNECTIONS), asyncio.Semaphore(MOST_CONNECTIONS)
        self._downloads = asyncio.Semaphore(MOST_DOWNLOADS)
        self._threads = ThreadPoolExecutor(MOST_DOWNLOADS + MOST_CONNECTIONS, "sandbox download")
        self._listening, self._opening, self._opened = set(proxy.addresses), threading.Lock(), ExitStack()

    @contextmanager
    def running(self, listeners: Sequence[socket.socket]) -> Iterator[None]:
        def run() -> None:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._serve(listeners))

        thread = threading.Thread(target=run, name="sandbox proxy", daemon=True)
        thread.start()
        try:
            yield
        finally:
            with self._opening, self._opened:
                self._loop.call_soon_threadsafe(self._done.set)
                thread.join()
            self._threads.shutdown(wait=False, cancel_futures=True)

    def open_with(self, service: DownloadService | None) -> None:
        self._service = service
        self._loop.call_soon_threadsafe(self._open.set)

    def listen(self, address: Endpoint) -> None:
        with self._opening:
            if self._done.is_set() or address in self._listening or not self._proxy.may_filter(address):
                return
            if listener := self._listen(address):
                self._listening.add(address)
                self._loop.call_soon_threadsafe(self._spawn, self._accept(self._opened.enter_context(listener)))

    def _spawn(self, work: Coroutine[None, None, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._tasks.discard)

    async def _serve(self, listeners: Sequence[socket.socket]) -> None:
        for listener in listeners:
            self._spawn(self._accept(listener))
        await self._done.wait()

    async def _accept(self, listener: socket.socket) -> None:
        listener.setblocking(False)
        address = Endpoint(*listener.getsockname())
        await self._open.wait()
        while True:
            try:
                client, _ = await self._loop.sock_accept(listener)
            except OSError:  # out of descriptors, for now
                await asyncio.sleep(1)
                continue
            try:
                await self._arrivals.acquire()
            except asyncio.CancelledError:
                client.close()
                raise
            self._spawn(self._handle(client, address))

    async def _handle(self, connection: socket.socket, address: Endpoint) -> None:
        """Serve a connection. It gives up its place as an arrival only for another place, so few are ever open."""
        with connection, suppress(OSError), ExitStack() as place:
            place.callback(self._arrivals.release)
            if target := self._proxy.forwarded.get(address):
                async with (
                    self._tunnel(connection, place) as client,
                    closing_stream(await self._connect(target, None)) as server,  # it is this machine's own port
                ):
                    await _relay(client, server)
            elif self._service and address != self._proxy.address:
                await self._download(self._service, partial(self._service.serve_directly, connection), place)
            else:
                await self._answer(connection, place)

    async def _answer(self, connection: socket.socket, place: ExitStack) -> None:
        received = b""
        while END_OF_HEAD not in received and len(received) <= LONGEST_HEAD:
            if not (more := await self._loop.sock_recv(connection, LONGEST_HEAD)):
                return
            received += more
        if not all(has_header(received, *each) for each in self._proxy.required.items()):
            await self._loop.sock_sendall(connection, LOGIN_REQUIRED)
            return
        request = ProxyRequest.at_start_of(received)
        if self._service and request and not self.is_allowed(request.endpoint):
            received = await self._download(self._service, partial(self._service.serve, connection, received), place)
        if received:
            async with self._tunnel(connection, place) as client:
                await self._pass_on(client, received)

    async def _download(self, service: DownloadService, serve: Callable[[], T], place: ExitStack) -> T:
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(CROWDED_SECONDS):
                    await self._downloads.acquire()
                    break
            service.make_room()
        place.close()
        place.callback(self._downloads.release)
        return await self._loop.run_in_executor(self._threads, serve)

    @asynccontextmanager
    async def _tunnel(self, connection: socket.socket, place: ExitStack) -> AsyncIterator[Stream]:
        async with self._tunnels, closing_stream(await asyncio.open_connection(sock=connection)) as client:
            place.close()
            yield client

    async def _pass_on(self, client: Stream, received: bytes) -> None:
        writer = client[1]
        if not (request := ProxyRequest.at_start_of(received)):
            return await _decline(writer, 400, "The sandbox's proxy could not read this request")
        endpoint = request.endpoint
        if not (self.is_allowed(endpoint) or await asyncio.to_thread(self.admits, endpoint)):
            return await _decline(writer, 403, refusal_of(endpoint))
        scheme = "http" if request.head else "https"
        proxy = proxies.proxy_for(scheme, endpoint.host, endpoint.port)
        asked = proxy if proxy and request.head and proxy.scheme != SOCKS else None
        try:
            connected = await (self._in_thread(tunnels.connect_to, asked) if asked else self._connect(endpoint, proxy))
        except OSError as error:
            if obstacle := explain(error, f"{scheme}://{authority(endpoint.host, endpoint.port)}"):
                log.warning("A sandbox did not reach %s. %s", endpoint, obstacle)  # few clients show the reason
            return await _decline(writer, 502, obstacle or f"{endpoint} is allowed, but could not be reached")
        async with closing_stream(connected) as server:
            if asked:
                return await plain_http.pass_on(client, server, request, received, asked)
            if not request.head:
                writer.write(ESTABLISHED)
            server[1].write((request.head or b"") + received.partition(END_OF_HEAD)[2])
            return await _relay(client, server)

    async def _connect(self, endpoint: Endpoint, proxy: CompanyProxy | None) -> Stream:
        if proxy:
            return await self._in_thread(partial(tunnels.open_tunnel, host=endpoint.host, port=endpoint.port), proxy)
        async with asyncio.timeout(CONNECT_SECONDS):
            return await asyncio.open_connection(endpoint.host, endpoint.port)

    async def _in_thread(self, connect: Callable[[CompanyProxy], socket.socket], proxy: CompanyProxy) -> Stream:
        connecting = self._threads.submit(connect, proxy)
        try:
            return await asyncio.open_connection(sock=await asyncio.wrap_future(connecting))
        except asyncio.CancelledError:
            connecting.add_done_callback(_discard)
            raise


def _discard(connecting: Future[socket.socket]) -> None:
    if not (connecting.cancelled() or connecting.exception()):
        connecting.result().close()


@asynccontextmanager
async def closing_stream(stream: Stream) -> AsyncIterator[Stream]:
    transport = stream[1].transport
    # Nothing is left in a buffer after a drain, so closing need not wait for a peer that has stopped reading.
    transport.set_write_buffer_limits(0)
    try:
        yield stream
    finally:
        transport.abort()


async def _relay(client: Stream, server: Stream) -> None:
    """Copy both ways until the server has finished. A client that has finished sending may still be reading."""
    upload = asyncio.create_task(_copy(client[0], server[1]))
    try:
        await _copy(server[0], client[1])
    finally:
        upload.cancel()


async def _copy(source: asyncio.StreamReader, target: asyncio.StreamWriter) -> None:
    with suppress(OSError):
        while chunk := await source.read(1 << 16):
            target.write(chunk)
            await target.drain()
    with suppress(OSError):
        target.write_eof()


async def _decline(client: asyncio.StreamWriter, status: int, why: str) -> None:
    client.write(error_response(status, why))
    await client.drain()
