"""A sandbox's one way out: an HTTP proxy that connects to allowed endpoints and to nothing else.

It listens on the sandbox's own loopback and runs in the executor's process, so nobody else can reach it and it cannot
outlive its turn. A proxy program would need a port on the host, which every local process could use.
"""

import asyncio
import socket
import threading
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from itertools import count

from executor.sandbox.proxy_request import ProxyRequest
from superagent.config.hosts import Endpoint

USUAL_PORT = 3128
FIRST_UNPRIVILEGED_PORT = 1024
MOST_CONNECTIONS = 64  # at once; the rest wait
CONNECT_SECONDS = 30
LOOPBACK = ("localhost", "127.0.0.1")

Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Proxy:
    """`ask` has the last word on an endpoint that is not in `allowed`. It may block: calls to it take turns."""

    def __init__(self, allowed: Collection[Endpoint], ask: Callable[[Endpoint], bool]) -> None:
        self._allowed, self._ask = allowed, ask
        # Clients bypass the proxy for loopback, where a worker's own servers are. So these get their port inside.
        self._forwarded = {
            each.port: each for each in allowed if each.host in LOOPBACK and each.port >= FIRST_UNPRIVILEGED_PORT
        }
        self._port = next(port for port in count(USUAL_PORT) if port not in self._forwarded)
        self._room, self._asking = asyncio.Semaphore(MOST_CONNECTIONS), asyncio.Lock()

    @property
    def ports(self) -> list[int]:
        """Where it needs a listener inside the sandbox."""
        return [self._port, *self._forwarded]

    @property
    def variables(self) -> dict[str, str]:
        address, direct = f"http://127.0.0.1:{self._port}", ",".join([*LOOPBACK, "::1", "0.0.0.0", "sandbox"])
        named = {"http_proxy": address, "https_proxy": address, "no_proxy": direct}
        return named | {name.upper(): value for name, value in named.items()}

    @contextmanager
    def serving(self, listeners: Sequence[socket.socket]) -> Iterator[None]:
        """Every connection ends with the block."""
        loop, done = asyncio.new_event_loop(), asyncio.Event()

        def run() -> None:
            with asyncio.Runner(loop_factory=lambda: loop) as runner:
                runner.run(self._serve(listeners, done))

        thread = threading.Thread(target=run, name="sandbox proxy", daemon=True)
        thread.start()
        try:
            yield
        finally:
            loop.call_soon_threadsafe(done.set)
            thread.join()

    async def _serve(self, listeners: Sequence[socket.socket], done: asyncio.Event) -> None:
        accepting = [asyncio.create_task(self._accept(listener)) for listener in listeners]
        await done.wait()
        for task in accepting:
            task.cancel()

    async def _accept(self, listener: socket.socket) -> None:
        listener.setblocking(False)
        forwarded = self._forwarded.get(listener.getsockname()[1])
        clients: set[asyncio.Task[None]] = set()  # the loop holds its tasks only weakly
        while True:
            try:
                client, _ = await asyncio.get_running_loop().sock_accept(listener)
            except OSError:  # out of descriptors, for now
                await asyncio.sleep(1)
                continue
            try:
                await self._room.acquire()
            except asyncio.CancelledError:
                client.close()
                raise
            clients.add(task := asyncio.create_task(self._attend(client, forwarded)))
            task.add_done_callback(clients.discard)

    async def _attend(self, connection: socket.socket, forwarded: Endpoint | None) -> None:
        try:
            with connection, suppress(OSError, asyncio.IncompleteReadError):
                async with _closing(await asyncio.open_connection(sock=connection)) as client:
                    if forwarded:
                        async with _closing(await _connect(forwarded)) as server:
                            await _relay(client, server)
                    else:
                        await self._answer(client)
        finally:
            self._room.release()

    async def _answer(self, client: Stream) -> None:
        reader, writer = client
        try:
            request = ProxyRequest.parse(await reader.readuntil(b"\r\n\r\n"))
        except (ValueError, asyncio.LimitOverrunError):
            return await _decline(writer, 400, "The sandbox's proxy could not read this request")
        if not await self._admits(request.endpoint):
            return await _decline(writer, 403, f"The sandbox refused {request.endpoint}: it is not in allowed_hosts")
        try:
            connected = await _connect(request.endpoint)
        except OSError:
            return await _decline(writer, 502, f"{request.endpoint} is allowed, but could not be reached")
        async with _closing(connected) as server:
            if request.head:
                server[1].write(request.head)
            else:
                writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            return await _relay(client, server)

    async def _admits(self, endpoint: Endpoint) -> bool:
        if endpoint in self._allowed:
            return True
        async with self._asking:
            return await asyncio.to_thread(self._ask, endpoint)


async def _connect(endpoint: Endpoint) -> Stream:
    async with asyncio.timeout(CONNECT_SECONDS):
        return await asyncio.open_connection(endpoint.host, endpoint.port)


@asynccontextmanager
async def _closing(stream: Stream) -> AsyncIterator[Stream]:
    transport = stream[1].transport
    # Nothing is left in a buffer after a drain, so closing need not wait for a peer that has stopped reading.
    transport.set_write_buffer_limits(0)
    try:
        yield stream
    finally:
        transport.abort()


async def _relay(client: Stream, server: Stream) -> None:
    """Until the server has finished. A client that has finished sending may still be reading."""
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
    """In the status line too, which is all that most clients show of a refused tunnel."""
    head = f"HTTP/1.1 {status} {why}\r\nContent-Type: text/plain\r\nContent-Length: {len(why) + 2}\r\nConnection: close"
    client.write(f"{head}\r\n\r\n{why}.\n".encode())
    await client.drain()
