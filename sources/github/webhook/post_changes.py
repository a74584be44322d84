"""Telling the lessons of a post that it was edited or deleted."""

from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from sources.github.webhook.translate import REQUEST_EVENTS, act_of
from superagent.core.lessons import message_changes
from superagent.core.threads.models import Source


def take(source: Source, event: str, payload: dict[str, Any]) -> bool:
    """Returns whether a deletion has retired a lesson. An edit goes on its way, as it may also be a request."""
    if event not in REQUEST_EVENTS or payload.get("action") not in ("edited", "deleted"):
        return False
    with suppress(ValidationError):
        act = act_of(REQUEST_EVENTS[event][0], payload, event)
        thread, is_opening = act.issue.thread(act.repository).key, act.post is act.issue
        handle = act.issue.opening_handle if is_opening else act.post.handle(act.issue.number)
        if act.action == "deleted":
            return message_changes.notice_deletion(source, thread, "" if is_opening else handle)
        if act.changes and act.changes.body:
            message_changes.notice_edit(source, thread, handle, before=act.changes.body.text, after=act.post.body)
    return False
