"""Keeping an allowed list in step with a group at its Source."""

from django.db import transaction
from django.utils.translation import gettext as _

from policy import versions
from superagent.config import store
from superagent.config.causes import Cause
from superagent.core.declined import Declined
from superagent.core.policy_changes import adopt
from superagent.core.ports.failures import OutsideError
from superagent.core.threads.models import Source
from superagent.work.lease import Lease
from superagent.work.run import Postponed, seconds_until_retry
from superagent.work.wake import wake

INTERVAL_SECONDS = 15 * 60
LONGEST_CHAT_RETRY_SECONDS = 2 * 3600  # a chat's service counts calls by the month


def schedule(source: str) -> None:
    """Queue a sync in the caller's transaction. Nothing happens for a Source that does not sync."""
    if versions.current().policy.of(source).sync:
        wake("sync", source)


@transaction.atomic
def request(source: str) -> None:
    """Queue a sync now. Raises Declined if the Source is switched off or has no group to sync."""
    _source_and_group(source)
    wake("sync", source)


def sync(source: str) -> int:
    """Read the whole group, then put it in force, and return its size. Raises Declined, or the Source's errors."""
    row, group = _source_and_group(source)
    people = {actor.id: actor.name for actor in row.port.members(source, group) if actor.id and not actor.is_bot}
    with transaction.atomic():
        store.lock()
        policy = versions.current().policy
        lists = policy.of(source)
        # The group may have been replaced meanwhile. A new login for the same id is no change.
        if lists.sync == group and people.keys() != lists.synced.keys():
            adopt(policy.with_synced(source, people), author=f"sync of {source}")
    return len(people)


def sync_source(lease: Lease) -> float | None:
    try:
        sync(lease.key)
    except Declined:
        return None
    except OutsideError as error:
        is_chat = Source.objects.get(name=lease.key).port.is_chat
        backoff = seconds_until_retry(lease.work.failures, LONGEST_CHAT_RETRY_SECONDS) if is_chat else None
        raise Postponed(Cause(f"{lease.key}:", error), error.seconds or backoff) from error
    return INTERVAL_SECONDS


def _source_and_group(source: str) -> tuple[Source, str]:
    if not (row := Source.objects.filter(name=source, enabled=True).first()):
        raise Declined(_("No Source named %(source)s is switched on.") % {"source": source})
    if not (group := versions.current().policy.of(source).sync):
        message = _("policy.sources.%(source)s.sync is not set, so there is nothing to sync.")
        raise Declined(message % {"source": source})
    return row, group
