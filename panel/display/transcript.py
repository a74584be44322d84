"""A worker's stored history. It is read as plain JSON: the web process never loads pydantic-ai."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _
from pydantic import BaseModel

from executor.models import Step
from superagent.config.text import head_and_tail, shorten, storable

LONGEST_SHOWN = 30_000
LONGEST_GIST = 200
_KINDS = {
    "user-prompt": "input",
    "text": "said",
    "thinking": "thought",
    "tool-call": "call",
    "tool-return": "result",
    "retry-prompt": "result",
}


class _Part(BaseModel):
    part_kind: str = ""
    content: Any = None
    tool_name: str | None = None
    args: Any = None


class _Message(BaseModel):
    parts: list[_Part] = []


@dataclass(frozen=True)
class Passage:
    step: Step
    kind: str  # input, summary, said, thought, call or result
    tool: str
    text: str
    gist: str  # one line, shown while the passage is folded


def passages(steps: Iterable[Step]) -> Iterator[Passage]:
    for step in steps:
        for part in _Message.model_validate(json.loads(step.message)).parts:
            kind = _KINDS.get(part.part_kind)
            text, gist = _arguments(part.args) if kind == "call" else (_text(part.content),) * 2
            if kind and (text or part.tool_name):
                shown = head_and_tail(storable(text), LONGEST_SHOWN)
                line = shorten(" ".join(storable(gist[: LONGEST_GIST * 5]).split()), LONGEST_GIST)
                yield Passage(step, "summary" if step.replaces else kind, part.tool_name or "", shown, line)


def _arguments(given: object) -> tuple[str, str]:
    """Returns a tool call's arguments as text, and the first argument's value. A model may have sent anything."""
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(given)
    if not isinstance(given, dict):
        return _text(given), _text(given)
    texts = {name: _text(value) for name, value in given.items()}
    return "\n".join(f"{name}: {text}" for name, text in texts.items()), next(iter(texts.values()), "")


def _text(content: object) -> str:
    match content:
        case None:
            return ""
        case str():
            return content
        case {"kind": "binary"}:
            return _("[an image]")
        case list():
            return "\n".join(map(_text, content))
    return json.dumps(content, ensure_ascii=False)
