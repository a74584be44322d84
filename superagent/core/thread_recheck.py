"""Reading a Thread afresh to see whether it was closed while Tickets work on it."""

from superagent.core.ports.failures import Gone, Refused, RetryLater
from superagent.core.ports.forge import PullState
from superagent.core.threads.models import Candidate, Thread
from superagent.core.tickets import locking
from superagent.core.tickets.lifecycle import thread_closed
from superagent.core.tickets.models import Subscription, Ticket
from superagent.work.lease import Lease
from superagent.work.run import Postponed

EVAL_SECONDS = 2


def recheck_thread(lease: Lease) -> float | None:
    """Tell the Thread's Tickets if it is closed. The event that said so may be late, so only a fresh read counts."""
    thread = Thread.objects.get(id=int(lease.key))
    # Waiting messages are looked for first, because an Eval that is under way may yet make a Ticket.
    again = EVAL_SECONDS if thread.candidates.filter(state=Candidate.State.WAITING).exists() else None
    working = list(thread.subscriptions.filter(own=True, ticket__outcome="").select_related("ticket", "request"))
    if again or not working:
        return again
    try:
        if not (closed_at := thread.channel().describe().closed_at):
            return None
        concerned: list[Subscription] = [each for each in working if not _has_merged(each.ticket)]
    except RetryLater as outage:
        raise Postponed(outage, outage.seconds) from outage
    except (Gone, Refused):
        return None  # whatever is wrong will show when the agent answers
    for each in concerned:
        with lease.atomic(), locking.changing(each.ticket_id) as ticket:
            thread_closed.record_closed(ticket, thread, closed_at, request=each.request)
    return None


def _has_merged(ticket: Ticket) -> bool:
    """Returns whether the Ticket's work is merged. A merge closes the issue, and news of the close may come first."""
    if pull := ticket.open_pull_request:
        return ticket.mandate.forge().pull_request(pull.thread.key).state is PullState.MERGED
    return ticket.is_merged
