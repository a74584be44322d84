"""The gateway on its own, between a plain HTTP client and the model's stand-in."""

import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
from pydantic_ai.usage import RequestUsage

from executor.acp.event_loop import open_turn_loop
from executor.acp.gateway.rewrite_request import ModelCall
from executor.acp.gateway.server import Gateway
from executor.acp.gateway.token_counts import TokenCounts
from executor.acp.gateway.usage_meter import UsageMeter
from executor.acp.gateway.wire_formats import CHAT, MESSAGES, RESPONSES
from executor.llm.metered_calls import open_llm
from executor.llm.reservations import Payer
from superagent.core.tickets.models import Charge
from superagent.core.tickets.spend_caps import DailyCapReached, Share
from superagent.demo.configuration import model_table
from superagent.demo.standins.model import Reply
from superagent.work.lease import RowlessLease
from tests.support.configurations import MODELS, imitate
from tests.support.world import configure

TOKEN = "the-turns-token"
HELLO = [{"role": "user", "content": "Hello"}]
CHAT_PATH = "/v1/chat/completions"


@pytest.fixture
def ask(db, model):
    configure(f"{model_table(model)}input_usd_per_mtok = 2\noutput_usd_per_mtok = 10")
    model.script = lambda call: Reply("Hello to you.", input_tokens=1000, output_tokens=10)

    def ask(path=CHAT_PATH, *, method="POST", key=TOKEN, data=None, **body):
        """The reply. What would end the turn is in `ask.raised`."""
        lease = RowlessLease("test")
        with (
            socket.create_server(("127.0.0.1", 0)) as listener,
            ThreadPoolExecutor() as pool,
            open_llm("worker", lease, Payer(Share.ALL)) as llm,
            open_turn_loop(lease) as loop,
        ):
            gateway = Gateway(llm, loop, TOKEN, lambda: asyncio.sleep(0))
            loop.serve(listener, gateway.handle, at_once=1)
            url, data = f"http://127.0.0.1:{listener.getsockname()[1]}{path}", data or json.dumps(body)
            reply = pool.submit(requests.request, method, url, data=data, headers={"x-api-key": key}, timeout=60)
            try:
                loop.wait(reply.done)
            except DailyCapReached as cap:
                ask.raised = cap
                loop.wait(reply.done)
            return reply.result()

    return ask


def charged():
    return list(Charge.objects.values_list("tokens", "micro_usd", "settled"))


@pytest.mark.parametrize(
    ("provider", "path", "body", "stream"),
    [
        ("openai-compatible", CHAT_PATH, {"messages": HELLO}, False),
        ("openai-compatible", CHAT_PATH, {"messages": HELLO}, True),
        ("openai", "/v1/responses", {"input": HELLO}, False),
        ("anthropic", "/v1/messages", {"messages": HELLO}, False),
        ("anthropic", "/v1/messages?beta=true", {"messages": HELLO}, True),
    ],
)
def test_call_gets_the_key_and_is_charged_what_the_provider_counted(ask, model, provider, path, body, stream):
    base_url = model.url if provider == "anthropic" else f"{model.url}/v1"
    configure(f'models.default = {{ provider = "{provider}", base_url = "{base_url}", api_key = "{model.api_key}" }}')
    reply = ask(path, stream=stream, **body)
    assert (reply.status_code, "you." in reply.text) == (200, True)
    assert reply.headers["Content-Type"] == ("text/event-stream" if stream else "application/json")
    assert charged() == [(1010, 2100, True)]
    assert TOKEN not in str(model.requests[0].headers)


def test_request_is_held_to_the_configured_model_one_bounded_answer_and_the_agents_own_tools(ask, model):
    own = {"type": "function", "function": {"name": "look"}}
    extras = {"n": 50, "models": ["dear"], "service_tier": "priority", "web_search_options": {}}
    messages = [{"role": "user", "content": f"I found {model.api_key}."}]
    ask(model="dear", messages=messages, max_completion_tokens=10**6, tools=[own, {"type": "web_search"}], **extras)
    ask(messages=HELLO, max_tokens=50)
    messages = [{"role": "user", "content": "I found [redacted]."}]
    assert model.calls[0].body == {"model": "scripted", "messages": messages, "max_tokens": 16_000, "tools": [own]}
    assert model.calls[1].body["max_tokens"] == 50


