"""OpenAI's Responses wire, without streaming or stored conversations."""

import time
from itertools import groupby

from superagent.demo.standins.exchange import Json, Refusal, Request, Response
from superagent.demo.standins.model.content import text_of
from superagent.demo.standins.model.script import Call, Reply, Usage, new_id


def read(request: Request) -> Call:
    body = request.json
    items = _items(body)
    shown = [text_of(item.get("output", item.get("content"))) for item in items if not _from_model(item)]
    functions = [each for each in body.get("tools") or [] if each["type"] == "function"]
    return Call(
        wire="responses",
        body=body,
        raw=request.body,
        schemas={each["name"]: each.get("parameters", {}) for each in functions},
        text="\n".join(filter(None, [body.get("instructions"), *shown])),
        results=[text_of(item["output"]) for item in items if item.get("type") == "function_call_output"],
        # One turn is a run of items: reasoning, a message and any number of calls.
        step=sum(from_model for from_model, _ in groupby(items, _from_model)),
    )


def check(call: Call) -> None:
    if call.body.get("stream"):
        raise Refusal(400, "This stand-in does not stream responses.")
    if previous := call.body.get("previous_response_id"):
        raise Refusal(400, f"Previous response with id '{previous}' not found.")
    waiting: list[str] = []
    for item in _items(call.body):
        if item.get("type") == "function_call":
            waiting.append(item["call_id"])
        elif item.get("type") == "function_call_output":
            if item["call_id"] not in waiting:
                raise Refusal(400, f"No tool call found for function call output with call_id {item['call_id']}.")
            waiting.remove(item["call_id"])
        elif waiting and not _from_model(item):
            break
    if waiting:
        raise Refusal(400, f"No tool output found for function call {waiting[0]}.")


def write(call: Call, reply: Reply, usage: Usage) -> Response:
    status = "incomplete" if reply.is_cut else "completed"
    output: list[Json] = []
    if reply.reasoning:
        summary = [{"type": "summary_text", "text": reply.reasoning}]
        output.append({"type": "reasoning", "id": new_id("rs"), "summary": summary})
    if reply.text or not (reply.tool_calls or reply.is_cut):
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        message = {"type": "message", "id": new_id("msg"), "role": "assistant", "content": content}
        output.append({**message, "status": status})
    for each in reply.tool_calls:
        function = {"call_id": each.id, "name": each.name, "arguments": each.encoded}
        output.append({"type": "function_call", "id": new_id("fc"), "status": status, **function})
    return Response.of(
        {
            "id": new_id("resp"),
            "object": "response",
            "created_at": int(time.time()),
            "model": call.model,
            "status": status,
            "error": None,
            "incomplete_details": {"reason": "max_output_tokens"} if reply.is_cut else None,
            "output": output,
            "parallel_tool_calls": call.body.get("parallel_tool_calls", True),
            "tool_choice": call.body.get("tool_choice", "auto"),
            "tools": call.body.get("tools", []),
            "usage": {
                "input_tokens": usage.input_tokens,
                "input_tokens_details": {"cached_tokens": usage.cached_tokens},
                "output_tokens": usage.output_tokens,
                "output_tokens_details": {"reasoning_tokens": 0},
                "total_tokens": usage.total_tokens,
            },
        }
    )


def _items(body: Json) -> list[Json]:
    given = body["input"]
    return [{"role": "user", "content": given}] if isinstance(given, str) else list(given)


def _from_model(item: Json) -> bool:
    return item.get("role") == "assistant" or item.get("type") in ("function_call", "reasoning")
