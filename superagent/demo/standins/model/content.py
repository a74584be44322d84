"""Text as the wires carry it: in blocks on the way in, in server-sent events on the way out."""

import json
from collections.abc import Iterable

from superagent.demo.standins.exchange import Json, Response


def text_of(content: str | list[Json] | None) -> str:
    if isinstance(content, str):
        return content
    return "\n".join(block["text"] for block in content or [] if "text" in block)


def pieces(text: str) -> list[str]:
    """Split the text in two, so that a client has to join the deltas."""
    middle = len(text) // 2
    return [piece for piece in (text[:middle], text[middle:]) if piece]


def event(data: Json, name: str | None = None) -> str:
    return (f"event: {name}\n" if name else "") + f"data: {json.dumps(data)}\n\n"


def stream(events: Iterable[str]) -> Response:
    return Response(200, "".join(events).encode(), {"Content-Type": "text/event-stream"})
