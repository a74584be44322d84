"""Obeying a person's request to stop, whether code or a model recognised it."""

import re
import unicodedata

from policy.gate import Admission
from superagent.core.evals.batch import Batch
from superagent.core.evals.models import Decision, Reason
from superagent.core.ports.assessor import Routing
from superagent.core.ports.channel import Reaction
from superagent.core.threads.models import Candidate, Thread, Trigger
from superagent.core.tickets import locking
from superagent.core.tickets.inbox import candidate_gate
from superagent.core.tickets.lifecycle import end_ticket, subscriptions
from superagent.core.tickets.models import HELD, Ticket
from superagent.core.tickets.speech import agent_messages, awaited_replies

# A question mark makes it a question, which a model has to read.
_BARE_STOP = re.compile(r"[\s.,:;!。、…-]*+(stop|停止)[\s.,:;!。、…-]*+", re.IGNORECASE)
_LONGEST_BARE_STOP = 200


def is_bare_stop(remainder: str) -> bool:
    """Returns whether a message, without the agent's name, is just the word "stop"."""
    return len(remainder) <= _LONGEST_BARE_STOP and bool(_BARE_STOP.fullmatch(unicodedata.normalize("NFKC", remainder)))


def obey(batch: Batch, thread: Thread, *, answer: Routing | None = None, only: Ticket | None = None) -> None:
    """Obey the batch's last message, an explicit stop: stop the locked Thread's Tickets, or `only` the named one."""
    message = batch.candidates[-1].trigger
    reached = _tickets_to_stop(message, thread)
    stopped = []
    for each in [only] if only else reached:
        with locking.changing(each.id) as ticket:
            if ticket.mandate.is_active:
                end_ticket.stop(ticket, by=message.sender_name, message=message)
                stopped.append(ticket)
    if not only or all(each == only for each in reached):
        _cover_earlier_messages(batch, thread, message)
    batch.move_to(Candidate.State.DECIDED)
    awaited_replies.settle(batch.rows)
    for ticket in stopped:
        batch.record(Decision.Kind.STOP, Reason.STOP_REQUESTED, answer=answer, ticket=ticket)
    if not stopped:
        batch.record(Decision.Kind.STOP, Reason.STOP_REQUESTED, answer=answer)
        # Someone who was told here that another Ticket has the work would take the reaction to mean that it stopped.
        duplicates = thread.decisions.filter(kind=Decision.Kind.IGNORE, ticket__outcome="", ticket__isnull=False)
        if pointer := duplicates.filter(triggers__candidate__admission=Admission.EXPLICIT).order_by("id").last():
            assert pointer.ticket
            agent_messages.say_where_to_stop(message, pointer.ticket)
    agent_messages.react(message, Reaction.STOPPED)


def _tickets_to_stop(message: Trigger, thread: Thread) -> list[Ticket]:
    """Returns the Tickets to stop: none asked for after the stop was written, but any that ended during its check."""
    reached = set(message.inputs.filter(state__in=HELD).values_list("ticket", flat=True))
    own = (each.ticket for each in subscriptions.lock_listeners(thread) if each.was_own_at(message))
    return [ticket for ticket in own if ticket.id in reached or end_ticket.is_stoppable(ticket)]


def _cover_earlier_messages(batch: Batch, thread: Thread, message: Trigger) -> None:
    """Make the message the Thread's latest stop, and ignore the undecided messages that came before it."""
    if not thread.has_stopped(message):
        thread.stop = message
        thread.save(update_fields=["stop"])
    earlier = (each for each in candidate_gate.undecided(thread) if thread.has_stopped(each.trigger))
    if covered := [each for each in earlier if each not in batch.candidates]:
        Batch(thread, covered, batch.version).ignore(Reason.STOPPED)
