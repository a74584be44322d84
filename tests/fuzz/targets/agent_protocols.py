"""What an outside agent sends: HTTP to the gateway, JSON-RPC to the host and its tools, and a provider's counts."""

import asyncio
import json
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace

from executor.acp.event_loop import LONGEST_LINE
from executor.acp.gateway.directory_notes import with_directory_notes
from executor.acp.gateway.http import HttpExchange, Refusal, Request
from executor.acp.gateway.rewrite_request import admit
from executor.acp.gateway.upstream import Upstream
from executor.acp.gateway.usage_meter import UsageMeter
from executor.acp.gateway.wire_formats import CHAT, MESSAGES, RESPONSES
from executor.acp.protocol.client import Transport
from executor.acp.protocol.json_rpc import RpcStream
from executor.acp.protocol.mcp_server import McpServer
from executor.environment.instructions.directory_notes import DirectoryNotes
from executor.environment.instructions.instructions import Instructions
from executor.sandbox.layout import Layout
from superagent.config.schema import ModelSettings
from tests.fuzz.inputs import TreeInMemory, keys_in, varied

WIRES = (CHAT, RESPONSES, MESSAGES)
UPSTREAM = Upstream(ModelSettings(provider="openai", name="a"), WIRES, "", {}, 1000, 100)
INSTRUCTIONS = Instructions(TreeInMemory({"a/AGENTS.md": "Be kind."}))
CONVERSATION = [
    {"role": "assistant", "id": "1", "tool_calls": [{"function": {"arguments": '{"command": "cd a; ls"}'}}]},
    {"role": "tool", "content": [{"type": "image", "image_url": "data:image/png;base64,AA", "file_data": "AA"}]},
]
UPDATE = {"sessionUpdate": "tool_call", "toolCallId": "1", "title": "Read", "status": "pending"}
DOCUMENT = {
    **{"messages": CONVERSATION, "input": CONVERSATION, "max_tokens": 1, "stream": True},
    **{"tools": [{"type": "function"}], "thinking": {"budget_tokens": 200}},
    **{"jsonrpc": "2.0", "method": "session/update", "params": {"update": UPDATE, "protocolVersion": "1", "name": "a"}},
    "usage": {"prompt_tokens": 1, "completion_tokens": 1, "input_tokens": 1, "output_tokens": 1},
}

LONGEST = 65_000
SEEDS = [
    "POST /v1/messages?a HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n{}",
    "HEAD / HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n«1\r\na\r\n»0\r\n\r\n",
    "CONNECT a:1 HTTP/1.0\r\nUpgrade: a\r\n\r\n",
    *(f'{{"jsonrpc": "2.0", "id": 1, "method": "{each}", "params": {{}}}}\n' for each in ("tools/call", "initialize")),
    "GET / HTTP/1.1\r\nA:« »\0\r\n\r\n",
    "arguments=«a/»",
    "arguments=" + json.dumps(json.dumps({"path": [f"{number}{'/a' * 490}" for number in range(1000)]})),
    'arguments="{\\"command\\": \\"«cd a »\\"}"',
    'arguments="{\\"cwd\\": \\"«a»\\", \\"command\\": \\"«b »\\"}"',
    "«[»",
    *keys_in(DOCUMENT),
]

_loop = asyncio.new_event_loop()


async def _nothing(*_):
    pass


def _stream(data):
    reader = asyncio.StreamReader(LONGEST_LINE)
    reader.feed_data(data)
    reader.feed_eof()
    return reader, SimpleNamespace(write=len, drain=_nothing)


async def _listen(data):
    exchange = HttpExchange(*_stream(data))
    with suppress(OSError):
        try:
            await exchange.request()
            raise Refusal(404, "No such path.")
        except Refusal as refusal:
            await exchange.refuse(refusal)
    await Transport(RpcStream(*_stream(data + b"\n")), _nothing).receive()
    await McpServer({}, perform=None).handle(None, "token", *_stream(b"token\n" + data + b"\n"))


def run(data):
    bodies, notes = [data], DirectoryNotes(INSTRUCTIONS, Layout(Path("/home"), Path("/exchange"), Path("/origin")))
    with suppress(RecursionError):
        bodies.append(json.dumps(varied(DOCUMENT, data)).encode())
    for body in bodies:
        _loop.run_until_complete(_listen(body))
        for wire in WIRES:
            with suppress(Refusal):
                with_directory_notes(notes, admit(wire, Request("POST", wire.path, {}, body), UPSTREAM))
            meter = UsageMeter(wire)
            meter.read_stream(b"data: %b\ndata: [DONE]\n" % body)
            assert (usage := meter.usage) is None or usage.input_tokens + usage.output_tokens >= 0
