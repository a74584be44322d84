"""Taking the next row of a queue. A conditional update decides between rivals, the same on SQLite and PostgreSQL.

A row whose holder died with its witness is excused. If the holder died alone, any of its rows may have killed it. Rows
that were there twice are suspects, and run one at a time, so that the third death is one row's alone.
"""

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Case, F, Value, When
from django.db.models.functions import LPad, Now

from superagent.config import store
from superagent.work import witnesses
from superagent.work.lease import LEASE, Lease
from superagent.work.models import Priority, Work
from superagent.work.queues import Queue

MOST_CRASHES = 3
MOST_EXCUSED = 10  # in a row; the next counts, as the work may be what brings everything down

# Turns that have been held before, as after a crash or a shutdown, go before other wakes, and by their Ticket's number.
RESUMED_FIRST = Case(When(priority=Priority.WAKE, attempt__gt=0, then=LPad("key", 20, Value("0")))).asc(nulls_last=True)


def claim_next(queue: Queue) -> Lease | None:
    """Claim the most urgent row that is due and can run, and return its lease. Returns None if there is no such row."""
    if queue is Queue.TURNS:
        _free_expired_slots()
    resumed = [RESUMED_FIRST] if queue is Queue.TURNS else []
    due, witness = Work.objects.claimable().filter(queue=queue), witnesses.for_claim(queue)
    while work := due.order_by("priority", *resumed, "due_at", "id").first():
        if work.priority == Priority.UNASKED and queue is not Queue.TURNS and _has_enough_unasked(queue):
            return None
        _count_death(work)
        if work.is_suspect and _has_another_suspect(work):
            due = due.exclude(id=work.id)
            continue
        needs_slot = queue is Queue.TURNS and work.kind not in settings.SLOTLESS_KINDS
        slot = _free_slot(work) if needs_slot else None
        if needs_slot and slot is None:
            due = due.filter(kind__in=settings.SLOTLESS_KINDS)
        elif _take(work, slot, witness):
            return Lease(work)
    return None


def claim_row(kind: str, key: object) -> Lease | None:
    """Claim one given row if it can run, and return its lease. It takes no slot, so it must not be used for a turn."""
    work = Work.objects.claimable().filter(kind=kind, key=str(key)).first()
    if work:
        work.is_suspect = False
    return Lease(work) if work and _take(work, None, witness="") else None


def is_excused(work: Work) -> bool:
    """Whether the row's last holder died in an outage that was not the work's doing."""
    return work.excused_deaths > 0


def _take(work: Work, slot: int | None, witness: str) -> bool:
    unchanged = Work.objects.claimable().filter(id=work.id, attempt=work.attempt, wakes=work.wakes)
    # The priority is spent: only another explicit message earns the extra slot again.
    priority = work.priority if work.priority == Priority.UNASKED else Priority.WAKE
    hold = {"attempt": work.attempt + 1, "lease_until": Now() + LEASE, "slot": slot, "priority": priority}
    record = {"excused_deaths": work.excused_deaths, "lone_deaths": work.lone_deaths, "is_suspect": work.is_suspect}
    try:
        with transaction.atomic():
            taken = unchanged.update(**hold, **record, witness=witness)
    except IntegrityError:  # a rival took the slot, or another suspect
        return False
    work.attempt, work.slot = work.attempt + 1, slot
    return bool(taken)


def _has_enough_unasked(queue: Queue) -> bool:
    """In all, work that nobody asked for gets half as many threads as one process has, so a request finds one free."""
    running = Work.objects.filter(queue=queue, priority=Priority.UNASKED, lease_until__gte=Now())
    return running.count() >= queue.width // 2


def _has_another_suspect(work: Work) -> bool:
    """Whether another suspect has its turn. One whose holder died keeps it, so that it is judged without delay."""
    suspects = Work.objects.filter(queue=work.queue, is_suspect=True).exclude(id=work.id)
    suspects.filter(lease_until=None).update(is_suspect=False)
    return suspects.exists()


def _free_slot(work: Work) -> int | None:
    """Returns a free slot, if any. Slots are unique numbers on rows, so the limit spans machines and needs no Redis."""
    taken = dict(Work.objects.exclude(slot=None).values_list("slot", "priority"))
    is_kept_out = work.priority != Priority.UNASKED and Priority.UNASKED in taken.values()
    limit = store.current().execution.max_workers + (work.priority == Priority.PERSON or is_kept_out)
    # Holders above a limit that was just lowered still count against it.
    return min(set(range(limit)) - taken.keys()) if len(taken) < limit else None


def _free_expired_slots() -> None:
    """Free the slots of expired leases. Their holders lose the attempt too, so none can return and pass the limit."""
    expired = Work.objects.exclude(slot=None).filter(lease_until__lt=Now())
    if expired.exists():
        expired.update(slot=None, attempt=F("attempt") + 1)


def _count_death(work: Work) -> None:
    """Add the end of the last hold to the record of a row that is about to be claimed. The claim stores it."""
    if work.lease_until is None:
        work.excused_deaths = work.lone_deaths = 0
    elif witnesses.is_alive(work.witness) or work.excused_deaths >= MOST_EXCUSED:
        work.excused_deaths, work.lone_deaths = 0, work.lone_deaths + 1
    else:
        work.excused_deaths += 1
    work.is_suspect = work.lone_deaths >= MOST_CRASHES - 1
