"""Counting an agent's request from the provider's count of the earlier request that it continues."""

import hashlib
import json
import re
from collections import deque
from dataclasses import dataclass

from pydantic_ai.usage import RequestUsage

from executor.acp.gateway.rewrite_request import ModelCall
from executor.llm.prompt import TokenCount

REMEMBERED = 32  # enough for an agent and its sub-agents
CACHE_MARK = re.compile(r',?"cache_control":\{[^{}]*\}')  # an agent moves these with each request


@dataclass(frozen=True)
class _Counted:
    length: int
    digest: bytes
    size: int
    tokens: int


class TokenCounts:
    def __init__(self) -> None:
        self._counted: deque[_Counted] = deque(maxlen=REMEMBERED)

    def of(self, call: ModelCall) -> TokenCount:
        text = _as_prefix(call)
        for earlier in reversed(self._counted):
            if earlier.length <= len(text) and _digest(text[: earlier.length]) == earlier.digest:
                return TokenCount(earlier.tokens, max(call.size - earlier.size, 0))
        return TokenCount(0, call.size)

    def note(self, call: ModelCall, usage: RequestUsage) -> None:
        if usage.input_tokens:
            text = _as_prefix(call)
            self._counted.append(_Counted(len(text), _digest(text), call.size, usage.total_tokens))


def _as_prefix(call: ModelCall) -> bytes:
    """Returns the request in a form with which any request that continues it starts."""
    body = json.loads(call.body)
    conversation = body.pop(call.wire.conversation, None)
    text = json.dumps([body, conversation], separators=(",", ":")).removesuffix("]").removesuffix("]")
    return CACHE_MARK.sub("", text).encode()


def _digest(text: bytes) -> bytes:
    return hashlib.sha256(text).digest()
