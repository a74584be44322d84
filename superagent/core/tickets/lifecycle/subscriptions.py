"""Which Tickets hear a Thread, and getting a message to all of them."""

from collections.abc import Collection, Mapping

from policy.schema import Policy
from superagent.core.declined import Declined
from superagent.core.threads.models import Candidate, Thread, Trigger
from superagent.core.threads.thread_store import mark_taken
from superagent.core.tickets import state
from superagent.core.tickets.inbox import advice, asides, candidate_gate, inputs, ownership
from superagent.core.tickets.inbox.asides import Aside
from superagent.core.tickets.inbox.inputs import Role
from superagent.core.tickets.lifecycle import resume, wake_worker
from superagent.core.tickets.locking import locked_tickets
from superagent.core.tickets.models import Input, Subscription, Ticket

MOST_FOLLOWED = 20

Roles = Mapping[Subscription, Role]


def lock_listeners(thread: Thread) -> list[Subscription]:
    """Lock the Tickets that listen to a locked Thread. Returns their Subscriptions, oldest first."""
    subscriptions = list(thread.subscriptions.select_related("request").order_by("id"))
    tickets = locked_tickets().in_bulk([each.ticket_id for each in subscriptions])
    for each in subscriptions:
        each.ticket = tickets[each.ticket_id]
    return subscriptions


def fan_out(
    candidate: Candidate, thread: Thread, subscriptions: list[Subscription], policy: Policy, aside: Aside | None = None
) -> bool:
    """Make a rated message an Input of each live Ticket, with one owner. Returns whether it was passed over instead.

    If the Thread's Tickets have all ended, an explicit message resumes the latest. An aside is passed over if the
    Ticket that would get it is at rest: it then has no owner, and that Ticket reads it whenever it next runs.
    """
    own = [each for each in subscriptions if each.own]
    all_ended = own and not any(each.ticket.is_open for each in own)
    ended = own[-1] if all_ended and not own[-1].unfollowed else None
    resting = [each for each in subscriptions if aside and asides.may_pass_over(aside, each.ticket, candidate.trigger)]
    if ended and ended not in resting and candidate.is_explicit and not candidate.is_stale:
        resume.resume(ended.ticket, policy)
    live = [each for each in subscriptions if each.ticket.is_open and not each.unfollowed]
    roles = {each: Role.BYSTANDER if each.own or each in resting else Role.FOLLOWER for each in live}
    owner = ownership.choose_owner(candidate, live)
    passed_over = (owner or ended) in resting and not inputs.is_withheld(candidate, thread, policy)
    if owner and not passed_over:
        roles[owner] = Role.OWNER
    elif ended and passed_over:
        roles[ended] = Role.BYSTANDER
    for each, role in _deliver(candidate, thread, roles, policy).items():
        if role is Role.OWNER and candidate.is_explicit:
            wake_worker.wake_for_inputs(each.ticket)
        elif role is not Role.BYSTANDER:
            wake_worker.wake_unless_blocked(each.ticket)
        state.save(each.ticket)
    return passed_over


def make_own(
    ticket: Ticket, thread: Thread, policy: Policy, *, request: Trigger | None = None, leave: Collection[int] = ()
) -> None:
    """Make a locked Thread the Ticket's own, and deliver what waits there, but for the Triggers to `leave`."""
    subscription, _ = Subscription.objects.get_or_create(ticket=ticket, thread=thread, defaults={"own": False})
    if not subscription.own:
        subscription.request = request
    subscription.ticket, subscription.own, subscription.unfollowed = ticket, True, ""
    subscription.save()
    mark_taken(thread)
    if not ticket.is_open:
        return
    for candidate in candidate_gate.undecided(thread):
        if not (candidate.pk in leave or candidate.is_in_doubt or thread.has_stopped(candidate.trigger)):
            candidate.follow_up |= subscription.was_own_at(candidate.trigger)
            candidate_gate.rate(candidate, thread, policy)
            _deliver(candidate, thread, {subscription: Role.OWNER}, policy)


def release(candidate: Candidate, thread: Thread, subscriptions: list[Subscription], policy: Policy) -> None:
    """Let a withheld message through for an operator, with the strength that the gate gives it and no more."""
    candidate.cleared = True
    candidate.save(update_fields=["cleared"])
    if candidate.state == Candidate.State.WITHHELD:
        candidate.move_to(Candidate.State.WAITING)
        candidate_gate.rate(candidate, thread, policy)
        fan_out(candidate, thread, subscriptions, policy)
        return
    for each in subscriptions:  # it was withheld only from Tickets that follow its Thread, or have had enough advice
        withheld = each.ticket.inputs.filter(trigger=candidate.trigger, state=Input.State.WITHHELD)
        if withheld.update(state=Input.State.UNREAD):
            wake_worker.wake_unless_blocked(each.ticket)
            state.save(each.ticket)


def follow(ticket: Ticket, thread: Thread) -> None:
    """Subscribe the Ticket to the Thread for context. A Thread that is the Ticket's own stays its own."""
    Subscription.objects.update_or_create(
        ticket=ticket, thread=thread, defaults={"unfollowed": ""}, create_defaults={"own": False}
    )
    if ticket.subscriptions.filter(own=False, unfollowed="").count() > MOST_FOLLOWED:
        raise Declined(f"You follow {MOST_FOLLOWED} threads already. Unfollow one first.")


def _deliver(candidate: Candidate, thread: Thread, roles: Roles, policy: Policy) -> Roles:
    """Returns the roles of the Tickets whose workers can read the message. From the others it is withheld."""
    withheld = inputs.is_withheld(candidate, thread, policy)
    given = {} if withheld else {each: roles[each] for each in roles if advice.take_room_for(each.ticket, candidate)}
    for each, role in roles.items():
        inputs.add_message(each.ticket, candidate, thread, role, withheld=each not in given)
    if withheld and thread.taken_at:
        candidate.move_to(Candidate.State.WITHHELD)
    elif any(role is Role.OWNER and each not in given for each, role in roles.items()):
        candidate.move_to(Candidate.State.DECIDED)  # it is not for an Eval, and `read_thread` still shows it
    elif candidate.state == Candidate.State.OWNED and candidate.is_explicit and candidate.trigger.is_addressed:
        # The worker is not the judge of whether it was told to stop.
        candidate.may_stop = True
        candidate.save(update_fields=["may_stop"])
        candidate_gate.queue_eval(thread.id, explicit=True)
    return given
