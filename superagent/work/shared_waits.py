"""Waits that every process shares. Work that meets one is put off until it ends."""

from datetime import datetime, timedelta

from django.utils import timezone

from superagent.work.models import Hold


def hold(name: str, until: datetime, reason: str) -> Hold:
    """Start a wait, or lengthen it."""
    row, _ = Hold.objects.get_or_create(name=name, defaults={"until": until, "reason": reason})
    Hold.objects.filter(name=name, until__lt=until).update(until=until, reason=reason)
    row.refresh_from_db()
    return row


def take_turn(name: str, length: timedelta) -> float:
    """Returns the seconds that are left of the wait. Once it is over, one caller gets 0, and the others wait anew."""
    now = timezone.now()
    row, is_new = Hold.objects.get_or_create(name=name, defaults={"until": now + length})
    if is_new or Hold.objects.filter(name=name, until__lte=now).update(until=now + length):
        return 0
    return (row.until - now if row.until > now else length).total_seconds()


def end(name: str) -> None:
    Hold.objects.filter(name=name).delete()


def longest(*names: str) -> Hold | None:
    return Hold.objects.filter(name__in=names, until__gt=timezone.now()).order_by("until").last()
