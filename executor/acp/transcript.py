"""An agent's steps, stored as the built-in worker's are. For the agent's own tools, the host has only its word."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass

from acp import schema
from pydantic_ai import ModelResponse, ModelResponsePart, TextPart, ThinkingPart, ToolCallPart

from executor.acp.protocol import mcp_server
from executor.acp.protocol.client import FINISHED, Update
from executor.context.history import SESSION_KEY, History
from executor.tools.tool import LONGEST_RESULT, Result, fit_to_show
from superagent.config.text import shorten

LONGEST_NAME = 200


@dataclass
class _Call:
    name: str = ""
    output: str = ""
    stored: ToolCallPart | None = None


class Transcript:
    def __init__(self, history: History, ours: Collection[str]) -> None:
        self._history = history
        # Matches the ways in which agents name our tools. Calls of our tools are stored as the host saw them.
        tool, server = f"({'|'.join(ours)})", mcp_server.NAME
        self._ours = re.compile(rf"(mcp|Tool:)?[\W_]*{server}[\W_]+{tool}|{tool} \({server}\b.*", re.DOTALL)
        self._thought = self._said = ""
        self._calls: dict[str, _Call] = {}
        self.session: dict[str, str] = {}  # its id and its instructions' digest, stored with each answer

    def hear(self, update: Update) -> None:
        match update:
            case schema.AgentThoughtChunk():
                self._thought = _longer(self._thought, update.content)
            case schema.AgentMessageChunk():
                self._said = _longer(self._said, update.content)
            case schema.ToolCallStart() if not self.is_of_our_tool(update):
                self._calls.setdefault(update.tool_call_id, _Call())
                self._follow(update)
            case schema.ToolCallProgress() if update.tool_call_id in self._calls:
                self._follow(update)

    def is_of_our_tool(self, start: schema.ToolCallStart) -> bool:
        return bool(self._ours.fullmatch(start.name or start.title))

    def add_call(self, call: ToolCallPart) -> ToolCallPart:
        """Store a tool call with the words that led up to it, and return the call as stored."""
        name = shorten(fit_to_show(call.tool_name), LONGEST_NAME)
        self._add_answer(stored := ToolCallPart(name, fit_to_show(str(call.args))))
        return stored

    def flush(self) -> None:
        """Store the unfinished calls and the words that are left at the end of a prompt."""
        for call in self._calls.values():
            self._end(call, f"{call.output}\n(The agent reported no end of this call.)".strip())
        self._calls.clear()
        self._add_answer()

    def _follow(self, update: schema.ToolCallStart | schema.ToolCallProgress) -> None:
        call = self._calls[update.tool_call_id]
        call.name = fit_to_show(update.name or call.name or update.title or "")
        call.output = fit_to_show(_output(update)) or call.output
        # Some agents announce a call before its arguments are known.
        if not call.stored and (update.raw_input or update.status == "in_progress"):
            call.stored = self.add_call(ToolCallPart(call.name, _text(update.raw_input or {})))
        if update.status in FINISHED:
            del self._calls[update.tool_call_id]
            self._end(call, call.output if update.status == "completed" else f"Failed: {call.output}")

    def _end(self, call: _Call, output: str) -> None:
        self._history.add_result(call.stored or self.add_call(ToolCallPart(call.name, "{}")), Result(output))

    def _add_answer(self, *calls: ToolCallPart) -> None:
        words = ((ThinkingPart, self._thought), (TextPart, self._said))
        parts: list[ModelResponsePart] = [*(kind(fit_to_show(text)) for kind, text in words if text.strip()), *calls]
        self._thought = self._said = ""
        if parts:
            self._history.add_response(ModelResponse(parts, metadata={SESSION_KEY: self.session}))


def _longer(text: str, block: object) -> str:
    if isinstance(block, schema.TextContentBlock) and len(text) < LONGEST_RESULT * 10:
        return text + block.text
    return text


def _output(update: schema.ToolCallStart | schema.ToolCallProgress) -> str:
    texts = []
    for each in update.content or []:
        match each:
            case schema.ContentToolCallContent(content=schema.TextContentBlock(text=text)):
                texts.append(text)
            case schema.FileEditToolCallContent():
                texts.append(f"Changed {each.path}:\n{each.new_text}")
    return "\n".join(texts) or ("" if update.raw_output is None else _text(update.raw_output))


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
