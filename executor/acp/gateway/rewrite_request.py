"""Rewriting an agent's request so that its cost is bounded and the provider does nothing but answer."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from executor.acp.gateway.http import Refusal, Request
from executor.acp.gateway.upstream import Upstream
from executor.acp.gateway.wire_formats import CHAT, WireFormat
from executor.llm.context_size import BYTES_FOR_AN_IMAGE
from superagent.config.text import storable

# The provider would run any other kind of tool itself: outside the sandbox's network, and at a price of its own.
OWN_TOOLS = (None, "function", "custom")
STORED = ("previous_response_id", "conversation", "prompt")
FETCHED = ("url", "file_id")  # the endings of keys that name something to fetch, like `image_url` and `video_url`
VERSION = "anthropic-version"
NOT_INLINE = "An image or a file must be part of the request, not named by an address or an id."


@dataclass(frozen=True)
class ModelCall:
    wire: WireFormat
    headers: dict[str, str]
    body: str  # without the limit on the answer
    size: int  # in bytes of text
    most_output: int


def admit(wire: WireFormat, request: Request, upstream: Upstream) -> ModelCall:
    """Returns the call to pass on, always to the configured model, whichever the request names. Raises Refusal."""
    try:
        if not isinstance(given := json.loads(request.body), dict):
            raise Refusal(400, "The body is not a JSON object.")
        if stored := [key for key in STORED if given.get(key)]:
            raise Refusal(400, f"`{stored[0]}` is not allowed: send the whole conversation.")
        _check_messages(given.get(wire.conversation))
        images = list(_images(given.get(wire.conversation)))
        asked = [limit for key in wire.limits if type(limit := given.get(key)) is int and limit > 0]
        most_output = min([upstream.most_output, *asked])
        body = _bounded(wire, given) | {"model": upstream.settings.name}
        text = storable(json.dumps(body, ensure_ascii=False, separators=(",", ":")))
    except (ValueError, RecursionError):
        raise Refusal(400, "The body is not valid JSON.") from None
    size = len(text.encode()) - sum(map(len, images)) + len(images) * BYTES_FOR_AN_IMAGE
    # The only header that is passed on says which version of the format the agent speaks.
    version = re.fullmatch(r"[0-9-]{10}", request.headers.get(VERSION, ""))
    return ModelCall(wire, {VERSION: version[0]} if version else {}, text, size, most_output)


def _bounded(wire: WireFormat, given: dict[str, Any]) -> dict[str, Any]:
    body = {key: value for key, value in given.items() if key in wire.passed_on}
    offered = body.pop("tools", None)
    if isinstance(offered, list):
        body["tools"] = list(filter(_is_own, offered))
    if wire is CHAT and body.get("stream"):
        body["stream_options"] = {"include_usage": True}
    return body


def _is_own(tool: object) -> bool:
    return isinstance(tool, dict) and tool.get("type") in OWN_TOOLS


def _check_messages(messages: object) -> None:
    """Refuse a message that stands for a stored message by its id alone, or offers tools that the provider runs."""
    for message in messages if isinstance(messages, list) else []:
        match message:
            case {"id": _} if (message.get("type") or message.get("role")) in (None, "item_reference"):
                raise Refusal(400, "`item_reference` is not allowed: send the whole conversation.")
            case {"tools": tools} if tools and not (isinstance(tools, list) and all(map(_is_own, tools))):
                raise Refusal(400, "A message may offer only tools that the agent runs itself.")


def _images(content: object) -> Iterator[str]:
    """Yields the encoded images in messages. Raises Refusal for anything that the provider would have to fetch."""
    match content:
        case list():
            for item in content:
                yield from _images(item)
        case {"type": "image", "source": {"type": "base64", "data": str(data)}}:
            yield data
        case {"file_data": str(data)} if re.match(r"\s*\w+://", data):  # some servers take an address here too
            raise Refusal(400, NOT_INLINE)
        case dict():
            for key, value in content.items():
                if key.endswith(FETCHED) and isinstance(value, str):
                    if not value.startswith("data:image/"):
                        raise Refusal(400, NOT_INLINE)
                    yield value
                elif not (key == "input" and content.get("type") == "tool_use"):  # a tool's arguments are only text
                    yield from _images(value)
