"""Threads as a worker is shown them: in pages that fit a tool's result, and with the call that reads on."""

import json
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from executor.tools.tool import LONGEST_RESULT, ToolError
from superagent.config.redaction import redact, redact_within
from superagent.config.text import shorten
from superagent.core.ports.snapshot import Conversation, Said

Shown = dict[str, object]

LONGEST_NAME = 300
ROOM_FOR_NOTES = 400  # in bytes
# A part ends at a line or a word if there is one among its last so many characters.
SEARCH_FOR_BREAK = 500


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=1)


def size_of(value: object) -> int:
    return len(as_json(value).encode())


def read_call(thread: str, **arguments: str | int) -> str:
    """Returns a call of `read_thread`, spelt out for the worker."""
    given = {"thread": thread, **arguments}
    return f"read_thread({', '.join(f'{name}={value!r}' for name, value in given.items() if value)})"


def rest_of(said: Said, thread: str) -> Shown:
    """Returns the field that tells the worker how to read all of a message, if the message is cut."""
    return {"cut": f"This is only its start. {read_call(thread, message=said.cut)} has all of it."} if said.cut else {}


def shown_messages(messages: Sequence[Said], thread: str) -> list[Shown]:
    return [said.model_dump(exclude_defaults=True) | rest_of(said, thread) for said in messages]


def earlier_messages(thread: str) -> Shown:
    return {"earlier_messages": f"Some are left out. {read_call(thread)} has them all."}


def shown_excerpt(conversation: Conversation) -> Shown:
    thread = conversation.thread
    shown = {"thread": thread, "title": conversation.title, "messages": shown_messages(conversation.messages, thread)}
    return shown | (earlier_messages(thread) if conversation.earlier_messages else {})


def page_of(conversation: Conversation, number: int, message_id: str = "") -> str:
    """Returns one page of the whole conversation. Raises ToolError if there is no such page."""
    thread, title = conversation.thread, shorten(redact(conversation.title), LONGEST_NAME)
    head: Shown = {"thread": thread, "title": title} if title else {"thread": thread}
    room = LONGEST_RESULT - ROOM_FOR_NOTES - size_of(head) - size_of(thread)
    # Redacting comes first: it changes sizes, and would miss a secret that is split between two pages.
    messages = redact_within([said.model_dump(exclude_defaults=True) for said in conversation.messages])
    pages, latest = _paginate([part for message in messages for part in _parts(message, room)], room)
    if number > len(pages):
        raise ToolError(f"The last page is {len(pages)}.")
    notes = {"page": f"{number} of {len(pages)}"} if len(pages) > 1 else {}
    if number < len(pages):
        gap = "Later pages have what was written between the first message here and the second. "
        next_call = read_call(thread, message=message_id, page=number + 1)
        notes["more"] = f"{gap if latest and number == 1 else ''}Go on with {next_call}."
    return as_json(head | notes | {"messages": pages[number - 1]})


def _paginate(entries: list[Shown], room: int) -> tuple[list[list[Shown]], int]:
    """Returns the pages, and how many of the latest messages follow the opening on the first.

    The other pages hold the rest in order, so a message that arrives between two calls makes the worker miss none.
    """
    opening, between = entries[:1], entries[1:]
    latest: list[Shown] = []
    left = room - sum(map(_size_on_a_page, opening))
    while between and "part" not in between[-1] and (left := left - _size_on_a_page(between[-1])) >= 0:
        latest.append(between.pop())
    pages, left = [opening + latest[::-1]], 0
    for entry in between:
        if (left := left - _size_on_a_page(entry)) < 0:
            pages.append([])
            left = room - _size_on_a_page(entry)
        pages[-1].append(entry)
    return pages, len(latest)


def _parts(message: Shown, room: int) -> list[Shown]:
    """Returns the message, or its numbered parts if it is too long for a page."""
    if _size_on_a_page(message) <= room:
        return [message]
    sender = {name: value for name, value in message.items() if name not in {"about", "text"}}
    sender["author"] = shorten(str(sender["author"]), LONGEST_NAME)
    room -= _size_on_a_page(sender | {"part": "1000 of 1000", "about": ""})
    pieces = [{name: piece} for name in ("about", "text") for piece in _split(str(message.get(name, "")), room)]
    return [sender | {"part": f"{number} of {len(pieces)}"} | piece for number, piece in enumerate(pieces, 1)]


def _split(text: str, room: int) -> Iterator[str]:
    while text:
        end = _fitting_length(text[:room], room)
        if end < len(text):
            breaks = (text.rfind(mark, max(end - SEARCH_FOR_BREAK, 0), end) + 1 for mark in "\n ")
            end = next(filter(None, breaks), end)
        yield text[:end]
        text = text[end:]


def _fitting_length(text: str, room: int) -> int:
    return bisect_right(range(1, len(text) + 1), room, key=lambda length: size_of(text[:length]))


def _size_on_a_page(entry: Shown) -> int:
    """Returns the entry's size at the depth, and so with the indentation, that it has on a page."""
    return size_of([[entry]])
