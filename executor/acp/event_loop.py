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
Attendant = Callable[[asyncio.StreamReader, asyncio.StreamWriter], Awaitable[None]]

LOOK_SECONDS = 0.25
LONGEST_LINE = 16 * 1024 * 1024


class TurnIsOver(Exception):
    """An errand was not done, for a reason that ends the turn."""


class Desk:
    def __init__(self, runner: asyncio.Runner, lease: Lease) -> None:
        self._runner, self._lease = runner, lease
        self._errands: deque[tuple[Callable[[], Any], asyncio.Future[Any]]] = deque()
        self._tasks: set[asyncio.Task[Any]] = set()  # the loop holds its tasks only weakly
        self._faults: list[BaseException] = []
        self._bell = asyncio.Event()

    async def do(self, errand: Callable[[], T]) -> T:
        """Have the turn run this, outside the event loop."""
        result: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        self._errands.append((errand, result))
        self._bell.set()
        return await result

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """What it raises is raised by `wait`."""
        self._tasks.add(task := self._runner.get_loop().create_task(work))
        task.add_done_callback(self._ended)
        return task

    def serve(self, door: socket.socket, attend: Attendant, *, at_once: int) -> None:
        """Further connections wait outside, where they cost the host nothing."""
        self.start(self._accept(door, attend, asyncio.Semaphore(at_once)))

    def wait(self, until: Callable[[], bool]) -> None:
        while True:
            self._lease.check()
            self._run_errands()
            if self._faults:
                raise self._faults.pop(0)
            if until():
                return
            self._runner.run(self._rest())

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

    async def _rest(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(LOOK_SECONDS):
                await self._bell.wait()
        self._bell.clear()

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self._tasks.discard(task)
        self._bell.set()
        if not task.cancelled() and (error := task.exception()) and not isinstance(error, TurnIsOver):
            self._faults.append(error)

    async def _accept(self, door: socket.socket, attend: Attendant, room: asyncio.Semaphore) -> None:
        door.setblocking(False)
        while await room.acquire():
            connection, _ = await asyncio.get_running_loop().sock_accept(door)
            self.start(_attend(connection, attend)).add_done_callback(lambda _: room.release())


async def _attend(connection: socket.socket, attend: Attendant) -> None:
    with connection, suppress(OSError):
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        async with closing_stream(await asyncio.open_connection(sock=connection, limit=LONGEST_LINE)) as stream:
            await attend(*stream)


@contextmanager
def open_desk(lease: Lease) -> Iterator[Desk]:
    """Every task and connection ends with the block."""
    # With a factory it does not become the thread's loop, which an errand that asks a model may want for its own.
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        yield Desk(runner, lease)
