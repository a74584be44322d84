"""These functions turn on the polling of GitHub and run a poll."""

from datetime import timedelta

from django.utils import timezone

from superagent.core.threads.models import Position
from superagent.work.wake import wake
from tests.support.world import configure


def ago(**span):
    return timezone.now() - timedelta(**span)


def start_polling(world, *, since=None, webhooks=False):
    """`since` is when the Source was made."""
    configure("github.main.poll_seconds = 3600")
    if since:
        Position.objects.update(started_at=since)
    if not webhooks:
        world.github.webhook_url = None


def poll(world, *queues):
    wake("poll", "widgets")
    world.work(*queues)
