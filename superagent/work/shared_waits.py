"""Waits that every process shares. Work that meets one is put off until it ends."""

from datetime import datetime

from django.utils import timezone

from superagent.work.models import Hold


def hold(name: str, until: datetime, reason: str) -> Hold:
    """Start a wait, or lengthen it."""
    row, _ = Hold.objects.get_or_create(name=name, defaults={"until": until, "reason": reason})
    Hold.objects.filter(name=name, until__lt=until).update(until=until, reason=reason)
    row.refresh_from_db()
    return row


def longest(*names: str) -> Hold | None:
    return Hold.objects.filter(name__in=names, until__gt=timezone.now()).order_by("until").last()
