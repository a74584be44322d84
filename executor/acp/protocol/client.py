"""The host's end of the Agent Client Protocol: what an agent may tell the host, and ask of it."""

import asyncio
import json
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

from acp import schema
from acp.schema import RequestPermissionResponse
from pydantic import ValidationError
from pydantic_ai import BinaryContent, ModelMessage, UserPromptPart

from executor.acp.event_loop import TurnIsOver
from executor.acp.protocol.json_rpc import Garbage, RpcMessage, RpcStream
from executor.llm.context_size import without_images

Update = schema.AgentMessageChunk | schema.AgentThoughtChunk | schema.ToolCallStart | schema.ToolCallProgress
UPDATES: dict[str, type[Update]] = {
    "agent_message_chunk": schema.AgentMessageChunk,
    "agent_thought_chunk": schema.AgentThoughtChunk,
    "tool_call": schema.ToolCallStart,
    "tool_call_update": schema.ToolCallProgress,
}
FINISHED = ("completed", "failed")
LONGEST_ID = 10_000  # an id is kept in memory for as long as its call runs


class Transport:
    """Replaces the library's transport, which skips garbage, takes lines of any length and queues without bound."""

    def __init__(self, lines: RpcStream, hear: Callable[[Update], Awaitable[None]]) -> None:
        self._lines, self._hear = lines, hear
        self.closed = asyncio.Event()
        self.garbage = ""

    async def send(self, message: RpcMessage) -> None:
        await self._lines.send(message)

    async def receive(self) -> RpcMessage | None:
        try:
            while message := await self._lines.receive():
                if "method" not in message or "id" in message:
                    return message
                if update := _update_in(message):
                    with suppress(TurnIsOver):
                        await self._hear(update)
        except Garbage as garbage:
            self.garbage = str(garbage)
        except OSError:
            pass
        self.closed.set()
        return None

    async def close(self) -> None:
        self.closed.set()


class Client:
    """The host as the agent sees it. It offers no files and no terminal: the agent has its own, in the sandbox."""

    async def request_permission(self, options: list[schema.PermissionOption], **_: Any) -> RequestPermissionResponse:
        """Allow whatever the agent asks: the sandbox is the limit, and nobody is there to ask."""
        for kind in ("allow_once", "allow_always"):
            if option := next((each for each in options if each.kind == kind), None):
                allowed = schema.AllowedOutcome(outcome="selected", option_id=option.option_id)
                return RequestPermissionResponse(outcome=allowed)
        return RequestPermissionResponse(outcome=schema.DeniedOutcome(outcome="cancelled"))


def blocks_of(messages: Sequence[ModelMessage], *, with_images: bool) -> list[Any]:
    """Returns the host's messages as the content blocks of a prompt."""
    shown = messages if with_images else without_images(messages)
    contents = [part.content for message in shown for part in message.parts if isinstance(part, UserPromptPart)]
    return [_block(each) for content in contents for each in ([content] if isinstance(content, str) else content)]


def _block(content: object) -> schema.TextContentBlock | schema.ImageContentBlock:
    if isinstance(content, BinaryContent):
        return schema.ImageContentBlock(type="image", data=content.base64, mime_type=content.media_type)
    # An agent may join the blocks with nothing between them.
    return schema.TextContentBlock(type="text", text=f"{content}\n\n")


def _update_in(notification: RpcMessage) -> Update | None:
    match notification:
        case {"method": "session/update", "params": {"update": {"sessionUpdate": str(tag)} as given}} if tag in UPDATES:
            if len(str(given.get("toolCallId"))) > LONGEST_ID:
                raise Garbage(f"a toolCallId of more than {LONGEST_ID:,} characters")
            try:
                return UPDATES[tag].model_validate(given)
            except ValidationError:
                raise Garbage(json.dumps(given, ensure_ascii=False)) from None
    return None
