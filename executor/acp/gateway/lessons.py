"""Giving an outside agent's model the lessons for the paths that it works in, and those that its compaction dropped.

They are added at the end of a request, and stored with the name of the message that they follow. Each later request
gets the same text in the same place, whatever has become of the lesson.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator

from executor.acp.gateway.directory_notes import calls_in, followed_by, is_result, with_messages
from executor.acp.gateway.rewrite_request import ModelCall
from executor.context.lesson_feed import LessonFeed


def with_lessons(feed: LessonFeed, call: ModelCall) -> ModelCall:
    if not feed.are_any:
        return call
    body = json.loads(call.body)
    if not (isinstance(messages := body.get(call.wire.conversation), list) and messages):
        return call
    places, stored = list(_places(messages)), feed.insertions()
    added = {place: stored[place] for place in places if place in stored}
    # A request without tools is no worker's step: the agent wants a title, or a summary.
    if body.get("tools") and places[-1] and places[-1] not in added:
        in_view = "\n".join([*(text for message in messages for text in _told(message)), *added.values()])
        added[places[-1]] = feed.insert(places[-1], _latest_calls(messages), in_view)
    if not any(added.values()):
        return call
    pairs = zip(messages, map(added.get, places), strict=True)
    amended = [each for message, text in pairs for each in (followed_by(message, [text]) if text else [message])]
    return with_messages(call, body, amended)


def _places(messages: list[object]) -> Iterator[str]:
    """Yields a name for each message, or "" if nothing may follow it. An agent may shorten a result, but not its id."""
    opening, seen = next((texts for message in messages if (texts := _told(message))), []), Counter[str]()
    conversation = hashlib.sha256(json.dumps(opening).encode()).hexdigest()
    for message in messages:
        if marks := _result_ids(message) or _told(message):
            name = hashlib.sha256(json.dumps([conversation, marks]).encode()).hexdigest()
            seen[name] += 1
            yield f"{name} {seen[name]}"
        else:
            yield ""


def _told(message: object) -> list[str]:
    match message:
        case {"role": "user", "content": str(text)}:
            return [text]
        case {"role": "user", "content": [*blocks]}:
            return [each["text"] for each in blocks if isinstance(each, dict) and isinstance(each.get("text"), str)]
    return []


def _result_ids(message: object) -> list[object]:
    match message:
        case {"tool_call_id": name} | {"call_id": name} | {"content": [{"tool_use_id": name}, *_]}:
            return [name] if is_result(message) else []
    return []


def _latest_calls(messages: list[object]) -> list[object]:
    calls: list[object] = []
    for message in reversed(messages):
        if calls and (is_result(message) or _told(message)):
            break
        calls += calls_in(message)
    return calls
