"""Making pydantic-ai's client for a model from the model's settings."""

import os
import re
from collections.abc import Callable
from typing import Any

import httpx2
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.profiles import ModelProfile
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import Provider, infer_provider_class
from pydantic_ai.providers.azure import AzureProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider
from pydantic_ai.providers.openrouter import OpenRouterProvider

from executor.llm.limits import Limits
from executor.llm.providers import chat
from executor.llm.providers.transport import Transport
from superagent.config.logs import keys_in_environment
from superagent.config.schema import PROVIDERS, ModelSettings
from superagent.config.text import keep_whole

CONNECT_SECONDS = 5
OPENAI_HOST = "api.openai.com"
OLLAMA_ADDRESS = "http://127.0.0.1:11434"
RESPONSES_ONLY = re.compile(r"codex|^(gpt-|o\d).*-pro\b")


class Unusable(Exception):
    """These settings name no model that can be called."""


def http_client() -> httpx2.AsyncClient:
    """Returns a client for `connect`, which the caller must close. Each call brings its own time limit."""
    return httpx2.AsyncClient(transport=Transport(), timeout=None, event_hooks={"request": [_connect_soon]})


async def _connect_soon(request: httpx2.Request) -> None:
    """Limit the time to connect: a call may take minutes, but a server that is not there is not waited for so long."""
    request.extensions["timeout"] = request.extensions["timeout"] | {"connect": CONNECT_SECONDS}


def connect(settings: ModelSettings, limits: Limits, http: httpx2.AsyncClient | None = None) -> Model:
    """Returns the model's client, without a call. What the settings omit comes from the provider's usual variables."""
    keep_whole(key for _, key in keys_in_environment())  # a provider's error may quote its key
    given = {"api_key": settings.api_key.get_secret_value(), "base_url": settings.base_url}
    arguments: dict[str, Any] = {name: value for name, value in given.items() if value}
    try:
        if not re.fullmatch(r"[ -~]*", given["api_key"]):
            raise UserError("Its key has a character that no key has, perhaps an invisible one. Enter it again.")
        if provider := _provider_of_chat(settings, arguments, http):
            return _model_of_chat(settings, provider, limits)
        if settings.provider == "bedrock":
            from executor.llm.providers import bedrock  # its library takes time and memory

            return bedrock.connect(settings)
        if settings.provider in {"anthropic", "google"}:
            arguments["http_client"] = http
        other = provider_class(settings.provider)(**arguments)
        return infer_model(f"{settings.provider}:{settings.name}", lambda _: other)
    except (UserError, TypeError) as error:
        raise Unusable(f"The model {settings.provider}:{settings.name} cannot be used: {error}") from error


def provider_class(name: str) -> Callable[..., Provider[Any]]:
    try:
        return infer_provider_class(name)
    except ValueError:
        raise Unusable(f"unknown provider {name!r}; use one of {', '.join(PROVIDERS)}") from None
    except ImportError as error:
        raise Unusable(f"the provider {name!r} needs a package that is not installed: {error}") from error


def is_claude(settings: ModelSettings) -> bool:
    return settings.name.rpartition("/")[2].lower().startswith("claude")


def _provider_of_chat(
    settings: ModelSettings, arguments: dict[str, Any], http: httpx2.AsyncClient | None
) -> Provider[Any] | None:
    """Returns the provider if it speaks OpenAI's protocol."""
    match settings.provider:
        case "openai-compatible":
            if not settings.base_url:
                # The two variables go together: OpenAI's key is never sent to an address from the settings.
                arguments = {"base_url": os.environ.get("OPENAI_BASE_URL"), "api_key": os.environ.get("OPENAI_API_KEY")}
            return OpenAICompatibleProvider(
                settings.provider, profile=_profile(settings), http_client=http, **arguments
            )
        case "azure":
            # The portal shows a resource's address with several endings. Its v1 API needs no version.
            address = settings.base_url or os.environ.get("AZURE_OPENAI_ENDPOINT", "")
            endpoint = address and re.sub(r"/openai(/.*)?$|/$", "", address) + "/openai/v1"
            return AzureProvider(azure_endpoint=endpoint, api_key=arguments.get("api_key"), http_client=http)
        case "ollama":
            address = settings.base_url or os.environ.get("OLLAMA_BASE_URL") or OLLAMA_ADDRESS
            # As above, the key in the environment goes only to the address in the environment.
            arguments = ({"api_key": "none"} if settings.base_url else {}) | arguments
            arguments["base_url"] = address.rstrip("/").removesuffix("/v1") + "/v1"
            return provider_class("ollama")(http_client=http, **arguments)
        case "moonshot" | "moonshotai":
            return provider_class("moonshotai")(http_client=http, **arguments)
        case "alibaba" | "deepseek" | "openai" | "openrouter":
            return provider_class(settings.provider)(http_client=http, **arguments)
    return None


def _profile(settings: ModelSettings) -> ModelProfile | None:
    """Returns what is known of a model behind a compatible server, beyond what the library tells from its name."""
    if is_claude(settings):
        return OpenRouterProvider.model_profile(f"anthropic/{settings.name.rpartition('/')[2]}")
    # Many such servers ignore or refuse the limit's newer name, and the ledger's reservation counts on the limit.
    return OpenAIModelProfile(openai_chat_supports_max_completion_tokens=False)


def _model_of_chat(settings: ModelSettings, provider: Provider[Any], limits: Limits) -> Model:
    """Use Chat Completions, which gateways support best, unless the model works with tools only through Responses."""
    profile = OpenAIModelProfile()
    if limits.output_key or settings.provider == "alibaba":
        profile["openai_chat_supports_max_completion_tokens"] = limits.output_key == "max_completion_tokens"
    # Claude caches only when asked, and gateways take OpenRouter's way of asking.
    is_like_openrouter = settings.provider == "openai-compatible" and is_claude(settings)
    kind = chat.MODELS.get("openrouter" if is_like_openrouter else settings.provider, chat.ChatModel)
    model = kind(settings.name, provider=provider, profile=profile)
    is_at_home = settings.provider == "azure" or httpx2.URL(provider.base_url).host == OPENAI_HOST
    needs_responses = (
        limits.needs_responses
        or (is_at_home and RESPONSES_ONLY.search(settings.name))
        or (settings.provider in {"openai", "azure"} and model.profile.get(chat.NO_TOOLS_WHILE_REASONING))
    )
    return OpenAIResponsesModel(settings.name, provider=provider) if needs_responses else model
