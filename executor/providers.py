"""From a model's settings to pydantic-ai's client for it."""

import os
from collections.abc import Callable
from typing import Any

from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.models.deepseek import DeepSeekChatModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import Provider, infer_provider_class
from pydantic_ai.providers.deepseek import DeepSeekProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

from superagent.config.schema import ModelSettings


class Unusable(Exception):
    """These settings name no model that can be called."""


def connect(settings: ModelSettings) -> Model:
    """Makes no call. What the settings leave out comes from the provider's usual variables."""
    given = {"api_key": settings.api_key.get_secret_value(), "base_url": settings.base_url}
    arguments: dict[str, Any] = {name: value for name, value in given.items() if value}
    try:
        match settings.provider:
            case "openai-compatible":
                return OpenAIChatModel(settings.name, provider=_compatible(arguments))
            case "deepseek":
                # The generic class neither sends the reasoning back nor knows that a tool cannot be forced.
                return DeepSeekChatModel(settings.name, provider=DeepSeekProvider(**arguments))
            case "openai":
                return _openai(settings.name, OpenAIProvider(**arguments))
            case other:
                provider = provider_class(other)(**arguments)
                return infer_model(f"{other}:{settings.name}", lambda _: provider)
    except (UserError, TypeError) as error:
        raise Unusable(f"The model {settings.provider}:{settings.name} cannot be used: {error}") from error


def provider_class(name: str) -> Callable[..., Provider[Any]]:
    try:
        return infer_provider_class(name)
    except ValueError:
        raise Unusable(
            f"unknown provider {name!r}; use openai-compatible, deepseek, openai, anthropic or another of pydantic-ai's"
        ) from None
    except ImportError as error:
        raise Unusable(f"the provider {name!r} needs a package that is not installed: {error}") from error


def _compatible(arguments: dict[str, Any]) -> OpenAICompatibleProvider:
    if "base_url" not in arguments:
        # The two variables go together: OpenAI's key is never sent to an address from the settings.
        arguments = {"base_url": os.environ.get("OPENAI_BASE_URL"), "api_key": os.environ.get("OPENAI_API_KEY")}
    # Many such servers ignore or refuse the limit's newer name, and the ledger's reservation counts on the limit.
    profile = OpenAIModelProfile(openai_chat_supports_max_completion_tokens=False)
    return OpenAICompatibleProvider("openai-compatible", profile=profile, **arguments)


def _openai(name: str, provider: OpenAIProvider) -> Model:
    """Chat Completions, which gateways support best, unless the model reasons with tools only through Responses."""
    chat = OpenAIChatModel(name, provider=provider)
    if chat.profile.get("openai_chat_function_tools_require_reasoning_off"):
        return OpenAIResponsesModel(name, provider=provider)
    return chat
