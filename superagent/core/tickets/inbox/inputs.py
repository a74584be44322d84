"""Getting messages to a Ticket's worker. No message carries new authority."""

from enum import Enum, auto

from django.db.models import QuerySet

from policy.gate import Standing
from policy.schema import Policy
from superagent.core.threads import correlations
from superagent.core.threads.models import Candidate, Thread
from superagent.core.tickets.inbox import advice, rounds
from superagent.core.tickets.models import Input, Ticket
from superagent.core.tickets.speech import awaited_replies


def is_withheld(candidate: Candidate, thread: Thread, policy: Policy) -> bool:
    return not candidate.has_authority and policy.of(thread.source_id).withholds(private=thread.private)


class Role(Enum):
    """What a Ticket is to do with a message."""

    OWNER = auto()  # deal with it; only one Ticket has this role
    FOLLOWER = auto()  # wake, and read it as context
    BYSTANDER = auto()  # read it as context, whenever the worker next runs


def add_message(ticket: Ticket, candidate: Candidate, thread: Thread, role: Role, *, withheld: bool = False) -> None:
    """Hand a rated message to a locked Ticket. A bot's message is dealt with but never owned, as it awaits no reply."""
    standing, trigger, own = Standing(candidate.standing), candidate.trigger, role is Role.OWNER
    explicit, owned, wakes = own and candidate.is_explicit, own and not standing.is_bot, role is not Role.BYSTANDER
    fields = {
        "kind": Input.Kind.MESSAGE if wakes else Input.Kind.NOTE,
        "listed": standing.is_listed,
        "explicit": explicit,
        "owned": owned,
        "party": trigger.actor_name if standing.is_bot and wakes else "",
        "state": Input.State.WITHHELD if withheld else Input.State.UNREAD,
        **awaited_replies.initial_fields(ticket, trigger, explicit=explicit),
    }
    known, new = Input.objects.get_or_create(ticket=ticket, trigger=trigger, defaults=fields)
    if known.state == Input.State.HANDED_BACK:
        return
    if not new and (owned or known.state == Input.State.WITHHELD):
        Input.objects.filter(id=known.id).update(**fields)
    if withheld:
        return
    if explicit:
        advice.renew(ticket)
    if owned:
        candidate.state, candidate.tries = Candidate.State.OWNED, 0
        candidate.save(update_fields=["state", "tries"])
    if own:
        correlations.link_after_commit(thread, trigger.text)


def leave_note(ticket: Ticket, note: str) -> None:
    """Leave a note that the worker reads at its next step. A note wakes nobody."""
    Input.objects.create(ticket=ticket, kind=Input.Kind.NOTE, note=note)


def readable(ticket: Ticket) -> QuerySet[Input]:
    """Returns the unread Inputs, without those from CI or a bot that has used up its rounds."""
    return ticket.inputs.filter(state=Input.State.UNREAD).exclude(id__in=[each.id for each in rounds.unheard(ticket)])


def has_news(ticket: Ticket) -> bool:
    """Returns whether an unread Input is worth ending a wait for. A note is not, nor an unlisted sender's message."""
    return any(each.has_authority for each in readable(ticket).exclude(kind=Input.Kind.NOTE))


def take_unread(ticket: Ticket) -> list[Input]:
    """Mark the unread Inputs read, in the transaction that adds them to the worker's history."""
    unread = list(readable(ticket).select_related("trigger__thread").order_by("id"))
    rounds.spend(ticket, unread)
    awaited_replies.mark_read(ticket, unread)
    return unread
