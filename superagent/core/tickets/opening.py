"""The accept: only an Eval calls this."""

import uuid

from django.utils.text import slugify

from policy.models import PolicyVersion
from superagent.config.text import shorten
from superagent.core.ports import Routing, Snapshot, Workplace
from superagent.core.threads.models import Candidate, Thread
from superagent.core.tickets import inputs, state
from superagent.core.tickets.models import Mandate, Ticket
from superagent.work.models import Priority

LONGEST_TITLE = 120
LONGEST_SLUG = 40


def open_ticket(
    request: Candidate,
    thread: Thread,
    *,
    routing: Routing,
    snapshot: Snapshot,
    workplace: Workplace,
    version: PolicyVersion,
) -> Ticket:
    """Create the Ticket, its Mandate, its Subscription and its first Assignment, on a locked Thread."""
    title = shorten(" ".join((routing.title or thread.title).split()), LONGEST_TITLE)
    ticket = Ticket.objects.create(name=uuid.uuid4().hex, title=title, thread=thread, request=request.trigger)
    ticket.name = ticket_name(title, ticket.id)
    Mandate.objects.create(
        ticket=ticket,
        trigger=request.trigger,
        policy_version=version,
        strength=request.admission,
        basis=request.basis,
        workplace_id=workplace.source,
        repository=workplace.repository,
        scope=routing.scope or title,
        request=snapshot.model_dump(mode="json"),
    )
    inputs.assign(ticket, Priority.LAUNCH)
    inputs.subscribe(ticket, thread, version.policy)
    state.save(ticket)
    return ticket


def ticket_name(title: str, number: int) -> str:
    """Unique, readable in any script, and valid in a branch name."""
    slug = slugify(title, allow_unicode=True)[:LONGEST_SLUG].strip("-_")
    return f"{slug or 'ticket'}-{number}"
