"""What a script is shown and what it answers, the same on every wire."""

import json
import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from superagent.demo.standins.exchange import Json

Wire = Literal["chat", "responses", "anthropic", "google", "bedrock"]

SLOPPINESS = frozenset({"object_arguments", "no_id", "no_type", "null_arguments", "no_usage", "odd_finish_reason"})


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


@dataclass(frozen=True)
class Call:
    wire: Wire
    body: Json = field(repr=False)
    raw: bytes = field(repr=False)
    schemas: dict[str, Json] = field(repr=False)
    text: str = field(repr=False)
    """The system prompt, user messages and tool results; not what the model itself said."""
    results: list[str] = field(repr=False)
    step: int
    """The number of assistant turns in the history."""
    provider: str = ""
    model_in_path: str = ""

    @property
    def model(self) -> str:
        return self.model_in_path or str(self.body["model"])

    @property
    def tokens(self) -> int:
        """The prompt's length, estimated from the size of the request."""
        return len(self.raw) // 4 + 1

    @property
    def most_output(self) -> int | None:
        """The request's limit on output tokens, if it has one."""
        settings = self.body.get("generationConfig") or self.body.get("inferenceConfig") or self.body
        names = ("max_completion_tokens", "max_tokens", "max_output_tokens", "maxOutputTokens", "maxTokens")
        return next((int(settings[name]) for name in names if settings.get(name) is not None), None)

    @property
    def tools(self) -> list[str]:
        return list(self.schemas)

    def schema(self, name: str) -> Json:
        return self.schemas[name]


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: Mapping[str, Any] | str
    """A string is sent as it is, even if it is not JSON."""
    id: str = field(default_factory=lambda: new_id("call"))

    @property
    def encoded(self) -> str:
        return self.arguments if isinstance(self.arguments, str) else json.dumps(dict(self.arguments))

    @property
    def decoded(self) -> Json:
        """The arguments for a wire that carries only objects. Malformed ones become an empty object."""
        try:
            value = json.loads(self.encoded)
        except ValueError:
            return {}
        return value if isinstance(value, dict) else {}


@dataclass(frozen=True)
class Reply:
    """Token counts left as None are estimated from the sizes of the request and the reply."""

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    reasoning: str = ""
    input_tokens: int | None = None
    output_tokens: int | None = None
    is_cut: bool = False
    """Whether the reply ends because it reached the limit on output."""
    sloppy: frozenset[str] = frozenset()
    """The members of SLOPPINESS by which a Chat Completions reply departs from OpenAI's format."""

    def __post_init__(self) -> None:
        if unknown := set(self.sloppy) - SLOPPINESS:
            raise ValueError(f"Unknown kinds of sloppiness: {sorted(unknown)}")

    def usage(self, call: Call) -> tuple[int, int]:
        written = self.text + self.reasoning + "".join(each.name + each.encoded for each in self.tool_calls)
        return (
            call.tokens if self.input_tokens is None else self.input_tokens,
            len(written) // 4 + 1 if self.output_tokens is None else self.output_tokens,
        )


@dataclass(frozen=True)
class Usage:
    """What one answered call is billed for."""

    model: str
    input_tokens: int
    """All of the prompt, including what was read from the cache or written to it."""
    cached_tokens: int
    cache_write_tokens: int
    output_tokens: int

    @property
    def uncached_tokens(self) -> int:
        return self.input_tokens - self.cached_tokens - self.cache_write_tokens

    @property
    def total_tokens(self) -> int:
        return self.input_tokens + self.output_tokens


Script = Callable[[Call], Reply]


def say(text: str) -> Reply:
    return Reply(text=text)


def tool(name: str, raw: str | None = None, /, **arguments: Any) -> Reply:
    """Call one tool, with keyword arguments or with a raw JSON string."""
    return Reply(tool_calls=(ToolCall(name, arguments if raw is None else raw),))


def tools(*replies: Reply) -> Reply:
    """Join several replies into one."""
    return Reply(
        text="\n".join(reply.text for reply in replies if reply.text),
        tool_calls=tuple(each for reply in replies for each in reply.tool_calls),
        reasoning="\n".join(reply.reasoning for reply in replies if reply.reasoning),
        is_cut=any(reply.is_cut for reply in replies),
        sloppy=frozenset(each for reply in replies for each in reply.sloppy),
    )


def in_order(*replies: Reply | Script) -> Script:
    """Answer by the length of the history, so that a retried or resumed conversation gets the same answer."""

    def script(call: Call) -> Reply:
        entry = replies[call.step] if call.step < len(replies) else say("Done.")
        return entry if isinstance(entry, Reply) else entry(call)

    return script
