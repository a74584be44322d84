import asyncio
from dataclasses import replace

import pytest
import requests
from anthropic import AsyncAnthropic
from openai import AsyncOpenAI
from pydantic_ai.direct import model_request, model_request_stream
from pydantic_ai.exceptions import ModelHTTPError
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.deepseek import DeepSeekChatModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.deepseek import DeepSeekProvider
from pydantic_ai.providers.openai import OpenAIProvider

from superagent.demo.standins.model import Reply, ScriptedModel, in_order, say, tool, tools
from tests.support.model_requests import CALLS, PROMPT, RESULT, SHELL, USER, results

CLIENTS = ["chat", "responses", "deepseek", "anthropic"]


@pytest.fixture
def model():
    """Unlike the usual fixture, this model stand-in may crash without failing the test."""
    with ScriptedModel() as model:
        yield model


def connect(model, kind, key):
    if kind == "anthropic":
        sdk = AsyncAnthropic(base_url=model.url, api_key=key, max_retries=0)
        return sdk, AnthropicModel("claude-test", provider=AnthropicProvider(anthropic_client=sdk))
    sdk = AsyncOpenAI(base_url=model.url if kind == "deepseek" else f"{model.url}/v1", api_key=key, max_retries=0)
    if kind == "deepseek":
        return sdk, DeepSeekChatModel("deepseek-flash", provider=DeepSeekProvider(openai_client=sdk))
    adapter = OpenAIChatModel if kind == "chat" else OpenAIResponsesModel
    return sdk, adapter("gpt-test", provider=OpenAIProvider(openai_client=sdk))


def ask(model, kind, messages, key=None, stream=False):
    async def request():
        sdk, client = connect(model, kind, key or model.api_key)
        async with sdk:
            if not stream:
                return await model_request(client, messages, model_request_parameters=SHELL)
            async with model_request_stream(client, messages, model_request_parameters=SHELL) as events:
                async for _ in events:
                    pass
                return events.get()

    return asyncio.run(request())


def post(model, path, /, **body):
    return requests.post(model.url + path, json=body, headers={"x-api-key": model.api_key}, timeout=5)


@pytest.mark.parametrize("kind", CLIENTS)
def test_conversation_with_tools_reads_the_same_on_every_wire(model, kind):
    model.script = in_order(
        tools(say("Looking."), tool("shell", command="ls"), tool("shell", command="pwd")),
        lambda call: Reply(text="+".join(call.results), input_tokens=11, output_tokens=7),
    )
    first = ask(model, kind, [PROMPT])
    last = ask(model, kind, [PROMPT, first, results(first, "a.py", "/src")])
    assert [each.args_as_dict() for each in first.tool_calls] == [{"command": "ls"}, {"command": "pwd"}]
    assert (last.text, last.usage.input_tokens, last.usage.output_tokens) == ("a.py+/src", 11, 7)
    call = model.calls[-1]
    assert (call.wire, call.step, call.tools) == (kind.replace("deepseek", "chat"), 1, ["shell"])
    assert (call.text, call.schema("shell")["required"]) == ("Be brief.\nLook around.\na.py\n/src", ["command"])


@pytest.mark.parametrize("kind", ["chat", "deepseek", "anthropic"])
def test_stream_adds_up_to_the_reply(model, kind):
    model.script = in_order(replace(tool("shell", command="ls"), text="Looking.", reasoning="Hm.", output_tokens=7))
    response = ask(model, kind, [PROMPT], stream=True)
    assert (response.thinking, response.text, response.usage.output_tokens) == ("Hm.", "Looking.", 7)
    assert [each.args_as_dict() for each in response.tool_calls] == [{"command": "ls"}]


@pytest.mark.parametrize("kind", ["chat", "anthropic"])
def test_other_keys_are_refused(model, kind):
    with pytest.raises(ModelHTTPError) as refusal:
        ask(model, kind, [PROMPT], key="wrong")
    assert (refusal.value.status_code, model.calls) == (401, [])


def test_malformed_arguments_reach_the_client(model):
    model.script = in_order(tool("shell", '{"command": '))
    assert ask(model, "chat", [PROMPT]).tool_calls[0].args == '{"command": '


def test_repeated_reply_gets_a_new_call_id(model):
    again = tool("shell", command="ls")
    model.script = in_order(again, again)
    first = ask(model, "chat", [PROMPT])
    second = ask(model, "chat", [PROMPT, first, results(first, "a.py")])
    assert first.tool_calls[0].tool_call_id != second.tool_calls[0].tool_call_id


def test_script_that_raises_is_a_server_error(model):
    model.script = lambda call: call.schema("missing")
    with pytest.raises(ModelHTTPError, match="KeyError: 'missing'") as refusal:
        ask(model, "chat", [PROMPT])
    assert refusal.value.status_code == 500


@pytest.mark.parametrize(
    ("path", "field", "call"),
    [
        ("/v1/chat/completions", "messages", CALLS),
        ("/v1/responses", "input", {"type": "function_call", "call_id": "a"}),
        ("/v1/messages", "messages", {"role": "assistant", "content": [{"type": "tool_use", "id": "a"}]}),
    ],
)
def test_tool_call_without_a_result_is_refused(model, path, field, call):
    for history in ([USER, call], [USER, call, USER]):
        reply = post(model, path, model="any", max_tokens=10, **{field: history})
        assert reply.status_code == 400
        assert "tool" in reply.json()["error"]["message"]


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        ({"messages": [USER, CALLS, RESULT]}, "reasoning_content"),
        ({"tool_choice": "required"}, "tool_choice"),
        ({"response_format": {"type": "json_schema"}}, "response_format"),
    ],
)
def test_deepseek_refuses_what_others_accept(model, extra, reason):
    body = {"messages": [USER], **extra}
    assert post(model, "/chat/completions", model="gpt-test", **body).status_code == 200
    reply = post(model, "/chat/completions", model="deepseek-flash", **body)
    assert reply.status_code == 400
    assert reason in reply.json()["error"]["message"]
