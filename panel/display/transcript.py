"""A worker's stored history. It is read as plain JSON: the web process never loads pydantic-ai."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from textwrap import indent
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _
from pydantic import BaseModel

from executor.models import StoredMessage
from panel.display.paging import page_of
from superagent.config.text import head_and_tail, shorten, storable

STEPS_SHOWN = 60
LONGEST_SHOWN = 30_000
LONGEST_GIST = 200
DEEPEST = 8
_TOOLS_THAT_ANSWER_IN_JSON = {"read_thread", "search_threads"}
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
    step: StoredMessage
    kind: str  # input, summary, said, thought, call or result
    tool: str
    text: str
    gist: str  # one line, shown while the passage is folded


@dataclass(frozen=True)
class Transcript:
    """The history of a Ticket or of a rehearsal's case, a page at a time."""

    steps: QuerySet[Any]
    later_route: str  # takes the owner's id and that of the last step shown
    owner_id: int

    def page(self, request: HttpRequest, *, grows: bool = True) -> dict[str, Any]:
        """Returns the context of `_transcript.html`."""
        page = page_of(request, self.steps, size=STEPS_SHOWN)
        return {"page": page, **self._shown(page.rows[::-1], grows=grows and not page.newest)}

    def after(self, step_id: int) -> dict[str, Any] | None:
        """Returns the context of `_steps.html`, or None if there is no later step."""
        steps = list(self.steps.filter(id__gt=step_id).order_by("id")[:STEPS_SHOWN])
        return self._shown(steps, grows=True) if steps else None

    def _shown(self, steps: Sequence[StoredMessage], *, grows: bool) -> dict[str, Any]:
        later = reverse(self.later_route, args=[self.owner_id, steps[-1].id if steps else 0])
        return {"passages": list(passages(steps)), "later": later if grows else ""}


def passages(steps: Iterable[StoredMessage]) -> Iterator[Passage]:
    for step in steps:
        for part in _Message.model_validate(json.loads(step.message)).parts:
            kind = _KINDS.get(part.part_kind)
            text, gist = _arguments(part.args) if kind == "call" else (_content(part),) * 2
            if kind and (text or part.tool_name):
                shown = head_and_tail(storable(text), LONGEST_SHOWN)
                line = shorten(" ".join(storable(gist[: LONGEST_GIST * 5]).split()), LONGEST_GIST)
                yield Passage(step, "summary" if step.replaces else kind, part.tool_name or "", shown, line)


def _arguments(given: object) -> tuple[str, str]:
    """Returns a tool call's arguments as text, and the value that says most. A model may have sent anything."""
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(given)
    if not isinstance(given, dict):
        return _outline(given), _outline(given)
    return _outline(given), _outline(given.get("summary") or given.get("text") or next(iter(given.values()), ""))


def _content(part: _Part) -> str:
    if part.part_kind == "retry-prompt" and not isinstance(part.content, str):
        return _("The call's arguments could not be read.")
    contents = part.content if isinstance(part.content, list) else [part.content]
    text = "\n".join(map(_outline, contents))
    is_the_hosts = part.part_kind == "user-prompt" or part.tool_name in _TOOLS_THAT_ANSWER_IN_JSON
    return _with_outlines(text) if is_the_hosts else text


def _with_outlines(text: str) -> str:
    """The host gives the worker messages as indented JSON, in which only the outermost braces begin a line."""
    pieces = text.split("\n}")
    for index, piece in enumerate(pieces[:-1]):
        before, brace, inside = f"\n{piece}".rpartition("\n{\n")
        try:
            pieces[index] = f"{before}\n{_outline(json.loads(f'{brace}{inside}}}'))}"[1:]
        except (ValueError, RecursionError):
            pieces[index] += "\n}"
    return "".join(pieces)


def _outline(content: object, depth: int = 0) -> str:
    """Returns any JSON value as indented lines of names and values."""
    match content:
        case None:
            return ""
        case bool():
            return _("yes") if content else _("no")
        case {"kind": "binary"}:
            return _("[an image]")
        case dict() | list() if depth >= DEEPEST:
            return "…"
        case dict():
            return "\n".join(_entry(f"{name.replace('_', ' ')}:", value, depth) for name, value in content.items())
        case list():
            return "\n".join(f"– {indent(_outline(each, depth + 1), '  ').lstrip()}" for each in content)
    return str(content)


def _entry(label: str, value: object, depth: int) -> str:
    text = _outline(value, depth + 1)
    is_block = "\n" in text or (text and isinstance(value, dict | list))
    return f"{label}\n{indent(text, '  ')}" if is_block else f"{label} {text or '–'}"
