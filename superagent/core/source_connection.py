"""Keeping the Sources in step with their settings."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils import timezone

from superagent.config.schema import SourceSettings
from superagent.core import polling
from superagent.core.ports.diagnostics import diagnostics_of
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


def note_new_connection(source: str, earlier: Mapping[str, Any] | None, changed_keys: Sequence[str]) -> None:
    """Note the time if the keys are among those by which the Source hears, as its `earlier` table had them."""
    if earlier and any(diagnostics_of(earlier["kind"]).affects_hearing(source, earlier, key) for key in changed_keys):
        store_state(source, reconnected_at=timezone.now().isoformat())


def connected_since(source: Source) -> datetime | None:
    """Returns when the Source's account or place last changed, if ever. What it heard before proves nothing now."""
    at = source.state.get("reconnected_at")
    return datetime.fromisoformat(at) if at else None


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
