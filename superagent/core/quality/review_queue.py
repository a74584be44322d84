"""The assessments that wait for a verdict, and which of them each reviewer gets."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Case, Exists, F, OuterRef, Q, QuerySet, When
from django.utils import timezone

from superagent.core.evals.models import Evidence
from superagent.core.quality.models import Reservation
from superagent.core.quality.reviews import WINDOW

RESERVED_FOR = timedelta(minutes=10)


def waiting(source: str = "") -> QuerySet[Evidence]:
    """Returns one case for each message without a verdict: recent accepts, would-accepts and drawn ignores."""
    recent = Evidence.objects.filter(created_at__gt=timezone.now() - WINDOW, weight__gt=0)
    unreviewed = recent.filter(counts=Evidence.Counts.EVERYWHERE, worth_taking=None)
    latest = unreviewed.exclude(Exists(unreviewed.filter(message=OuterRef("message"), pk__gt=OuterRef("pk"))))
    return latest.filter(decision__thread__source=source) if source else latest


def next_case(*, after: int, source: str, by: str) -> Evidence | None:
    """Returns the next case that nobody else has before them. The order wraps round, so what was skipped comes again.

    A person who has not moved on keeps the case that they have.
    """
    reserved, place = _reservations().filter(message=OuterRef("message")), _shuffled(after)
    free = waiting(source).exclude(Exists(reserved.exclude(by=by))).alias(place=_shuffled(F("decision_id")))
    is_kept, is_later = Exists(reserved) & ~Q(pk=after), Q(place__gt=place) | Q(place=place, pk__gt=after)
    turn = Case(When(is_kept, then=0), When(is_later, then=1), default=2)
    return free.defer("case").order_by(turn, F("place"), "pk").first()


@transaction.atomic
def reserve(evidence: Evidence, *, by: str) -> bool:
    """Keep the case for this person, in place of their last. Returns False if someone else has it."""
    Reservation.objects.filter(Q(by=by) | Q(at__lte=timezone.now() - RESERVED_FOR)).delete()
    Reservation.objects.bulk_create([Reservation(by=by, message=evidence.message)], ignore_conflicts=True)
    return not _reservations().filter(message=evidence.message).exclude(by=by).exists()


def _reservations() -> QuerySet[Reservation]:
    return Reservation.objects.filter(at__gt=timezone.now() - RESERVED_FOR)


def _shuffled(decision_id: Any) -> Any:
    """Returns a sort key that parts consecutive ids, so a reviewer who stops halfway has seen many Sources and days."""
    return decision_id % 65_521 * 40_503 % 65_521
