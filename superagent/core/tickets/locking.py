"""Taking locks in the one order: Threads, then Tickets.

A Ticket settles and gives back messages in any of its Threads, so whoever changes it holds all of those first.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Q, QuerySet

from superagent.core.ports.events import ThreadFacts
from superagent.core.threads.models import Source, Thread
from superagent.core.threads.thread_store import find_or_start_thread, lock_threads
from superagent.core.tickets import state
from superagent.core.tickets.models import Subscription, Ticket


def locked_tickets() -> QuerySet[Ticket]:
    return Ticket.objects.select_for_update(no_key=True, of=["self"]).order_by("id")


def lock_around(*, threads: Collection[int] = (), tickets: Collection[int] = ()) -> dict[int, Thread]:
    """Lock these Threads, all Threads of these Tickets, and all Threads of the Tickets that listen to `threads`."""

    def wanted() -> set[int]:
        listening = Subscription.objects.filter(thread__in=threads).values("ticket")
        subscriptions = Subscription.objects.filter(Q(ticket__in=listening) | Q(ticket__in=tickets))
        return {*threads, *subscriptions.values_list("thread", flat=True)}

    while True:
        with transaction.atomic():
            locked = lock_threads(wanted())
            if wanted() <= {*locked, *threads}:  # one of `threads` may have been removed for its age
                return locked
            # Someone subscribed while this waited. Going back to the savepoint frees the locks, to be taken in order.
            transaction.set_rollback(True)


def lock_thread(thread_id: int, *, tickets: Collection[int] = ()) -> Thread:
    return lock_around(threads=[thread_id], tickets=tickets)[thread_id]


def lock_or_start_thread(source: Source, facts: ThreadFacts, *, tickets: Collection[int] = ()) -> tuple[Thread, bool]:
    """Returns the locked Thread, and whether it is new. A new one is as good as locked: nobody sees it yet."""
    while True:
        thread, new = find_or_start_thread(source, facts)
        if new:
            return thread, True
        if locked := lock_around(threads=[thread.id], tickets=tickets).get(thread.id):
            return locked, False


@contextmanager
def changing(ticket_id: int) -> Iterator[Ticket]:
    """Yield the Ticket locked, and save it afterwards. The caller must have opened a transaction."""
    lock_around(tickets=[ticket_id])
    ticket = locked_tickets().get(id=ticket_id)
    yield ticket
    state.save(ticket)
