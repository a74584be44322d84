"""OpenAI's Chat Completions wire."""

import time
from collections.abc import Iterator

from superagent.demo.standins.exchange import Json, Refusal, Request, Response
from superagent.demo.standins.model import deepseek
from superagent.demo.standins.model.content import event, pieces, stream, text_of
from superagent.demo.standins.model.script import Call, Reply, new_id


def read(request: Request) -> Call:
    body = request.json
    messages = body["messages"]
    functions = [each["function"] for each in body.get("tools") or [] if "function" in each]
    return Call(
        wire="chat",
        body=body,
        raw=request.body,
        schemas={each["name"]: each.get("parameters", {}) for each in functions},
        text="\n".join(text_of(each.get("content")) for each in messages if each["role"] != "assistant"),
        results=[text_of(each["content"]) for each in messages if each["role"] == "tool"],
        step=sum(each["role"] == "assistant" for each in messages),
    )


def check(call: Call) -> None:
    waiting: list[str] = []
    for message in call.body["messages"]:
        if message["role"] != "tool":
            _require_answered(waiting)
            waiting = [each["id"] for each in message.get("tool_calls") or []]
        elif message["tool_call_id"] in waiting:
            waiting.remove(message["tool_call_id"])
        else:
            raise Refusal(400, "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'.")
    _require_answered(waiting)
    deepseek.check(call)


def write(call: Call, reply: Reply) -> Response:
    message: Json = {"role": "assistant", "content": reply.text or (None if reply.tool_calls else "")}
    if reply.reasoning or deepseek.thinks(call):
        message["reasoning_content"] = reply.reasoning or deepseek.REASONING
    if reply.tool_calls:
        message["tool_calls"] = [
            {"id": each.id, "type": "function", "function": {"name": each.name, "arguments": each.encoded}}
            for each in reply.tool_calls
        ]
    prompt, completion = reply.usage(call)
    usage = {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}
    head = {"id": new_id("chatcmpl"), "created": int(time.time()), "model": call.model}
    finish = "tool_calls" if reply.tool_calls else "stop"
    if not call.body.get("stream"):
        choice = {"index": 0, "message": message, "finish_reason": finish, "logprobs": None}
        return Response.of({**head, "object": "chat.completion", "choices": [choice], "usage": usage})

    deltas = [*((each, None) for each in _deltas(message)), ({}, finish)]
    chunks: list[Json] = [{"choices": [{"index": 0, "delta": each, "finish_reason": why}]} for each, why in deltas]
    if (call.body.get("stream_options") or {}).get("include_usage"):
        chunks.append({"choices": [], "usage": usage})
    events = [event({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    return stream([*events, "data: [DONE]\n\n"])


def _require_answered(waiting: list[str]) -> None:
    if waiting:
        raise Refusal(
            400,
            "An assistant message with 'tool_calls' must be followed by tool messages responding to each "
            f"'tool_call_id'. The following tool_call_ids did not have response messages: {', '.join(waiting)}",
        )


def _deltas(message: Json) -> Iterator[Json]:
    yield {"role": "assistant"}
    for name in ("reasoning_content", "content"):
        for piece in pieces(message.get(name) or ""):
            yield {name: piece}
    for index, each in enumerate(message.get("tool_calls", [])):
        yield {"tool_calls": [{**each, "index": index, "function": {**each["function"], "arguments": ""}}]}
        for piece in pieces(each["function"]["arguments"]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
