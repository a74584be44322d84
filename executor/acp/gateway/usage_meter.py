"""Reading the token counts from a provider's reply."""

import json
import math
from contextlib import suppress
from decimal import Decimal
from typing import Any

from genai_prices import extract_usage
from pydantic_ai.usage import RequestUsage

from executor.acp.gateway.wire_formats import WireFormat

FORMATS = {"chat": ("openai", "chat"), "responses": ("openai", "responses"), "messages": ("anthropic", "default")}
LAST_EVENTS = ("message_stop", "response.completed", "response.incomplete", "response.failed")


class UsageMeter:
    def __init__(self, wire: WireFormat) -> None:
        self._provider, self._flavor = FORMATS[wire.name]
        self._counts: dict[str, Any] = {}
        self._pending = b""
        self.is_complete = False

    @property
    def usage(self) -> RequestUsage | None:
        """The tokens used. None if the reply gave no readable count, or was cut off before its final count."""
        if self.is_complete:
            with suppress(ValueError):
                reply = {"usage": self._counts}
                usage = extract_usage(reply, provider_id=self._provider, api_flavor=self._flavor).usage
                counted = {key: count for key, count in vars(usage).items() if count is not None}
                return RequestUsage(**counted | _beyond_the_format(self._counts))
        return None

    def read_whole(self, body: bytes) -> None:
        self._read(body)
        self.is_complete = True

    def read_stream(self, chunk: bytes) -> None:
        *lines, self._pending = (self._pending + chunk).split(b"\n")
        for data in (line.removeprefix(b"data:").strip() for line in lines if line.startswith(b"data:")):
            if data == b"[DONE]" or self._read(data) in LAST_EVENTS:
                self.is_complete = True

    def end_stream(self) -> None:
        """Count a chat stream as complete at its end: some servers that copy OpenAI's format send no last event."""
        self.is_complete |= self._flavor == "chat"

    def _read(self, data: bytes) -> object:
        """Take in an event's counts, which replace earlier counts, and return the event's type."""
        try:
            event = json.loads(data)
        except (ValueError, RecursionError):
            return None
        match event:
            case {"usage": dict(counts)} | {"message": {"usage": dict(counts)}} | {"response": {"usage": dict(counts)}}:
                self._counts |= {key: count for key, count in counts.items() if count is not None}
        return event.get("type") if isinstance(event, dict) else None


def _beyond_the_format(counts: dict[str, Any]) -> dict[str, Any]:
    """Returns what OpenRouter and Moonshot add to OpenAI's counts."""
    found: dict[str, Any] = {}
    match counts:
        case {"prompt_tokens_details": {"cache_write_tokens": int(written)}} if written > 0:
            found["cache_write_tokens"] = written
        case {"cached_tokens": int(read)} if read > 0:
            found["cache_read_tokens"] = read
    match counts:
        case {"cost": float(cost)} if 0 < cost < math.inf and not counts.get("is_byok"):
            found["cost"] = Decimal(str(cost))
    return found
