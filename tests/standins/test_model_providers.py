import asyncio
from dataclasses import replace

import pytest
import requests
from openai import AsyncOpenAI
from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import (
    ModelAuthenticationError,
    ModelContextWindowExceededError,
    ModelHTTPError,
    ModelQuotaExceededError,
    ModelRateLimitError,
)
from pydantic_ai.messages import ModelRequest, UserPromptPart
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.google import GoogleModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.models.openrouter import OpenRouterModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.azure import AzureProvider
from pydantic_ai.providers.google import GoogleProvider
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.providers.openrouter import OpenRouterProvider

from executor.llm.providers import bedrock
from superagent.config.schema import ModelSettings
from superagent.demo.standins.model import Reply, ScriptedModel, in_order, say, tool, tools
from superagent.demo.standins.model.providers import PROVIDERS
from tests.support.model_requests import CALLS, PROMPT, RESULT, SHELL, USER, results

LONG = ModelRequest(parts=[UserPromptPart("word " * 2000)])
PATHS = {
    "google": "/v1beta/models/gemini-3-flash:generateContent",
    "bedrock": "/model/anthropic.claude/converse",
    "azure": "/openai/v1/chat/completions",
}


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model
    assert not model.crashes


def connect(model):
    key, url = model.api_key, model.base_url
    match model.provider:
        case "google":
            return GoogleModel("gemini-3-flash-preview", provider=GoogleProvider(api_key=key, base_url=url))
        case "bedrock":
            name = "us.anthropic.claude-sonnet-4-5-20250929-v1:0"
            return bedrock.connect(ModelSettings(name=name, api_key=key, base_url=url))
        case "anthropic":
            return AnthropicModel("claude-test", provider=AnthropicProvider(api_key=key, base_url=url))
        case "azure":
            provider = AzureProvider(azure_endpoint=url, api_key=key, api_version="2024-10-21")
            return OpenAIChatModel("gpt-test", provider=provider)
        case "openrouter":
            provider = OpenRouterProvider(openai_client=AsyncOpenAI(base_url=url, api_key=key))
            return OpenRouterModel("anthropic/claude-sonnet-4.5", provider=provider)
    adapter = OpenAIResponsesModel if model.provider == "openai" else OpenAIChatModel
    return adapter("gpt-test", provider=OpenAIProvider(api_key=key, base_url=url))


def converse(model, prompt, turns=1, **settings):
    """Returns the responses of a conversation in which each tool call is answered with its own command."""

    async def run():
        history = [prompt]
        async with connect(model) as client:
            try:
                for _ in range(turns):
                    response = await model_request(
                        client, history, model_request_parameters=SHELL, model_settings=settings
                    )
                    commands = [each.args_as_dict()["command"] for each in response.tool_calls]
                    history += [response, results(response, *commands)]
            finally:
                if model.provider == "bedrock":
                    client.client.close()
                elif model.provider == "openrouter":
                    await client.client.close()
        return history[1::2]

    return asyncio.run(run())


def post(client, /, **body):
    address = client.url + PATHS.get(client.provider, "/v1/chat/completions")
    body = {"model": "any", "messages": [USER], **body}
    return requests.post(address, json=body, headers={"Authorization": f"Bearer {client.api_key}"}, timeout=5)


@pytest.mark.parametrize("provider", ["google", "bedrock", "openrouter", "azure", "moonshot", "openai"])
def test_one_script_serves_every_provider(model, provider):
    model.provider = provider
    model.script = in_order(
        tools(say("Looking."), tool("shell", command="ls"), tool("shell", command="pwd")),
        Reply(reasoning="Hm.", is_cut=True, input_tokens=11, output_tokens=7),
    )
    _, last = converse(model, PROMPT, turns=2, max_tokens=500)
    assert (last.finish_reason, last.text or "") == ("length", "")
    assert (last.usage.input_tokens, last.usage.output_tokens) == (11, 7)
    call = model.calls[-1]
    assert (call.step, call.results, call.most_output) == (1, ["ls", "pwd"], 500)
    assert (call.text, call.schema("shell")["required"]) == ("Be brief.\nLook around.\nls\npwd", ["command"])


@pytest.mark.parametrize(
    ("provider", "settings", "is_cached"),
    [
        ("google", {}, True),
        ("deepseek", {}, True),
        ("vllm", {}, False),
        ("anthropic", {}, False),
        ("anthropic", {"anthropic_cache": True}, True),
        ("bedrock", {"bedrock_cache_messages": True}, True),
        ("openrouter", {"openrouter_cache_messages": True}, True),
    ],
)
def test_client_reads_the_cached_tokens_that_are_billed(model, provider, settings, is_cached):
    model.provider, model.script = provider, lambda call: tool("shell", command="ls")
    used = [each.usage for each in converse(model, LONG, turns=2, max_tokens=500, **settings)]
    billed = [(each.input_tokens, each.cached_tokens, each.cache_write_tokens) for each in model.bill]
    assert [(each.input_tokens, each.cache_read_tokens, each.cache_write_tokens) for each in used] == billed
    assert [each.cached_tokens > 2500 for each in model.bill] == [False, is_cached]
    assert (model.bill[0].cache_write_tokens > 2500) == bool(settings)


