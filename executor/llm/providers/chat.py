"""pydantic-ai's clients for Chat Completions, made to understand a reply that is harmlessly off the format."""

import json
import re
from typing import Any

from openai.types.chat import ChatCompletion
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.models.deepseek import DeepSeekChatModel
from pydantic_ai.models.ollama import OllamaModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.models.openrouter import OpenRouterModel

NO_TOOLS_WHILE_REASONING = "openai_chat_function_tools_require_reasoning_off"


def tidied(reply: ChatCompletion) -> ChatCompletion:
    """Returns the reply with the fields that servers leave out, and with each call's arguments as text."""
    data: dict[str, Any] = {"id": "", "model": "", "provider": ""} | _given(reply.model_dump(warnings=False))
    if (error := data.get("error")) and not data.get("choices"):  # some gateways send a refusal with the status 200
        code = str(error.get("code") if isinstance(error, dict) else "")
        raise ModelHTTPError(int(code) if re.fullmatch(r"[45][0-9][0-9]", code) else 502, data["model"], error)
    for choice in _tables(data.get("choices")):
        choice["index"] = 0
        for message in _tables([choice.get("message")]):
            message["role"] = "assistant"
            for call in _tables(message.get("tool_calls")):
                call["id"] = str(call.get("id") or "")  # the library gives one to a call that has none
                for function in _tables([call.get("function")]):
                    function["name"] = function.get("name") or "unnamed"
                    if not isinstance(arguments := function.get("arguments") or {}, str):
                        function["arguments"] = json.dumps(arguments, ensure_ascii=False)
    data["object"] = "chat.completion"
    return ChatCompletion.construct(**data)


def _given(table: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value is not None}


def _tables(items: object) -> list[dict[str, Any]]:
    return [each for each in items if isinstance(each, dict)] if isinstance(items, list) else []


class ChatModel(OpenAIChatModel):
    def validate_completion(self, response: ChatCompletion) -> Any:
        return super().validate_completion(tidied(response))


class _DeepSeek(ChatModel, DeepSeekChatModel):
    """The generic class neither sends the reasoning back nor knows that a tool cannot be forced."""


class _Ollama(ChatModel, OllamaModel):
    pass


class _OpenRouter(ChatModel, OpenRouterModel):
    pass


MODELS: dict[str, type[ChatModel]] = {"deepseek": _DeepSeek, "ollama": _Ollama, "openrouter": _OpenRouter}
