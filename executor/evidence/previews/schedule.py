"""Which previews run: the few that were used last, until they lie idle or their Tickets end."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django.utils import timezone

from executor.models import Preview
from superagent.core.tickets.models import Ticket
from superagent.work.models import Priority, Work
from superagent.work.wake import wake

MOST_RUNNING = 3
IDLE = timedelta(minutes=30)
NOTED_EVERY = timedelta(seconds=10)


def is_possible(ticket: Ticket) -> bool:
    """Whether the Ticket has a serving command, for a head that the host has checked."""
    record = ticket.evidence.record if ticket.evidence else None
    return bool(ticket.is_open and record and record.screens_request and not record.is_pending)


@transaction.atomic
def ask_for(ticket: Ticket) -> None:
    """Start the preview unless it runs, which ends the one that was used longest ago if there are too many."""
    Preview.objects.update_or_create(ticket=ticket, defaults={"used_at": timezone.now(), "failure": "", "output": ""})
    wake("preview", ticket.id, Priority.PERSON)


def wanted() -> list[int]:
    """Returns the ids of the Tickets whose previews should run."""
    in_use = Preview.objects.filter(ticket__outcome="", used_at__gt=timezone.now() - IDLE, failure="")
    return list(in_use.order_by("-used_at").values_list("ticket", flat=True)[:MOST_RUNNING])


def is_serving(ticket_id: int) -> bool:
    """Whether a living process serves the preview."""
    holder = _work(ticket_id).filter(lease_until__gt=Now()).values_list("id", "attempt").first()
    serving = Preview.objects.filter(ticket=ticket_id, ticket__outcome="")
    return holder is not None and serving.filter(holder=holder_name(*holder)).exists()


def is_under_way(ticket_id: int) -> bool:
    return _work(ticket_id).exists()


def note_use(ticket_id: int) -> None:
    now = timezone.now()
    if (row := Preview.objects.filter(ticket=ticket_id, used_at__lt=now - NOTED_EVERY)).exists():
        row.update(used_at=now)


def holder_name(work_id: int, attempt: int) -> str:
    return f"{work_id}/{attempt}"


def _work(ticket_id: int) -> QuerySet[Work]:
    return Work.objects.filter(kind="preview", key=str(ticket_id))