@pytest.mark.parametrize(
    ("provider", "name", "value", "error"),
    [
        ("google", "trouble", "wrong_key", ModelAuthenticationError),
        ("google", "trouble", "rate_limit", ModelRateLimitError),
        ("google", "context_tokens", 10, ModelContextWindowExceededError),
        ("bedrock", "context_tokens", 10, ModelContextWindowExceededError),
        ("openrouter", "trouble", "no_credit", ModelQuotaExceededError),
        ("vllm", "context_tokens", 500, ModelContextWindowExceededError),
        ("google", "largest_body", 10, ModelHTTPError),
    ],
)
def test_client_recognises_the_refusal(model, provider, name, value, error):
    model.provider = provider
    setattr(model, name, value)
    with pytest.raises(error):
        converse(model, PROMPT, max_tokens=500)
    assert model.bill == []


def test_every_provider_words_every_refusal(model):
    limits = {"generationConfig": {"maxOutputTokens": 99}, "contents": [], "messages": []}
    for model.provider in PROVIDERS:
        model.retry_after = 7
        for model.trouble in ("rate_limit", "overloaded", "no_credit", "wrong_key", "no_such_model"):
            reply = post(model)
            assert reply.status_code >= 400
            assert reply.headers.get("Retry-After") == "7" or '"retryDelay": "7s"' in reply.text
        model.trouble, model.context_tokens, model.output_tokens = "", 13, 77
        assert ("78 (exclusive)" if model.provider == "google" else "77") in post(model, **limits).text
        model.output_tokens = None
        assert post(model, **limits).status_code == (200 if model.provider == "ollama" else 400)


NINE = [{**CALLS, "tool_calls": [{"id": "abcdefghi"}]}, {**RESULT, "tool_call_id": "abcdefghi"}]
GOOGLE_CALL = {"role": "model", "parts": [{"functionCall": {"name": "shell"}}]}
GOOGLE_RESULT = {"role": "user", "parts": [{"functionResponse": {"name": "shell", "response": {}}}]}


def test_providers_enforce_their_own_rules(model):
    for model.provider, body, words in [
        ("alibaba", {"tool_choice": "required"}, "in thinking mode"),
        ("moonshot", {"tool_choice": "required"}, "incompatible with thinking"),
        ("moonshot", {"messages": [USER, CALLS, RESULT]}, "message at index 1"),
        ("mistral", {"messages": [USER, CALLS, RESULT]}, "length of 9"),
        ("mistral", {"messages": [USER, *NINE, USER]}, "invalid_request_message_order"),
        ("mistral", {"messages": [USER, {"role": "assistant", "content": ""}, USER]}, "either content or tool_calls"),
        ("azure", {"model": "gpt-5-codex"}, "only supported in v1/responses"),
        ("openai", {"model": "o3", "max_tokens": 5}, "unsupported_parameter"),
        ("google", {"contents": [GOOGLE_CALL]}, "number of function response parts"),
        ("google", {"contents": [GOOGLE_CALL, GOOGLE_RESULT]}, "missing a thought_signature"),
        ("bedrock", {"messages": [{"role": "assistant", "content": [{"toolUse": {"toolUseId": "a"}}]}]}, "Ids: a"),
    ]:
        assert words in post(model, **body).text


def test_ollama_drops_the_oldest_text_in_silence(model):
    model.provider, model.context_tokens = "ollama", 100
    system, old = {"role": "system", "content": "Be brief."}, {"role": "user", "content": "Old" + "." * 999 + "new"}
    assert post(model, messages=[system, old, USER]).json()["usage"]["prompt_tokens"] == 100
    assert model.calls[-1].text == "Be brief.\nHello"
    post(model, messages=[system, old])
    assert model.calls[-1].text.replace(".", "") == "Be brief\nnew"


def test_sloppy_reply_departs_from_the_format(model):
    sloppy = frozenset({"object_arguments", "no_id", "no_type", "no_usage", "odd_finish_reason"})
    model.script = in_order(replace(tool("shell", command="ls"), sloppy=sloppy))
    reply = post(model).json()
    [choice] = reply["choices"]
    assert choice["message"]["tool_calls"] == [{"function": {"name": "shell", "arguments": {"command": "ls"}}}]
    assert (choice["finish_reason"], "usage" in reply, len(model.bill)) == ("eos", False, 1)
