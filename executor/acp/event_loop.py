"""One thread for everything: the connections run while the turn waits, and stand still while it works.

So the database and the tools are used as the built-in worker uses them, one call at a time, and whatever they raise
ends the turn.
"""

import asyncio
import socket
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from executor.sandbox.proxy import closing_stream
from superagent.work.lease import Lease

T = TypeVar("T")
Handler = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]

LOOK_SECONDS = 0.25
LONGEST_LINE = 16 * 1024 * 1024


class TurnIsOver(Exception):
    """An errand failed with an error that ends the turn."""


class TurnLoop:
    def __init__(self, runner: asyncio.Runner, lease: Lease) -> None:
        self._runner, self._lease = runner, lease
        self._errands: deque[tuple[Callable[[], Any], asyncio.Future[Any]]] = deque()
        self._tasks: set[asyncio.Task[Any]] = set()  # the loop holds its tasks only weakly
        self._faults: list[BaseException] = []
        self._woken = asyncio.Event()

    async def in_turn(self, errand: Callable[[], T]) -> T:
        """Have the turn run this function outside the event loop, and return its result."""
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._errands.append((errand, result))
        self._woken.set()
        return await result

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Start a task. An error in the task is raised by `wait`."""
        self._tasks.add(task := self._runner.get_loop().create_task(work))
        task.add_done_callback(self._ended)
        return task

    def serve(self, listener: socket.socket, handle: Handler, *, at_once: int) -> None:
        """Accept connections. Those beyond `at_once` wait in the socket's backlog, where they cost the host nothing."""
        self.start(self._accept(listener, handle, asyncio.Semaphore(at_once)))

    def wait(self, until: Callable[[], bool]) -> None:
        while True:
            self._lease.check()
            self._run_errands()
            if self._faults:
                raise self._faults.pop(0)
            if until():
                return
            self._runner.run(self._idle())

    def _run_errands(self) -> None:
        while self._errands:
            errand, result = self._errands.popleft()
            try:
                value = errand()
            except Exception as error:
                if not result.done():
                    result.set_exception(TurnIsOver(str(error)))
                raise
            if not result.done():
                result.set_result(value)

    async def _idle(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(LOOK_SECONDS):
                await self._woken.wait()
        self._woken.clear()

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        self._woken.set()
        if not task.cancelled() and (error := task.exception()) and not isinstance(error, TurnIsOver):
            self._faults.append(error)

    async def _accept(self, listener: socket.socket, handle: Handler, room: asyncio.Semaphore) -> None:
        listener.setblocking(False)
        while await room.acquire():
            connection, _ = await asyncio.get_running_loop().sock_accept(listener)
            self.start(_handle(connection, handle)).add_done_callback(lambda _: room.release())


async def _handle(connection: socket.socket, handle: Handler) -> None:
    with connection, suppress(OSError):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        async with closing_stream(await asyncio.open_connection(sock=connection, limit=LONGEST_LINE)) as stream:
            await handle(*stream)


@contextmanager
def open_turn_loop(lease: Lease) -> Iterator[TurnLoop]:
    """Every task and connection ends with the block."""
    # With a factory, the loop does not become the thread's own, which an errand that asks a model may need.
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        yield TurnLoop(runner, lease)
