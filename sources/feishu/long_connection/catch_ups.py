"""Polling after each reconnection, but so seldom when the connection flaps that the month's API calls last."""

import logging
import threading
import time
from datetime import timedelta

from django.db import Error as DatabaseError
from django.db import close_old_connections
from django.utils import timezone

from sources.feishu.settings import settings_of
from superagent.core import polling
from superagent.work import shared_waits

log = logging.getLogger(__name__)

IN_A_ROW = 5  # catch-ups that need not wait after a quiet time
SPACING_PER_CHAT = timedelta(minutes=20)  # between those that follow, which makes 2,160 calls a month
LOOK_SECONDS = 5


def follow(source: str, connected: threading.Event) -> None:
    """Catch up whenever `connected` is set. One that must wait, for its turn or for the database, is never dropped."""
    while connected.wait():
        connected.clear()
        close_old_connections()
        try:
            if catch_up_if_allowed(source):
                continue
        except DatabaseError as error:
            log.warning("The catch-up of %s waits for the database: %s", source, error)
        connected.set()
        time.sleep(LOOK_SECONDS)


def catch_up_if_allowed(source: str) -> bool:
    """Each catch-up lengthens a shared wait, which outlasts this process, and none starts while that is too long."""
    name, now = f"feishu:catch-ups:{source}", timezone.now()
    spacing = SPACING_PER_CHAT * max(len(settings_of(source).chats), 1)
    paid_off_at = hold.until if (hold := shared_waits.longest(name)) else now
    if paid_off_at - now > (IN_A_ROW - 1) * spacing:
        return False
    polling.catch_up(source)
    shared_waits.hold(name, paid_off_at + spacing, "catch-ups after reconnecting")
    return True
