"""Removing bulky records after their time is up. Whatever a model saw, or a Ticket has, stays."""

from datetime import datetime, timedelta
from typing import Any

from django.contrib.sessions.models import Session
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from executor.models import CaseStep, Diff, Step
from superagent.config import store
from superagent.core.evals.models import Evidence
from superagent.core.lessons.models import Insertion
from superagent.core.quality import reviews
from superagent.core.quality.models import Trial
from superagent.core.rehearsals.models import Case
from superagent.core.threads.models import Delivery
from superagent.core.tickets.locking import locked_tickets
from superagent.core.tickets.models import Screenshot, Ticket
from superagent.ops import unheard_messages
from superagent.ops.models import Submission, UnsentForm
from superagent.work.lease import Lease

EVERY_SECONDS = 3600
ROWS_AT_ONCE = 500


def prune(lease: Lease) -> float:
    """Delete what is past its retention time, in short transactions so that no webhook has to wait."""
    kept, now = store.current().execution, timezone.now()
    long_ago = now - timedelta(days=kept.keep_deliveries_days)
    _remove(Delivery.objects.filter(received_at__lt=long_ago, payload=None), lease)
    unheard_messages.remove_before(long_ago, lease)
    _remove(Evidence.objects.filter(created_at__lt=now - reviews.WINDOW, decision__review=None), lease)
    _remove(Session.objects.filter(expire_date__lt=now), lease)
    for form in (Submission, UnsentForm):
        _remove(form.objects.filter(at__lt=now - form.KEPT), lease)
    ended = Ticket.objects.filter(stage="", since__lt=now - timedelta(days=kept.keep_transcripts_days))
    for ticket in list(ended.filter(Exists(Step.objects.filter(ticket=OuterRef("pk")))).values_list("id", flat=True)):
        with lease.atomic():
            # A history goes whole or not at all: a Ticket that resumes later starts anew from its Mandate.
            if locked_tickets().get(id=ticket) and ended.filter(id=ticket).exists():
                Step.objects.filter(ticket=ticket).delete()
                for bulky in (Diff, Screenshot, Insertion):
                    bulky.objects.filter(ticket=ticket).delete()
    _remove_rehearsed_work(now - timedelta(days=kept.keep_transcripts_days), lease)
    return EVERY_SECONDS


def _remove_rehearsed_work(long_ago: datetime, lease: Lease) -> None:
    """A case keeps its verdict and its figures. An unfinished one goes whole, and is proven again if it is needed."""
    old = Case.objects.filter(rehearsal__changed_at__lt=long_ago).exclude(rehearsal__trial__state=Trial.State.RUNNING)
    for case in list(old.exclude(real_patch="").values_list("id", flat=True)):
        with lease.atomic():
            store.lock()  # as a start does, which may make the rehearsal go on
            old.filter(id=case, state=Case.State.WORKING).delete()
            if old.filter(id=case).update(request=[], output="", real_patch="", patch=""):
                CaseStep.objects.filter(case=case).delete()


def _remove(rows: QuerySet[Any], lease: Lease) -> None:
    while some := list(rows.order_by("pk").values_list("pk", flat=True)[:ROWS_AT_ONCE]):
        with lease.atomic():
            rows.filter(pk__in=some).delete()
