"""Telling the Sources' alert chats about each new system problem, once."""

import hashlib
from collections.abc import Mapping
from datetime import datetime, timedelta

from django.conf import settings
from django.db.models import Q
from django.utils import timezone

from superagent.config.text import shorten
from superagent.core.effects import outbox
from superagent.core.effects.actions import Say
from superagent.core.threads.models import Source
from superagent.core.threads.thread_store import store_thread
from superagent.core.tickets.speech import chat_length
from superagent.ops.health import system_problems
from superagent.ops.models import Sighting
from superagent.work.lease import Lease
from superagent.work.pause import is_paused

INTERVAL_SECONDS = 30
# A restart shows problems for a moment, and one that comes and goes is still the same.
TOLD_AFTER = timedelta(seconds=25)
OVER_AFTER = timedelta(minutes=10)
LONGEST_REMEDY = 500


def tell_of_problems(lease: Lease) -> float | None:
    sources = Source.objects.filter(enabled=True).order_by("name")
    chats = [(source, facts) for source in sources if (facts := source.port.alert_thread(source.name))]
    if not chats:
        with lease.atomic():
            Sighting.objects.all().delete()
        return None
    if is_paused():  # someone chose that, and it would hold the alerts until they were old news
        return INTERVAL_SECONDS
    now = timezone.now()
    problems = {hashlib.sha256(each.key.encode()).hexdigest(): each for each in system_problems.problems()}
    with lease.atomic():
        for key in _newly_lasting(problems, now):
            alert, cause = Say(text=_worded(problems[key])), f"alert:{key}:{now.timestamp()}"
            for source, facts in chats:
                outbox.enqueue_notice(alert, thread=store_thread(source, facts), cause=cause)
    return INTERVAL_SECONDS


def _newly_lasting(present: Mapping[str, system_problems.Problem], now: datetime) -> list[str]:
    """Record the problems that are present, and return the keys of those to tell of. Each key is returned only once."""
    Sighting.objects.exclude(key__in=present).filter(Q(told=False) | Q(last_at__lt=now - OVER_AFTER)).delete()
    seen = {"last_at": now}
    for key in present:
        Sighting.objects.update_or_create(key=key, defaults=seen, create_defaults=seen | {"first_at": now})
    lasting = Sighting.objects.filter(told=False, first_at__lte=now - TOLD_AFTER).order_by("first_at", "key")
    keys = [each.key for each in lasting if each.first_at <= now - present[each.key].quiet_for]
    Sighting.objects.filter(key__in=keys).update(told=True)
    return keys


def _worded(problem: system_problems.Problem) -> str:
    text = f"Superagent: {problem.what}\n{shorten(problem.remedy, LONGEST_REMEDY)}"
    return chat_length.joined([text, settings.PUBLIC_URL or ""], brief=True)
