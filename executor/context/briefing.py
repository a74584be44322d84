"""What a worker is told. People's words go inside JSON strings, where they cannot pass for the host's."""

from collections.abc import Sequence

from django.db.models import Q

from executor.tools import thread_pages
from executor.tools.thread_pages import Shown, as_json
from superagent.core.declined import Declined
from superagent.core.ports.snapshot import Conversation
from superagent.core.threads import excerpts
from superagent.core.tickets.models import Input, Ticket
from superagent.core.tickets.turn import thread_reads

LONGEST_MESSAGE = 30_000
MOST_REPEATED = 10
LONGEST_REPEATED = 2_000


def mandate(ticket: Ticket) -> str:
    granted, snapshot = ticket.mandate, ticket.mandate.snapshot
    facts = {
        "ticket": ticket.title,
        "scope": granted.scope,
        "strength": granted.strength,
        "rules": [rule.instruction for rule in granted.policy_version.policy.rules if rule.id in granted.rules],
        "requested_by": excerpts.author_of(granted.trigger),
        "base_branch": ticket.base_branch,
    }
    readable = {
        "related": [_related(ticket, each) for each in snapshot.related],
        "conversation": thread_pages.shown_messages(snapshot.conversation, snapshot.thread),
        "requests": thread_pages.shown_messages(snapshot.requests, snapshot.thread),
        **thread_pages.earlier_messages(snapshot.thread),
    }
    thread = {name: readable.get(name, value) for name, value in snapshot.model_dump(exclude_defaults=True).items()}
    return f"Your Mandate:\n{as_json(facts | thread)}"


def news(inputs: Sequence[Input]) -> str:
    return "\n\n".join(map(_describe, inputs))


def directions(ticket: Ticket) -> str:
    """Repeat the Inputs since the Mandate that may direct the worker, which a summary must not put in other words."""
    briefed = {said.trigger for said in ticket.mandate.snapshot.requests}
    directing = ticket.inputs.filter(Q(explicit=True) | Q(kind=Input.Kind.POLICY), state=Input.State.READ)
    latest = directing.exclude(trigger__in=briefed).select_related("trigger__thread").order_by("-id")[:MOST_REPEATED]
    repeated = [_describe(each, LONGEST_REPEATED) for each in reversed(latest)]
    return "\n\n".join(["You have read these since, and may have dealt with them:", *repeated]) if repeated else ""


def _related(ticket: Ticket, conversation: Conversation) -> Shown:
    try:
        thread_reads.locate(ticket, conversation.thread)
    except Declined:
        excerpt = conversation.model_dump(exclude_defaults=True)
        return excerpt | {"note": "This is outside your repository, so you cannot read what is cut or left out."}
    return thread_pages.shown_excerpt(conversation)


def _describe(new: Input, longest: int = LONGEST_MESSAGE) -> str:
    if not (trigger := new.trigger):
        return f"A note from the host:\n{new.note}"
    said = excerpts.of_trigger(trigger, listed=new.listed, longest=longest)
    message = {
        "trigger": trigger.id,
        "thread": trigger.thread.name,
        "author": said.author,
        "listed": new.listed,
        "yours": new.owned,
        "may_direct_you": new.explicit,
        "addresses_you": trigger.is_addressed,
        "counts_as": _weight(new),
        **({"about": said.about} if said.about else {}),
        "text": said.text,
        **thread_pages.rest_of(said, trigger.thread.name),
    }
    return f"A new message:\n{as_json(message)}"


def _weight(message: Input) -> str:
    """Returns what the message counts as, in the words that the prompt part `messages` explains."""
    if message.explicit:
        return "a direction"
    in_own_thread = message.ticket.subscriptions.filter(thread=message.message.thread_id, own=True)
    if message.kind == Input.Kind.MESSAGE and in_own_thread.exists():
        return "advice that you may take within your Mandate"
    return "context"
