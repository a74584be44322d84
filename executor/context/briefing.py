"""What a worker is told. People's words go inside JSON strings, where they cannot pass for the host's."""

import json
from collections.abc import Sequence

from django.db.models import Q

from superagent.config.text import shorten
from superagent.core.tickets.models import Input, Ticket

LONGEST_MESSAGE = 30_000
MOST_REPEATED = 10
LONGEST_REPEATED = 2_000


def mandate(ticket: Ticket) -> str:
    granted = ticket.mandate
    facts = {
        "ticket": ticket.title,
        "scope": granted.scope,
        "strength": granted.strength,
        "rules": [rule.instruction for rule in granted.policy_version.policy.rules if rule.id in granted.rules],
        "requested_by": granted.trigger.sender_name,
        "base_branch": ticket.base_branch,
    }
    return f"Your Mandate:\n{_json(facts | granted.snapshot.model_dump(exclude_defaults=True))}"


def news(inputs: Sequence[Input]) -> str:
    return "\n\n".join(map(_describe, inputs))


def directions(ticket: Ticket) -> str:
    """Repeat the Inputs since the Mandate that may direct the worker, which a summary must not put in other words."""
    briefed = {said.trigger for said in ticket.mandate.snapshot.requests}
    directing = ticket.inputs.filter(Q(explicit=True) | Q(kind=Input.Kind.POLICY), state=Input.State.READ)
    latest = directing.exclude(trigger__in=briefed).select_related("trigger__thread").order_by("-id")[:MOST_REPEATED]
    repeated = [_describe(each, LONGEST_REPEATED) for each in reversed(latest)]
    return "\n\n".join(["You have read these since, and may have dealt with them:", *repeated]) if repeated else ""


def _describe(new: Input, longest: int = LONGEST_MESSAGE) -> str:
    if not (trigger := new.trigger):
        return f"A note from the host:\n{new.note}"
    message = {
        "trigger": trigger.id,
        "thread": trigger.thread.name,
        "author": trigger.sender_name,
        "listed": new.listed,
        "yours": new.owned,
        "may_direct_you": new.explicit,
        "addresses_you": trigger.is_addressed,
        **({"about": shorten(trigger.about, longest)} if trigger.about else {}),
        "text": shorten(trigger.text, longest),
    }
    return f"A new message:\n{_json(message)}"


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=1)
