"""OpenAI's Chat Completions wire."""

import time
from collections.abc import Iterator

from superagent.demo.standins.exchange import Json, Refusal, Request, Response
from superagent.demo.standins.model import rules
from superagent.demo.standins.model.content import event, pieces, stream, text_of
from superagent.demo.standins.model.script import Call, Reply, ToolCall, Usage, new_id

REASONING_FIELDS = {"openrouter": "reasoning", "ollama": "reasoning", "vllm": "reasoning"}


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
    rules.check(call)


def write(call: Call, reply: Reply, usage: Usage) -> Response:
    message: Json = {"role": "assistant", "content": reply.text or (None if reply.tool_calls else "")}
    if reply.reasoning or rules.thinks(call):
        message[REASONING_FIELDS.get(call.provider, "reasoning_content")] = reply.reasoning or rules.REASONING
    if reply.tool_calls:
        message["tool_calls"] = [_tool_call(each, reply.sloppy) for each in reply.tool_calls]
    counts = {} if "no_usage" in reply.sloppy else {"usage": _counts(call, usage)}
    head = {"id": new_id("chatcmpl"), "created": int(time.time()), "model": call.model}
    ending = {"finish_reason": _finish_reason(reply)}
    if call.provider == "openrouter":
        head["provider"] = call.model.partition("/")[0].title()
        ending["native_finish_reason"] = ending["finish_reason"]
    if not call.body.get("stream"):
        choice = {"index": 0, "message": message, **ending, "logprobs": None}
        return Response.of({**head, "object": "chat.completion", "choices": [choice], **counts})

    choices: list[Json] = [{"delta": each, "finish_reason": None} for each in _deltas(message)]
    chunks: list[Json] = [{"choices": [{"index": 0, **each}]} for each in [*choices, {"delta": {}, **ending}]]
    if call.provider in ("mistral", "openrouter"):
        chunks[-1] |= counts
    elif counts and (call.body.get("stream_options") or {}).get("include_usage"):
        chunks.append({"choices": [], **counts})
    events = [event({**head, "object": "chat.completion.chunk", **chunk}) for chunk in chunks]
    return stream([*events, "data: [DONE]\n\n"])


def _tool_call(tool_call: ToolCall, sloppy: frozenset[str]) -> Json:
    arguments = tool_call.decoded if "object_arguments" in sloppy else tool_call.encoded
    function = {"name": tool_call.name, "arguments": None if "null_arguments" in sloppy else arguments}
    fields = {"id": tool_call.id, "type": "function", "function": function}
    return {name: value for name, value in fields.items() if f"no_{name}" not in sloppy}


def _finish_reason(reply: Reply) -> str:
    if "odd_finish_reason" in reply.sloppy:
        return "eos"
    return "length" if reply.is_cut else "tool_calls" if reply.tool_calls else "stop"


def _counts(call: Call, usage: Usage) -> Json:
    counts: Json = {
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "total_tokens": usage.total_tokens,
    }
    if call.provider not in ("", "anthropic", "mistral", "ollama", "vllm"):
        counts["prompt_tokens_details"] = {"cached_tokens": usage.cached_tokens}
    match call.provider:
        case "deepseek":
            counts["prompt_cache_hit_tokens"] = usage.cached_tokens
            counts["prompt_cache_miss_tokens"] = usage.uncached_tokens
        case "moonshot":
            counts["cached_tokens"] = usage.cached_tokens
        case "openrouter":
            counts["prompt_tokens_details"]["cache_write_tokens"] = usage.cache_write_tokens
            counts |= {"completion_tokens_details": {"reasoning_tokens": 0}, "is_byok": False}
    return counts


def _require_answered(waiting: list[str]) -> None:
    if waiting:
        raise Refusal(
            400,
            "An assistant message with 'tool_calls' must be followed by tool messages responding to each "
            f"'tool_call_id'. The following tool_call_ids did not have response messages: {', '.join(waiting)}",
        )


def _deltas(message: Json) -> Iterator[Json]:
    yield {"role": "assistant"}
    for name in ("reasoning_content", "reasoning", "content"):
        for piece in pieces(message.get(name) or ""):
            yield {name: piece}
    for index, each in enumerate(message.get("tool_calls", [])):
        if not isinstance(each["function"]["arguments"], str):
            yield {"tool_calls": [{**each, "index": index}]}
            continue
        yield {"tool_calls": [{**each, "index": index, "function": {**each["function"], "arguments": ""}}]}
        for piece in pieces(each["function"]["arguments"]):
            yield {"tool_calls": [{"index": index, "function": {"arguments": piece}}]}
