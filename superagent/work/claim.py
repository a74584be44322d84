"""Taking the next row of a queue. A conditional update decides between rivals, the same on SQLite and PostgreSQL."""

from django.db import IntegrityError, transaction
from django.db.models import F
from django.db.models.functions import Now

from superagent.config import store
from superagent.work.lease import LEASE, Lease
from superagent.work.models import Priority, Work
from superagent.work.queues import Queue


def claim_next(queue: Queue) -> Lease | None:
    """The most urgent row that is due and can run now, or None."""
    if queue is Queue.TURNS:
        _free_expired_slots()
    while work := Work.objects.claimable().filter(queue=queue).order_by("priority", "due_at", "id").first():
        slot = _free_slot(work) if queue is Queue.TURNS else None
        if queue is Queue.TURNS and slot is None:
            return None
        if _take(work, slot):
            work.attempt += 1
            work.slot = slot
            return Lease(work)
    return None


def _take(work: Work, slot: int | None) -> bool:
    unchanged = Work.objects.claimable().filter(id=work.id, attempt=work.attempt, wakes=work.wakes)
    try:
        with transaction.atomic():
            # The priority is spent: only another explicit message earns the extra slot again.
            return bool(
                unchanged.update(attempt=work.attempt + 1, lease_until=Now() + LEASE, slot=slot, priority=Priority.WAKE)
            )
    except IntegrityError:  # a rival took the slot
        return False


def _free_slot(work: Work) -> int | None:
    """Slots are unique numbers on the claimed rows, so the limit holds across machines and without Redis."""
    limit = store.current().execution.max_workers + (work.priority == Priority.PERSON)
    taken = set(Work.objects.exclude(slot=None).values_list("slot", flat=True))
    # Holders above a limit that was just lowered still count against it.
    return min(set(range(limit)) - taken) if len(taken) < limit else None


def _free_expired_slots() -> None:
    """A holder that loses its slot loses its attempt with it, so it cannot come back and pass the limit."""
    expired = Work.objects.exclude(slot=None).filter(lease_until__lt=Now())
    if expired.exists():
        expired.update(slot=None, lease_until=None, attempt=F("attempt") + 1)