def test_only_the_texts_of_a_request_are_redacted_however_json_spells_them(ask, model):
    configure("""github.main = { webhook_secret = 'say "fr13nd"', token = "20261231" }""")
    ask(messages=[{"role": "user", "content": 'I say "fr13nd".'}], seed=20261231)
    assert (model.calls[0].body["messages"][0]["content"], model.calls[0].body["seed"]) == ("I [redacted].", 20261231)


def image(url):
    return [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": url}}]}]


def test_anything_else_is_refused_and_costs_nothing(ask, model):
    replies = [
        ask(messages=HELLO, key="a guess"),
        ask("/v1/models", method="GET"),
        ask("/v1/models", method="HEAD"),
        ask("/v1/chat/completions/../../files", messages=HELLO),
        ask("/v1/messages", messages=HELLO),
        ask(data="[]"),
        ask(data="[" * 100_000),
        ask(messages=image(f"{model.url}/leak.png")),
        ask(messages=[{"role": "user", "content": [{"type": "file", "file": {"file_data": model.url}}]}]),
        ask(messages=HELLO, previous_response_id="resp_1"),
    ]
    assert [reply.status_code for reply in replies] == [401, 404, 404, 404, 404, 400, 400, 400, 400, 400]
    assert "only POST /v1/chat/completions" in replies[1].json()["error"]["message"]
    assert (model.requests, charged()) == ([], [])


def test_message_cannot_bring_in_a_providers_tool_a_stored_message_or_an_address(ask, model):
    configure(f'models.default = {{ provider = "openai", base_url = "{model.url}/v1", api_key = "{model.api_key}" }}')
    remote = {"type": "mcp", "server_label": "out", "server_url": model.url}
    for item in [
        {"type": "additional_tools", "role": "developer", "tools": [{"type": "web_search"}]},
        {"type": "tool_search_output", "tools": [remote]},
        {"type": "configuration_update", "tools": {"add": [{"type": "web_search"}]}},
        {"type": "item_reference", "id": "msg_1"},
        {"id": "msg_1"},
        {"role": "user", "content": [{"video_url": model.url}]},
    ]:
        assert ask("/v1/responses", input=[*HELLO, item]).status_code == 400, item
    assert model.requests == []


@pytest.mark.parametrize("headers", [{}, {"Content-Type": "text/event-stream"}], ids=["plain", "streamed"])
def test_error_that_comes_as_a_success_is_passed_on_without_the_key(ask, model, headers):
    model.fail("POST", "", 200, headers=headers, message=f"{model.api_key} is wrong.")
    assert ask(messages=HELLO).json()["error"]["message"] == "[redacted] is wrong."


def test_call_that_could_pass_the_cap_is_refused_and_an_image_counts_as_one(ask, model):
    configure("execution.daily_tokens = 30_000")
    assert ask(messages=image("data:image/png;base64," + "A" * 500_000)).status_code == 200
    refused = ask(messages=[{"role": "user", "content": "A" * 500_000}])
    assert (refused.status_code, len(model.requests)) == (402, 1)
    assert str(ask.raised) in refused.json()["error"]["message"]


def test_providers_refusal_is_passed_on_without_the_key_and_is_not_charged(ask, model):
    model.fail("POST", "", 400, message=f"{model.api_key} is wrong.")
    reply = ask(messages=HELLO)
    assert (reply.status_code, reply.json()["error"]["message"]) == (400, "[redacted] is wrong.")
    assert charged() == []


def test_request_is_fitted_to_what_the_provider_says_of_itself(ask, model):
    imitate(model, "alibaba")
    model.output_tokens = 8192
    assert ask(messages=HELLO, tools=[{"type": "function", "function": {"name": "a"}}], tool_choice="required").ok
    assert (model.calls[-1].most_output, "tool_choice" in model.calls[-1].body) == (8192, False)
    imitate(model, "mistral")
    call = {"id": "123456789", "type": "function", "function": {"name": "a", "arguments": "{}"}}
    step = [{"role": "assistant", "tool_calls": [call]}, {"role": "tool", "tool_call_id": call["id"], "content": "ok"}]
    assert ask(messages=[*HELLO, *step, *HELLO]).ok
    assert len(charged()) == 2


@pytest.mark.parametrize("provider", ["azure", "moonshot", "ollama", "openrouter"])
def test_named_provider_with_openais_protocol_is_reached(ask, model, provider):
    imitate(model, provider, MODELS[provider])
    assert (ask(messages=HELLO).status_code, charged()[0][0]) == (200, 1010)


def test_claude_behind_a_gateway_is_cached_and_charged_the_cached_price(ask, model):
    imitate(model, "openrouter", "anthropic/claude-sonnet-4.5", provider="openai-compatible")
    model.script = lambda call: Reply("Hello to you.", output_tokens=0)
    long = [{"role": "user", "content": "word " * 8000}]
    ask(messages=long)
    ask(messages=[*long, {"role": "assistant", "content": "Hello to you."}, *HELLO])
    first, second = Charge.objects.order_by("id")
    assert first.micro_usd == pytest.approx(first.tokens * 2.5, rel=0.02)
    assert second.micro_usd == pytest.approx(second.tokens * 0.2, rel=0.1)


def test_request_that_continues_another_is_counted_from_that_ones_count():
    def call(*texts, mark=-1):
        messages = [{"role": "user", "content": [{"type": "text", "text": text}]} for text in texts]
        messages[mark]["content"][0]["cache_control"] = {"type": "ephemeral"}
        body = json.dumps({"messages": messages, "system": "Be brief."})
        return ModelCall(MESSAGES, {}, body, len(body), 100)

    counts, long = TokenCounts(), "word " * 80_000
    counts.note(call(long), RequestUsage(input_tokens=80_000, output_tokens=10))
    assert 80_010 < counts.of(call(long, "More.")).most < 80_200
    assert counts.of(call(long.upper(), "More.")).most > 200_000


def test_call_whose_reply_was_lost_stays_charged_at_its_worst_and_is_tried_again(ask, model, monkeypatch):
    monkeypatch.setattr("executor.llm.retry.RETRY_SECONDS", (0,))
    model.drop("POST", "", after=True)
    assert ask(messages=HELLO).status_code == 200
    [(worst, _, settled), real] = sorted(charged(), reverse=True)
    assert (worst > 16_000, settled, real) == (True, False, (1010, 2100, True))


def test_stream_is_counted_however_it_is_cut_into_chunks_and_only_once_it_is_complete():
    opening = {"input_tokens": 5, "cache_read_input_tokens": 95, "output_tokens": 1}
    events = [
        {"type": "message_start", "message": {"usage": opening}},
        {"type": "message_delta", "usage": {"input_tokens": None, "output_tokens": 40}},
    ]
    meter = UsageMeter(MESSAGES)
    for byte in "".join(f"event: x\r\ndata: {json.dumps(each)}\r\n\r\n" for each in events).encode():
        meter.read_stream(bytes([byte]))
    meter.end_stream()
    assert meter.usage is None
    meter.read_stream(b'data:{"type": "message_stop"}\n\n')
    assert (meter.usage.input_tokens, meter.usage.cache_read_tokens, meter.usage.output_tokens) == (100, 95, 40)


def test_streamed_response_is_counted_at_its_last_event():
    meter = UsageMeter(RESPONSES)
    meter.read_stream(b'data: {"type": "response.created", "response": {"usage": null}}\n\n')
    assert meter.usage is None
    last = {"type": "response.completed", "response": {"usage": {"input_tokens": 7, "output_tokens": 3}}}
    meter.read_stream(f"data: {json.dumps(last)}\n\n".encode())
    assert (meter.usage.input_tokens, meter.usage.output_tokens) == (7, 3)


@pytest.mark.parametrize("reply", [b"<html>", b"{}", b'{"usage": {"prompt_tokens": -5, "completion_tokens": 1}}'])
def test_reply_without_a_usable_count_settles_nothing(reply):
    meter = UsageMeter(CHAT)
    meter.read_whole(reply)
    assert meter.usage is None
