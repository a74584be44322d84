"""The three formats in which a model is asked, and what of a request in each may reach the provider."""

from dataclasses import dataclass

from executor.acp.program.launch import WireName

_COMMON = "stream temperature top_p tools tool_choice"
_OPENAI = f"{_COMMON} parallel_tool_calls prompt_cache_key prompt_cache_retention store"


@dataclass(frozen=True)
class WireFormat:
    name: WireName
    path: str  # inside the sandbox
    endpoint: str  # after the provider's address
    conversation: str  # the key that holds the messages
    limits: tuple[str, ...]  # the keys that can limit the answer's length
    # Any other key is left out. Some would buy a dearer tier, more answers, another model or a search of the web.
    passed_on: frozenset[str]


CHAT = WireFormat(
    "chat",
    path="/v1/chat/completions",
    endpoint="chat/completions",
    conversation="messages",
    limits=("max_completion_tokens", "max_tokens"),
    passed_on=frozenset(
        f"{_OPENAI} messages stop seed frequency_penalty presence_penalty response_format verbosity "
        "reasoning_effort reasoning thinking enable_thinking chat_template_kwargs top_k".split()
    ),
)
RESPONSES = WireFormat(
    "responses",
    path="/v1/responses",
    endpoint="responses",
    conversation="input",
    limits=("max_output_tokens",),
    passed_on=frozenset(f"{_OPENAI} input instructions include reasoning text truncation".split()),
)
MESSAGES = WireFormat(
    "messages",
    path="/v1/messages",
    endpoint="v1/messages",
    conversation="messages",
    limits=("max_tokens",),
    passed_on=frozenset(f"{_COMMON} messages system stop_sequences top_k thinking output_config cache_control".split()),
)
