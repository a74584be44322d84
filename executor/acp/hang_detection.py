"""Telling whether an agent is at work, between two steps, or stuck. Words alone are no sign of work."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress

from acp import schema

from executor.acp.gateway.server import Gateway
from executor.acp.protocol.client import FINISHED, Update
from executor.acp.transcript import LONGEST_NAME
from superagent.config.text import first

IDLE_SECONDS = 300.0
TOOL_SECONDS = 1800.0  # as long as the built-in worker may wait for a job
MOST_CALLS = 5000  # in one turn. Each call is stored, and the ledger bounds only those that a model asked for.
# An agent's updates and its calls of the model and of our tools use different connections, so one can overtake another.
OVERTAKING_SECONDS = 0.5


class Activity:
    def __init__(self, gateway: Gateway) -> None:
        self._gateway = gateway
        self._running: dict[str, str] = {}  # the tools' names, by call
        self._heard = asyncio.Event()
        self._calls = 0
        self.begin()

    def begin(self) -> None:
        """Start watching afresh, for a new prompt."""
        self._running.clear()
        self._heard.set()
        self._answered_before = self._gateway.answered
        self._seen, self._seen_at = self._progress, time.monotonic()

    def see(self, update: Update) -> None:
        if isinstance(update, schema.ToolCallStart):
            self.count_call()
            self._running[update.tool_call_id] = first(update.name or update.title, LONGEST_NAME)
        if isinstance(update, schema.ToolCallStart | schema.ToolCallProgress) and update.status in FINISHED:
            self._running.pop(update.tool_call_id, None)
        self._heard.set()

    def count_call(self) -> None:
        self._calls += 1

    @property
    def has_stepped(self) -> bool:
        """Whether the model has answered since the prompt. Until then the agent may not have kept the prompt."""
        return self._gateway.answered > self._answered_before

    async def comes_to_rest(self) -> bool:
        """Whether no tool and no model call runs. While a tool runs, a model call is that tool's or a sub-agent's."""
        await self._catch_up(lambda: not self._running)
        return not self._running and not self._gateway.under_way

    async def await_announcement(self, tool: str) -> None:
        """Wait briefly until the agent announces a call of this tool: all that it said before has then arrived."""
        await self._catch_up(lambda: any(tool in name for name in self._running.values()))

    async def _catch_up(self, until: Callable[[], bool]) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(OVERTAKING_SECONDS):
                while not until():
                    self._heard.clear()
                    await self._heard.wait()

    @property
    def why_stuck(self) -> str:
        """Why the agent counts as stuck. Empty while it is at work."""
        if self._calls > MOST_CALLS:
            return f"It made more than {MOST_CALLS:,} tool calls in one turn."
        if self._gateway.under_way or self._progress != self._seen:
            self._seen, self._seen_at = self._progress, time.monotonic()
        limit = TOOL_SECONDS if self._running else IDLE_SECONDS
        if time.monotonic() - self._seen_at < limit:
            return ""
        what = "One of its tools ran" if self._running else "It called neither the model nor a tool"
        return f"{what} for {limit / 60:g} minutes."

    @property
    def _progress(self) -> tuple[int, int, int]:
        return self._gateway.answered, self._calls, len(self._running)
