"""Making pydantic-ai's client for a model from the model's settings."""

import os
from collections.abc import Callable
from functools import cache
from typing import Any

import httpx2
from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.models.deepseek import DeepSeekChatModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import Provider, infer_provider_class
from pydantic_ai.providers.deepseek import DeepSeekProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

from superagent.config.logs import keys_in_environment
from superagent.config.schema import ModelSettings
from superagent.config.text import keep_whole

CONNECT_SECONDS = 5

# Reading the trusted certificates takes 60 ms and 1 MB, and a client that is left to itself reads them anew.
_trust = cache(httpx2.create_ssl_context)


class Unusable(Exception):
    """These settings name no model that can be called."""


def http_client() -> httpx2.AsyncClient:
    """Returns a client for `connect`, which the caller must close."""
    return httpx2.AsyncClient(verify=_trust(), event_hooks={"request": [_connect_soon]})


async def _connect_soon(request: httpx2.Request) -> None:
    """Limit the time to connect: a call may take minutes, but a server that is not there is not waited for so long."""
    request.extensions["timeout"] = request.extensions["timeout"] | {"connect": CONNECT_SECONDS}


def connect(settings: ModelSettings, http: httpx2.AsyncClient | None = None) -> Model:
    """Returns the model's client, without a call. What the settings omit comes from the provider's usual variables.

    `http` serves the providers that speak OpenAI's protocol; the others bring a client of their own.
    """
    keep_whole(key for _, key in keys_in_environment())  # a provider's error may quote its key
    given = {"api_key": settings.api_key.get_secret_value(), "base_url": settings.base_url}
    arguments: dict[str, Any] = {name: value for name, value in given.items() if value}
    try:
        match settings.provider:
            case "openai-compatible":
                return OpenAIChatModel(settings.name, provider=_compatible(arguments, http))
            case "deepseek":
                # The generic class neither sends the reasoning back nor knows that a tool cannot be forced.
                return DeepSeekChatModel(settings.name, provider=DeepSeekProvider(http_client=http, **arguments))
            case "openai":
                return _openai(settings.name, OpenAIProvider(http_client=http, **arguments))
            case other:
                provider = provider_class(other)(**arguments)
                return infer_model(f"{other}:{settings.name}", lambda _: provider)
    except (UserError, TypeError) as error:
        raise Unusable(f"The model {settings.provider}:{settings.name} cannot be used: {error}") from error


def provider_class(name: str) -> Callable[..., Provider[Any]]:
    try:
        return infer_provider_class(name)
    except ValueError:
        known = "openai-compatible, deepseek, openai, anthropic or another of pydantic-ai's"
        raise Unusable(f"unknown provider {name!r}; use {known}") from None
    except ImportError as error:
        raise Unusable(f"the provider {name!r} needs a package that is not installed: {error}") from error


def _compatible(arguments: dict[str, Any], http: httpx2.AsyncClient | None) -> OpenAICompatibleProvider:
    if "base_url" not in arguments:
        # The two variables go together: OpenAI's key is never sent to an address from the settings.
        arguments = {"base_url": os.environ.get("OPENAI_BASE_URL"), "api_key": os.environ.get("OPENAI_API_KEY")}
    # Many such servers ignore or refuse the limit's newer name, and the ledger's reservation counts on the limit.
    profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=False)
    return OpenAICompatibleProvider("openai-compatible", profile=profile, http_client=http, **arguments)


def _openai(name: str, provider: OpenAIProvider) -> Model:
    """Use Chat Completions, which gateways support best, unless the model reasons with tools only through Responses."""
    chat = OpenAIChatModel(name, provider=provider)
    if chat.profile.get("openai_chat_function_tools_require_reasoning_off"):
        return OpenAIResponsesModel(name, provider=provider)
    return chat
