"""Taking the next row of a queue. A conditional update decides between rivals, the same on SQLite and PostgreSQL."""

from django.db import IntegrityError, transaction
from django.db.models import Case, F, Value, When
from django.db.models.functions import LPad, Now

from superagent.config import store
from superagent.work.lease import LEASE, Lease
from superagent.work.models import Priority, Work
from superagent.work.queues import Queue

# Turns that have been held before, as after a crash or a shutdown, go before other wakes, and by their Ticket's number.
RESUMED_FIRST = Case(When(priority=Priority.WAKE, attempt__gt=0, then=LPad("key", 20, Value("0")))).asc(nulls_last=True)


def claim_next(queue: Queue) -> Lease | None:
    """Claim the most urgent row that is due and can run, and return its lease. Returns None if there is no such row."""
    if queue is Queue.TURNS:
        _free_expired_slots()
    resumed = [RESUMED_FIRST] if queue is Queue.TURNS else []
    while work := Work.objects.claimable().filter(queue=queue).order_by("priority", *resumed, "due_at", "id").first():
        slot = _free_slot(work) if queue is Queue.TURNS else None
        if queue is Queue.TURNS and slot is None:
            return None
        if _take(work, slot):
            return Lease(work)
    return None


def claim_row(kind: str, key: object) -> Lease | None:
    """Claim one given row if it can run, and return its lease. It takes no slot, so it must not be used for a turn."""
    work = Work.objects.claimable().filter(kind=kind, key=str(key)).first()
    return Lease(work) if work and _take(work, None) else None


def _take(work: Work, slot: int | None) -> bool:
    unchanged = Work.objects.claimable().filter(id=work.id, attempt=work.attempt, wakes=work.wakes)
    until = Now() + LEASE
    try:
        with transaction.atomic():
            # The priority is spent: only another explicit message earns the extra slot again.
            taken = unchanged.update(attempt=work.attempt + 1, lease_until=until, slot=slot, priority=Priority.WAKE)
    except IntegrityError:  # a rival took the slot
        return False
    work.attempt, work.slot = work.attempt + 1, slot
    return bool(taken)


def _free_slot(work: Work) -> int | None:
    """Returns a free slot, if any. Slots are unique numbers on rows, so the limit spans machines and needs no Redis."""
    limit = store.current().execution.max_workers + (work.priority == Priority.PERSON)
    taken = set(Work.objects.exclude(slot=None).values_list("slot", flat=True))
    # Holders above a limit that was just lowered still count against it.
    return min(set(range(limit)) - taken) if len(taken) < limit else None


def _free_expired_slots() -> None:
    """Free the slots of expired leases. Their holders lose the attempt too, so none can return and pass the limit."""
    expired = Work.objects.exclude(slot=None).filter(lease_until__lt=Now())
    if expired.exists():
        expired.update(slot=None, lease_until=None, attempt=F("attempt") + 1)
