"""Opening a Ticket for accepted messages, and attaching messages to an existing Ticket. Only an Eval does either."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.utils.text import slugify

from policy.models import PolicyVersion
from policy.schema import Policy
from superagent.config.redaction import redact
from superagent.config.text import shorten
from superagent.core.ports.forge import Workplace
from superagent.core.ports.snapshot import Snapshot
from superagent.core.threads.models import Candidate, Thread
from superagent.core.tickets import state
from superagent.core.tickets.inbox import inputs
from superagent.core.tickets.lifecycle import subscriptions, wake_worker
from superagent.core.tickets.models import Mandate, Ticket
from superagent.core.tickets.speech import awaited_replies
from superagent.work.models import Priority

LONGEST_TITLE = 120
LONGEST_SLUG = 40


@dataclass(frozen=True)
class Terms:
    """What an accept grants."""

    request: Candidate
    version: PolicyVersion
    workplace: Workplace
    snapshot: Snapshot
    title: str
    scope: str
    rules: Sequence[str] = ()


def open_ticket(thread: Thread, batch: Sequence[Candidate], terms: Terms, *, leave: Collection[int]) -> Ticket:
    """Create the Ticket, its Mandate, its Subscription and its first Assignment, on a locked Thread."""
    title = shorten(" ".join(redact(terms.title or terms.snapshot.title).split()), LONGEST_TITLE)
    ticket = Ticket.objects.create(name=uuid.uuid4().hex, title=title, thread=thread)
    ticket.name = ticket_name(title, ticket.id)
    Mandate.objects.create(
        ticket=ticket,
        trigger=terms.request.trigger,
        policy_version=terms.version,
        strength=terms.request.admission,
        basis=terms.request.basis,
        rules=list(terms.rules),
        workplace_id=terms.workplace.source,
        repository=terms.workplace.repository,
        scope=redact(terms.scope) or title,
        request=terms.snapshot.model_dump(mode="json", exclude={"similar_tickets"}),  # other Tickets are left out
    )
    for candidate in batch:
        candidate.move_to(Candidate.State.DECIDED)
        inputs.add_message(ticket, candidate, thread, inputs.Role.OWNER)
    inputs.take_unread(ticket)  # the worker reads these messages in the Mandate
    awaited_replies.expect_word(ticket.inputs.filter(trigger=terms.request.trigger))
    wake_worker.queue_turn(ticket, Priority.LAUNCH)
    subscriptions.make_own(ticket, thread, terms.version.policy, request=terms.request.trigger, leave=leave)
    state.save(ticket)
    return ticket


def attach(
    ticket: Ticket, thread: Thread, batch: Sequence[Candidate], policy: Policy, *, leave: Collection[int]
) -> None:
    """Give explicit messages, and their locked Thread, to an open, locked Ticket."""
    if not ticket.subscriptions.filter(thread=thread, own=True).exists():
        note = f"{thread.name} is now one of your threads. `read_thread` shows what was written there before."
        inputs.leave_note(ticket, note)
    for candidate in batch:
        inputs.add_message(ticket, candidate, thread, inputs.Role.OWNER)
    subscriptions.make_own(ticket, thread, policy, request=batch[0].trigger, leave=leave)
    wake_worker.wake_for_inputs(ticket)


def ticket_name(title: str, number: int) -> str:
    """Returns a name that is unique, readable in any script, and valid in a branch name."""
    slug = slugify(title, allow_unicode=True)[:LONGEST_SLUG].strip("-_")
    return f"{slug or 'ticket'}-{number}"
