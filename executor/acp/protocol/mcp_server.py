"""Our tools as an MCP server. It speaks the part of the protocol that a server with only tools needs."""

import base64
import json
from asyncio import StreamReader, StreamWriter
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version

from pydantic_ai import ToolCallPart

from executor.acp.event_loop import TurnLoop
from executor.acp.protocol.json_rpc import Garbage, RpcMessage, RpcStream
from executor.llm.tool_arguments import schema_of
from executor.tools.tool import Result, Tool

NAME = "superagent"
VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")  # alike in all that is used here
NO_SUCH_METHOD, BAD_PARAMETERS = -32601, -32602


@dataclass(frozen=True)
class McpServer:
    tools: Mapping[str, type[Tool]]
    perform: Callable[[ToolCallPart], Result]
    before: Callable[[str], Awaitable[None]] | None = None  # is given the name of the tool about to be called

    async def handle(self, loop: TurnLoop, token: str, reader: StreamReader, writer: StreamWriter) -> None:
        lines = RpcStream(reader, writer)
        if not await lines.opens_with(token):
            return
        with suppress(Garbage):
            while message := await lines.receive():
                if "method" in message and "id" in message:
                    await lines.send({"jsonrpc": "2.0", "id": message["id"], **await self._answer(message, loop)})

    async def _answer(self, request: RpcMessage, loop: TurnLoop) -> RpcMessage:
        match request["method"], request.get("params") or {}:
            case "initialize", {"protocolVersion": wanted}:
                server = {"name": NAME, "version": version("superagent-server")}
                agreed = wanted if wanted in VERSIONS else VERSIONS[0]
                return {"result": {"protocolVersion": agreed, "capabilities": {"tools": {}}, "serverInfo": server}}
            case "ping", _:
                return {"result": {}}
            case "tools/list", _:
                return {"result": {"tools": [_described(name, tool) for name, tool in self.tools.items()]}}
            case "tools/call", {"name": str(name), **rest} if name in self.tools:
                if self.before:
                    await self.before(name)
                call = ToolCallPart(name, json.dumps(rest.get("arguments") or {}))
                result = await loop.in_turn(partial(self.perform, call))
                return {"result": {"content": _content_of(result), "isError": result.is_error}}
            case "tools/call", _:
                return {"error": {"code": BAD_PARAMETERS, "message": f"The tools are: {', '.join(self.tools)}."}}
        return {"error": {"code": NO_SUCH_METHOD, "message": "Method not found"}}


def _described(name: str, tool: type[Tool]) -> RpcMessage:
    return {"name": name, "description": tool.description(), "inputSchema": schema_of(tool)}


def _content_of(result: Result) -> list[RpcMessage]:
    images = [(base64.b64encode(each.data).decode(), each.media_type) for each in result.images]
    return [{"type": "text", "text": result.text}, *({"type": "image", "data": d, "mimeType": t} for d, t in images)]
