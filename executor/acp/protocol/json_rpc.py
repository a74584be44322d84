"""JSON-RPC messages, one a line, as both protocols send them. What comes in is bounded, and fit to store."""

import asyncio
import json
import secrets
from typing import Any

from executor.acp.event_loop import LONGEST_LINE
from superagent.config.text import storable

RpcMessage = dict[str, Any]


class Garbage(Exception):
    """The peer wrote something that is not the protocol. The argument is what it wrote."""


class RpcStream:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer

    async def opens_with(self, token: str) -> bool:
        """Whether the peer first sends the token. Without a sandbox, every local program can reach the port."""
        expected = f"{token}\n".encode()
        try:
            return secrets.compare_digest(await self._reader.readexactly(len(expected)), expected)
        except asyncio.IncompleteReadError:
            return False

    async def send(self, message: RpcMessage) -> None:
        self._writer.write(json.dumps(message).encode() + b"\n")
        await self._writer.drain()

    async def receive(self) -> RpcMessage | None:
        """Returns the next message, or None at the end of the stream. Raises Garbage."""
        await self._writer.drain()  # a peer that reads no answers gets to ask no more
        try:
            while (line := await self._reader.readline()).isspace():
                pass
        except ValueError:
            raise Garbage(f"a line of more than {LONGEST_LINE >> 20} MB") from None
        if not line.endswith(b"\n"):
            return None
        try:
            message = json.loads(storable(json.dumps(json.loads(line), ensure_ascii=False)))
        except (ValueError, RecursionError):
            message = None
        if not isinstance(message, dict) or message.get("jsonrpc") != "2.0":
            raise Garbage(storable(line.decode(errors="replace").strip()))
        return message
