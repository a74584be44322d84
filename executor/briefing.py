"""What a worker is told. People's words go inside JSON strings, where they cannot pass for the host's."""

import json
from collections.abc import Sequence

from superagent.config.text import shorten
from superagent.core.tickets.models import Input, Ticket

LONGEST_MESSAGE = 30_000


def mandate(ticket: Ticket) -> str:
    granted = ticket.mandate
    facts = {
        "ticket": ticket.title,
        "scope": granted.scope,
        "requested_by": granted.trigger.actor_name,
        "base_branch": ticket.base_branch,
    }
    return f"Your Mandate:\n{_json(facts | granted.snapshot.model_dump())}"


def news(inputs: Sequence[Input]) -> str:
    return "\n\n".join(map(_describe, inputs))


def _describe(new: Input) -> str:
    if not (trigger := new.trigger):
        return f"A note from the host:\n{new.note}"
    message = {
        "thread": trigger.thread.name,
        "author": trigger.actor_name,
        "listed": new.listed,
        "addresses_you": trigger.is_addressed,
        "text": shorten(trigger.text, LONGEST_MESSAGE),
    }
    return f"A new message:\n{_json(message)}"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=1)
