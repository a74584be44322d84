"""Amazon Bedrock's Converse wire, without streaming."""

import json
from itertools import groupby

from superagent.demo.standins.exchange import Json, Refusal, Request, Response
from superagent.demo.standins.model.anthropic import stop_reason
from superagent.demo.standins.model.content import text_of
from superagent.demo.standins.model.script import Call, Reply, Usage, new_id


def read(request: Request) -> Call:
    body = request.json
    turns = _turns(body)
    blocks = [block for role, content in turns if role != "assistant" for block in content]
    shown = [_result(block) if "toolResult" in block else block.get("text") for block in blocks]
    tools = [each["toolSpec"] for each in (body.get("toolConfig") or {}).get("tools", []) if "toolSpec" in each]
    return Call(
        wire="bedrock",
        body=body,
        raw=request.body,
        schemas={each["name"]: each["inputSchema"]["json"] for each in tools},
        text="\n".join(filter(None, [text_of(body.get("system")), *shown])),
        results=[_result(block) for block in blocks if "toolResult" in block],
        step=sum(role == "assistant" for role, _ in turns),
    )


def check(call: Call) -> None:
    turns = _turns(call.body)
    waiting: list[str] = []
    for index, (_, blocks) in enumerate([*turns, ("user", [])]):
        answered = _ids(blocks, "toolResult")
        place = f"messages.{index}.content"
        if missing := ", ".join(id for id in waiting if id not in answered):
            raise Refusal(400, f"Expected toolResult blocks at {place} for the following Ids: {missing}")
        if len(answered) > len(waiting):
            raise Refusal(
                400,
                f"The number of toolResult blocks at {place} exceeds the number of toolUse blocks of previous turn.",
            )
        waiting = _ids(blocks, "toolUse")
    if "toolConfig" not in call.body and any(_ids(blocks, "toolUse") for _, blocks in turns):
        raise Refusal(400, "The toolConfig field must be defined when using toolUse and toolResult content blocks.")


def write(call: Call, reply: Reply, usage: Usage) -> Response:
    content: list[Json] = []
    if reply.reasoning:
        content.append({"reasoningContent": {"reasoningText": {"text": reply.reasoning, "signature": new_id("sig")}}})
    if reply.text:
        content.append({"text": reply.text})
    for each in reply.tool_calls:
        content.append({"toolUse": {"toolUseId": each.id, "name": each.name, "input": each.decoded}})
    return Response.of(
        {
            "output": {"message": {"role": "assistant", "content": content}},
            "stopReason": stop_reason(reply),
            "usage": {
                "inputTokens": usage.uncached_tokens,
                "cacheReadInputTokens": usage.cached_tokens,
                "cacheWriteInputTokens": usage.cache_write_tokens,
                "outputTokens": usage.output_tokens,
                "totalTokens": usage.total_tokens,
            },
            "metrics": {"latencyMs": 1},
        },
        headers={"x-amzn-RequestId": new_id("request")},
    )


def _turns(body: Json) -> list[tuple[str, list[Json]]]:
    return [
        (role, [block for message in messages for block in message["content"]])
        for role, messages in groupby(body["messages"], lambda message: message["role"])
    ]


def _ids(blocks: list[Json], kind: str) -> list[str]:
    return [block[kind]["toolUseId"] for block in blocks if kind in block]


def _result(block: Json) -> str:
    content = block["toolResult"]["content"]
    return text_of([{"text": json.dumps(each["json"])} if "json" in each else each for each in content])
