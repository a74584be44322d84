"""Letting go of messages. A message that no Ticket owns any more goes through the gate and an Eval again."""

from django.db.models import QuerySet

from superagent.config.redaction import redact
from superagent.core.declined import Declined
from superagent.core.threads.models import Candidate
from superagent.core.tickets.inbox import candidate_gate
from superagent.core.tickets.models import HELD, Input, Ticket
from superagent.core.tickets.speech import agent_messages, awaited_replies


def owned_message(ticket: Ticket, trigger_id: int | None) -> Input:
    """Returns an owned message that the worker has read, by default the latest. Raises Declined if there is none."""
    owned = ticket.inputs.filter(owned=True, state__in=[Input.State.READ, Input.State.HANDED_BACK])
    if trigger_id is not None:
        owned = owned.filter(trigger__pk=trigger_id)
    message = owned.select_related("trigger").order_by(*awaited_replies.READING_ORDER).last()
    if not message:
        raise Declined("That is no message of yours. Only what a person wrote in one of your own threads is.")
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
