"""One wait for each app whose tenant has spent the month's API calls, shared by every process."""

import hashlib
from collections.abc import Iterator
from datetime import timedelta

from django.utils import timezone

from sources.feishu.causes import FeishuCause
from sources.feishu.settings import FeishuSettings
from superagent.core.ports.failures import RetryLater
from superagent.core.ports.source_kind import Trouble
from superagent.work import shared_waits
from superagent.work.models import Hold

SPENT = 99991403
WAIT = timedelta(minutes=15)  # not until the month ends, as a better plan brings calls back at once


class QuotaSpent(RetryLater):
    def __init__(self, settings: FeishuSettings, hold: Hold) -> None:
        seconds = max((hold.until - timezone.now()).total_seconds(), 1)
        super().__init__(FeishuCause.QUOTA_SPENT(app=settings.app_id), seconds)


def require_calls_left(settings: FeishuSettings) -> None:
    if hold := shared_waits.longest(_name(settings)):
        raise QuotaSpent(settings, hold)


def start_wait(settings: FeishuSettings) -> QuotaSpent:
    return QuotaSpent(settings, shared_waits.hold(_name(settings), timezone.now() + WAIT, str(SPENT)))


def end_wait(settings: FeishuSettings) -> None:
    shared_waits.end(_name(settings))


def troubles(settings: FeishuSettings) -> Iterator[Trouble]:
    if shared_waits.longest(_name(settings)):
        yield Trouble(FeishuCause.QUOTA_SPENT(app=settings.app_id), FeishuCause.RAISE_THE_QUOTA())


def _name(settings: FeishuSettings) -> str:
    return f"feishu:quota:{hashlib.sha256(f'{settings.domain} {settings.app_id}'.encode()).hexdigest()[:16]}"
