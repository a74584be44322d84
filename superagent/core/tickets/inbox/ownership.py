"""Which one Ticket owns a message, and letting go of it. It then goes through the gate and an Eval again."""

import re
from collections.abc import Sequence

from django.db.models import Q, QuerySet

from superagent.config.redaction import redact
from superagent.core.declined import Declined
from superagent.core.threads.models import Candidate, Trigger
from superagent.core.tickets.inbox import candidate_gate
from superagent.core.tickets.models import HELD, Input, Subscription, Ticket
from superagent.core.tickets.speech import agent_messages, awaited_replies


def choose_owner(candidate: Candidate, subscriptions: Sequence[Subscription]) -> Subscription | None:
    """Returns the one Subscription whose Ticket is to deal with a rated message, if the Thread is any Ticket's own."""
    own, trigger = [each for each in subscriptions if each.own], candidate.trigger
    if len(own) < 2:
        return own[0] if own else None
    may_be_an_answer = candidate.is_explicit and not (trigger.group or trigger.strand)

    def claim(subscription: Subscription) -> tuple[object, ...]:
        """The first of these in which two Tickets differ decides."""
        ticket = subscription.ticket
        waits = may_be_an_answer and bool(ticket.question or ticket.is_stuck)
        return (
            _has_the_exchange(ticket, trigger),
            bool(re.search(rf"{re.escape(ticket.name)}(?![0-9])", trigger.text)),
            subscription.was_own_at(trigger),
            (bool(ticket.question), ticket.since) if waits else (),
            not ticket.is_stuck,
            ticket.pull_requests.filter(thread=trigger.thread_id, opened_by_agent=True).exists(),
            subscription.id,
        )

    return max(own, key=claim)


def _has_the_exchange(ticket: Ticket, trigger: Trigger) -> bool:
    """Returns whether the Ticket deals with another part of the same request, or with the message's strand."""
    same = Q(pk__in=[])
    if trigger.group:
        same |= Q(trigger__group=trigger.group)
    if trigger.strand:
        same |= Q(trigger__strand=trigger.strand)
    dealt_with = ticket.inputs.filter(kind=Input.Kind.MESSAGE, state__in=HELD, trigger__thread=trigger.thread_id)
    return dealt_with.filter(same).exists()


def owned_message(ticket: Ticket, trigger_id: int | None) -> Input:
    """Returns an owned message that the worker has read, by default the latest. Raises Declined if there is none."""
    owned = ticket.inputs.filter(owned=True, state__in=[Input.State.READ, Input.State.HANDED_BACK])
    if trigger_id is not None:
        owned = owned.filter(trigger__pk=trigger_id)
    message = owned.select_related("trigger").order_by(*awaited_replies.READING_ORDER).last()
    if not message:
        raise Declined("That is no message of yours. Only one that came with `yours: true` is.")
    if message.state == Input.State.HANDED_BACK:
        raise Declined(f"You have handed message {message.trigger_id} back, so it is no longer yours.")
    return message


def hand_back(ticket: Ticket, message: Input, reason: str) -> None:
    """Give up a message that the worker will not take. The Ticket is never given that message again."""
    if message.trigger_id == ticket.mandate.trigger_id:
        raise Declined("This request is your Mandate. If there is nothing to do, report `dropped`.")
    row = ticket.inputs.filter(id=message.id)
    row.update(note=redact(reason))
    agent_messages.withdraw_acknowledgements(ticket, of=message.trigger)
    reconsider(let_go(row, Input.State.HANDED_BACK))


def let_go(inputs: QuerySet[Input], state: Input.State) -> QuerySet[Candidate]:
    """End the Ticket's hold on these Inputs. Returns the Candidates of the messages that no Ticket owns any more."""
    triggers = list(inputs.filter(owned=True).values_list("trigger", flat=True))
    awaited_replies.close(inputs)
    inputs.update(state=state)
    still_owned = Input.objects.filter(trigger__in=triggers, owned=True, state__in=HELD).values("trigger")
    return Candidate.objects.filter(trigger__in=triggers, state=Candidate.State.OWNED).exclude(trigger__in=still_owned)


def reconsider(candidates: QuerySet[Candidate]) -> None:
    for candidate in candidates:
        candidate_gate.send_to_eval(candidate)
