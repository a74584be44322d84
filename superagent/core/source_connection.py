"""Keeping the Sources in step with their settings."""

from django.db import transaction

from superagent.config.schema import SourceSettings
from superagent.core import polling
from superagent.core.ports.failures import OutsideError
from superagent.core.threads.models import Source
from superagent.work.lease import Lease
from superagent.work.run import Postponed, seconds_until_retry
from superagent.work.wake import wake

LONGEST_CHAT_RETRY_SECONDS = 3600  # a chat's service counts calls by the month


def register_source(name: str, settings: SourceSettings) -> None:
    # Not update_or_create: its FOR UPDATE would deadlock with a Delivery that refers to this Source.
    fields = {"kind": settings.kind, "enabled": settings.enabled}
    if not Source.objects.filter(name=name).update(**fields):
        Source.objects.create(name=name, **fields)
    wake("connect", name)
    source = Source.objects.get(name=name)
    polling.schedule(source)
    if source.port.alert_thread(name):
        wake("alert", "problems")  # once woken, this work schedules itself


@transaction.atomic
def store_state(source: str, **facts: object) -> None:
    row = Source.objects.select_for_update(no_key=True).get(name=source)
    row.state |= facts
    row.save(update_fields=["state"])


def connect_source(lease: Lease) -> None:
    source = Source.objects.get(name=lease.key)
    if not source.enabled:
        return
    try:
        source.port.connect(source.name)
    except OutsideError as error:
        if not source.port.is_chat:
            raise Postponed(error) from error
        seconds = error.seconds or seconds_until_retry(lease.work.failures, LONGEST_CHAT_RETRY_SECONDS)
        raise Postponed(error, seconds) from error
