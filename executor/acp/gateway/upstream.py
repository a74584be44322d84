"""Where the configured model is, as the built-in worker's client would reach it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, cast

from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel

from executor.acp.failures import AgentFailure
from executor.acp.gateway.wire_formats import CHAT, MESSAGES, RESPONSES, WireFormat
from executor.llm.metered_calls import Llm
from superagent.config.schema import ModelSettings
from superagent.core.tickets.speech.wording import AgentFault

if TYPE_CHECKING:
    from pydantic_ai.models.anthropic import AnthropicModel

OPENAIS = ("openai", "azure")


@dataclass(frozen=True)
class Upstream:
    settings: ModelSettings
    wires: tuple[WireFormat, ...]  # the preferred format comes first
    base_url: str
    headers: Mapping[str, str] = field(repr=False)  # with the key
    context_tokens: int
    most_output: int

    def limit_key(self, wire: WireFormat) -> str:
        """Returns the output limit's key: OpenAI's reasoning models refuse the older, many servers ignore the newer."""
        return wire.limits[0 if self.settings.provider in OPENAIS else -1]


def upstream_of(llm: Llm) -> Upstream:
    connection = llm.connect()
    settings, model = connection.settings, connection.model
    wires: tuple[WireFormat, ...]
    match model:
        case OpenAIResponsesModel():
            wires = (RESPONSES, CHAT)
        case OpenAIChatModel():
            wires = (CHAT, RESPONSES) if settings.provider in OPENAIS else (CHAT,)
        case _ if settings.provider == "anthropic":  # its class takes seconds to import
            wires = (MESSAGES,)
        case _:
            remedy = "Give [models.worker] a provider with OpenAI's or Anthropic's API"
            raise AgentFailure(AgentFault.WRONG_MODEL, f"{remedy}, in place of {settings.provider}.")
    client = cast("OpenAIChatModel | AnthropicModel", model).client
    headers = {**client.default_headers, **client.auth_headers}
    given = {name: value for name, value in headers.items() if isinstance(value, str)}
    return Upstream(settings, wires, str(client.base_url), given, llm.context_tokens, llm.most_output)
