"""Getting messages to the Tickets that listen, and back again when a Ticket ends without reading them."""

from policy.gate import Standing
from policy.schema import Policy
from superagent.core.threads import admission
from superagent.core.threads.models import Candidate, Thread
from superagent.core.tickets import state
from superagent.core.tickets.models import Assignment, Input, Subscription, Ticket
from superagent.core.tickets.stage import AssignmentState, Status
from superagent.work.models import Priority
from superagent.work.wake import wake


def listening_to(thread: Thread) -> list[Ticket]:
    """The open Tickets on a locked Thread, locked."""
    return list(state.locked_tickets().filter(subscriptions__thread=thread, outcome=""))


def subscribe(ticket: Ticket, thread: Thread, policy: Policy) -> None:
    """Make a locked Thread the Ticket's own, and deliver what arrived there in the meantime."""
    Subscription.objects.get_or_create(ticket=ticket, thread=thread)
    for candidate in admission.waiting(thread):
        deliver(candidate, thread, [ticket], policy)


def deliver(candidate: Candidate, thread: Thread, tickets: list[Ticket], policy: Policy) -> None:
    """Hand a message to locked Tickets, which then own it if a person wrote it. It carries no new authority."""
    admission.judge(candidate, thread, policy, thread_has_ticket=True)
    standing = Standing(candidate.standing)
    trusted = standing.is_listed or candidate.is_explicit
    withheld = not trusted and policy.of(thread.source_id).withholds(private=thread.private)
    for ticket in tickets:
        fields = {
            "listed": standing.is_listed,
            "explicit": candidate.is_explicit,
            "state": Input.State.WITHHELD if withheld else Input.State.UNREAD,
        }
        Input.objects.get_or_create(ticket=ticket, trigger=candidate.trigger, defaults=fields)
        if not withheld:
            rouse(ticket)
    if not standing.is_bot:
        candidate.state = Candidate.State.OWNED
        candidate.save(update_fields=["state"])


def leave_note(ticket: Ticket, note: str) -> None:
    """For the worker's next step. It wakes nobody."""
    Input.objects.create(ticket=ticket, note=note)


def rouse(ticket: Ticket) -> None:
    """See to it that the worker reads its unread messages. Only an explicit one gets past a block."""
    unread = ticket.inputs.filter(state=Input.State.UNREAD).exclude(trigger=None)
    explicit = unread.filter(explicit=True).select_related("trigger").order_by("id").last()
    stuck = ticket.status in {Status.BLOCKED, Status.FAILED}
    if not explicit and (stuck or not unread.exists()):
        return
    if explicit and explicit.trigger:
        # Someone who answers, or lifts a block, waits for a result as much as someone who asks anew.
        if stuck or ticket.question:
            ticket.request = explicit.trigger
        if stuck:  # they have been told what was kept back
            ticket.unpublished = ""
        if ticket.at_cap:
            ticket.allowances, ticket.at_cap = ticket.allowances + 1, False
        ticket.report, ticket.question, ticket.crashes = None, "", 0
    assign(ticket, Priority.PERSON if explicit else Priority.WAKE)


def assign(ticket: Ticket, priority: Priority) -> None:
    """Have a turn run, unless one is running, which will find what is new at its next step."""
    live = ticket.live_assignments.first() or Assignment.objects.create(ticket=ticket)
    if live.state == AssignmentState.PENDING:
        # A Ticket that never ran is a launch, however much people write to it.
        wake("turn", ticket.id, priority if ticket.base_sha else Priority.LAUNCH)


def take_unread(ticket: Ticket) -> list[Input]:
    """Mark the unread Inputs read, in the transaction that adds them to the worker's history."""
    unread = list(ticket.inputs.filter(state=Input.State.UNREAD).select_related("trigger__thread").order_by("id"))
    Input.objects.filter(id__in=[each.id for each in unread]).update(state=Input.State.READ)
    for each in unread:
        if each.explicit and each.trigger and each.trigger.is_addressed:
            ticket.request = each.trigger
    return unread


def release_unread(ticket: Ticket) -> None:
    """Messages that an ending Ticket never read go back to the gate, unless another Ticket has them."""
    unread = ticket.inputs.filter(state=Input.State.UNREAD)
    triggers = list(unread.values_list("trigger_id", flat=True))
    unread.update(state=Input.State.RELEASED)
    unowned = Candidate.objects.filter(trigger__in=triggers, state=Candidate.State.OWNED).exclude(
        trigger__inputs__state__in=[Input.State.UNREAD, Input.State.READ]
    )
    for candidate in unowned.order_by("thread_id"):
        candidate.state = Candidate.State.WAITING
        candidate.save(update_fields=["state"])
        wake("eval", candidate.thread_id)
