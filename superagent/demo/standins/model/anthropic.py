"""Anthropic's Messages wire."""

from collections.abc import Iterator
from itertools import groupby, takewhile

from superagent.demo.standins.exchange import Json, Refusal, Request, Response
from superagent.demo.standins.model.content import event, pieces, stream, text_of
from superagent.demo.standins.model.script import Call, Reply, Usage, new_id


def read(request: Request) -> Call:
    body = request.json
    turns = _turns(body)
    blocks = [block for role, content in turns if role != "assistant" for block in content]
    shown = [text_of(block.get("content") if _is_result(block) else [block]) for block in blocks]
    return Call(
        wire="anthropic",
        body=body,
        raw=request.body,
        schemas={each["name"]: each.get("input_schema", {}) for each in body.get("tools") or []},
        text="\n".join(filter(None, [text_of(body.get("system")), *shown])),
        results=[text_of(block.get("content")) for block in blocks if _is_result(block)],
        step=sum(role == "assistant" for role, _ in turns),
    )


def check(call: Call) -> None:
    if "max_tokens" not in call.body:
        raise Refusal(400, "max_tokens: Field required")
    waiting: list[str] = []
    for _, blocks in [*_turns(call.body), ("user", [])]:
        # Results count only at the start of the turn that follows the calls.
        answered = [block["tool_use_id"] for block in takewhile(_is_result, blocks)]
        if missing := ", ".join(id for id in waiting if id not in answered):
            raise Refusal(400, f"`tool_use` ids were found without `tool_result` blocks immediately after: {missing}")
        for block in filter(_is_result, blocks):
            if block["tool_use_id"] not in waiting:
                raise Refusal(400, f"unexpected `tool_use_id` found in `tool_result` blocks: {block['tool_use_id']}")
            waiting.remove(block["tool_use_id"])
        waiting = [block["id"] for block in blocks if block["type"] == "tool_use"]


def write(call: Call, reply: Reply, usage: Usage) -> Response:
    content: list[Json] = []
    if reply.reasoning:
        content.append({"type": "thinking", "thinking": reply.reasoning, "signature": new_id("sig")})
    if reply.text:
        content.append({"type": "text", "text": reply.text})
    for each in reply.tool_calls:
        content.append({"type": "tool_use", "id": each.id, "name": each.name, "input": each.decoded})
    counts = {"input_tokens": usage.uncached_tokens, "output_tokens": usage.output_tokens}
    if call.provider:
        counts["cache_read_input_tokens"] = usage.cached_tokens
        counts["cache_creation_input_tokens"] = usage.cache_write_tokens
    message = {
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": call.model,
        "content": content,
        "stop_reason": stop_reason(reply),
        "stop_sequence": None,
        "usage": counts,
    }
    if call.body.get("stream"):
        return stream(event(each, each["type"]) for each in _events(message, reply))
    return Response.of(message)


def stop_reason(reply: Reply) -> str:
    return "max_tokens" if reply.is_cut else "tool_use" if reply.tool_calls else "end_turn"


def _turns(body: Json) -> list[tuple[str, list[Json]]]:
    """Returns each turn's role and blocks. Anthropic joins consecutive messages of one role."""
    return [
        (role, [block for message in messages for block in _blocks(message["content"])])
        for role, messages in groupby(body["messages"], lambda message: message["role"])
    ]


def _blocks(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _is_result(block: Json) -> bool:
    return bool(block["type"] == "tool_result")


def _events(message: Json, reply: Reply) -> Iterator[Json]:
    usage = message["usage"]
    opening: Json = {**message, "content": [], "stop_reason": None, "usage": {**usage, "output_tokens": 0}}
    yield {"type": "message_start", "message": opening}
    for index, block in enumerate(message["content"]):
        empty, deltas = _split(block, reply)
        yield {"type": "content_block_start", "index": index, "content_block": {**block, **empty}}
        for delta in deltas:
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": usage}
    yield {"type": "message_stop"}


def _split(block: Json, reply: Reply) -> tuple[Json, list[Json]]:
    """Returns the fields with which a block starts empty, and the deltas that fill them."""
    if block["type"] == "text":
        return {"text": ""}, [{"type": "text_delta", "text": piece} for piece in pieces(block["text"])]
    if block["type"] == "thinking":
        thoughts = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(block["thinking"])]
        signature = {"type": "signature_delta", "signature": block["signature"]}
        return {"thinking": "", "signature": ""}, [*thoughts, signature]
    encoded = next(each.encoded for each in reply.tool_calls if each.id == block["id"])
    return {"input": {}}, [{"type": "input_json_delta", "partial_json": piece} for piece in pieces(encoded)]
