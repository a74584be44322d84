"""Google's generateContent wire, without streaming."""

import base64
import json
import secrets
from itertools import groupby, pairwise

from superagent.demo.standins.exchange import Json, Refusal, Request, Response
from superagent.demo.standins.model.content import text_of
from superagent.demo.standins.model.script import Call, Reply, Usage, new_id

SCHEMA_FIELDS = ("parametersJsonSchema", "parameters_json_schema", "parameters")


def read(request: Request) -> Call:
    body = request.json
    turns = _turns(body)
    parts = [part for from_model, content in turns if not from_model for part in content]
    shown = [_result(part) if "functionResponse" in part else part.get("text") for part in parts]
    functions = [each for tool in body.get("tools") or [] for each in tool.get("functionDeclarations") or []]
    return Call(
        wire="google",
        body=body,
        raw=request.body,
        schemas={each["name"]: next((each[name] for name in SCHEMA_FIELDS if name in each), {}) for each in functions},
        text="\n".join(filter(None, [text_of((body.get("systemInstruction") or {}).get("parts")), *shown])),
        results=[_result(part) for part in parts if "functionResponse" in part],
        step=sum(from_model for from_model, _ in turns),
    )


def check(call: Call) -> None:
    for (_, before), (_, after) in pairwise([(False, []), *_turns(call.body), (False, [])]):
        calls, results = _names(before, "functionCall"), _names(after, "functionResponse")
        if results and not calls:
            raise Refusal(
                400, "Please ensure that function response turn comes immediately after a function call turn."
            )
        if len(calls) != len(results):
            raise Refusal(
                400,
                "Please ensure that the number of function response parts is equal to the number of function call "
                "parts of the function call turn.",
            )
    if call.model.startswith("gemini-3"):
        _check_signatures(call.body["contents"])


def write(call: Call, reply: Reply, usage: Usage) -> Response:
    calls: list[Json] = [
        {"functionCall": {"id": each.id, "name": each.name, "args": each.decoded}} for each in reply.tool_calls
    ]
    if calls and call.model.startswith("gemini-3"):
        calls[0]["thoughtSignature"] = base64.b64encode(secrets.token_bytes(24)).decode()
    parts: list[Json] = [{"text": reply.reasoning, "thought": True}] if reply.reasoning else []
    if reply.text or not (calls or reply.is_cut):
        parts.append({"text": reply.text})
    content = {"role": "model", "parts": parts + calls} if parts or calls else {"role": "model"}
    counts = {
        "promptTokenCount": usage.input_tokens,
        "cachedContentTokenCount": usage.cached_tokens,
        "candidatesTokenCount": usage.output_tokens,
        "totalTokenCount": usage.total_tokens,
    }
    return Response.of(
        {
            "candidates": [{"content": content, "finishReason": "MAX_TOKENS" if reply.is_cut else "STOP", "index": 0}],
            "usageMetadata": {name: count for name, count in counts.items() if count},
            "modelVersion": call.model,
            "responseId": new_id("response"),
        }
    )


def _check_signatures(contents: list[Json]) -> None:
    """Only the steps since the user last wrote are checked, and in each step only the first call is signed."""
    for position, content in reversed(list(enumerate(contents, 1))):
        parts = content["parts"]
        if content.get("role") != "model" and not _names(parts, "functionResponse"):
            return
        first = next((part for part in parts if "functionCall" in part), None)
        if first and not first.get("thoughtSignature"):
            raise Refusal(
                400,
                "Function call is missing a thought_signature in functionCall parts. This is required for tools to "
                "work correctly, and missing thought_signature may lead to degraded model performance. Additional "
                f"data, function call `default_api:{first['functionCall']['name']}` , position {position}.",
            )


def _turns(body: Json) -> list[tuple[bool, list[Json]]]:
    """Returns, for each run of contents from one side, whether it is the model's, and its parts."""
    return [
        (from_model, [part for content in contents for part in content["parts"]])
        for from_model, contents in groupby(body["contents"], lambda content: content.get("role") == "model")
    ]


def _names(parts: list[Json], kind: str) -> list[str]:
    return [part[kind]["name"] for part in parts if kind in part]


def _result(part: Json) -> str:
    """A result is always an object on this wire, so a client wraps plain text in one with a single key."""
    response = part["functionResponse"]["response"]
    match list(response.values()):
        case [str(text)]:
            return text
    return json.dumps(response, ensure_ascii=False)
