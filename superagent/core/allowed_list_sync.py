"""Keeping an allowed list in step with a group at its Source."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass

from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _

from policy import versions
from policy.gate import Admission, Standing
from policy.schema import Policy
from superagent.config import store
from superagent.config.causes import Cause
from superagent.core import operator_actions
from superagent.core.causes import SyncCause
from superagent.core.declined import Declined
from superagent.core.lessons import retirement
from superagent.core.policy_changes import adopt
from superagent.core.ports.failures import Gone, OutsideError, Refused
from superagent.core.ports.source_kind import Trouble
from superagent.core.threads import former_members
from superagent.core.threads.former_members import FormerMembers
from superagent.core.threads.models import Candidate, Source
from superagent.work.lease import Lease
from superagent.work.models import Work
from superagent.work.run import Postponed, seconds_until_retry
from superagent.work.wake import wake

INTERVAL_SECONDS = 15 * 60
LONGEST_CHAT_RETRY_SECONDS = 2 * 3600  # a chat's service counts calls by the month


@dataclass(frozen=True)
class Group:
    name: str
    place: str  # in another repository, on another server or for another app, the same name means other people


def groups(policy: Policy) -> dict[str, Group]:
    """Returns each Source's group under this Policy and the stored settings."""
    rows = Source.objects.filter(name__in=[name for name, lists in policy.sources.items() if lists.sync])
    return {row.name: _group(row, policy) for row in rows}


def carry_over(policy: Policy, earlier: Policy, earlier_groups: Mapping[str, Group]) -> Policy:
    """Returns the Policy with the members of each group that is still the same. Call it under the settings' lock."""
    present = groups(policy)
    for source, group in sorted(earlier_groups.items()):
        members = earlier.of(source).synced
        if source not in present:
            former_members.forget(source)
        elif present[source] == group:
            policy = policy.with_synced(source, members)
        elif members:
            former_members.add(source, members)
    return policy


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
    try:
        people = row.people_in(group.name)
    except (Gone, Refused) as error:
        if versions.current().policy.of(source).synced:
            raise
        _put_in_force(row, group, {})
        raise Refused(Cause(SyncCause.GROUP_ALLOWS_NOBODY(source=source, group=group.name), error)) from error
    if former := _put_in_force(row, group, people):
        _hear_again(source, former.ids.intersection(people), former)
    if _group(row, versions.current().policy) == group:
        retirement.follow_authors(read_group=source)
    return len(people)


def sync_source(lease: Lease) -> float | None:
    try:
        sync(lease.key)
    except Declined:
        return None
    except OutsideError as error:
        is_chat = Source.objects.get(name=lease.key).port.is_chat
        backoff = seconds_until_retry(lease.work.failures, LONGEST_CHAT_RETRY_SECONDS) if is_chat else None
        why = Cause(error)
        named = why if why.has(SyncCause.GROUP_ALLOWS_NOBODY) else Cause(f"{lease.key}:", why)
        raise Postponed(named, error.seconds or backoff) from error
    return INTERVAL_SECONDS


def troubles(kind: str) -> Iterator[Trouble]:
    """Yields a Trouble for each group that allows nobody because its service refuses it, as after a typing error."""
    sources = Source.objects.filter(kind=kind, enabled=True).values("name")
    for work in Work.objects.filter(kind="sync", key__in=sources, failures__gt=0).order_by("key"):
        what = SyncCause.GROUP_ALLOWS_NOBODY(source=work.key, group=versions.current().policy.of(work.key).sync)
        if work.error.includes(what):
            yield Trouble(what, Cause(SyncCause.CORRECT_THE_GROUP(), work.error.clauses[1:]))


@transaction.atomic
def _put_in_force(row: Source, group: Group, people: dict[str, str]) -> FormerMembers | None:
    """Returns the members of the group that this one has replaced, if they were still kept."""
    store.lock()
    policy = versions.current().policy
    if _group(row, policy) != group:  # it was replaced while it was read
        schedule(row.name)
        return None
    former = former_members.forget(row.name)
    if former or people.keys() != policy.of(row.name).synced.keys():  # a new login for the same id is no change
        adopt(policy.with_synced(row.name, people), author=f"sync of {row.name}")
    return former


def _hear_again(source: str, in_both: Collection[str], former: FormerMembers) -> None:
    """Evaluate again what people of both groups wrote between the two, when the gate took them for strangers."""
    meanwhile = Q(trigger__received_at__gte=former.since) | Q(trigger__decisions__created_at__gte=former.since)
    unheard = Q(state=Candidate.State.WITHHELD) | Q(state=Candidate.State.DECIDED, admission=Admission.REFUSED)
    theirs = Candidate.objects.filter(trigger__source=source, trigger__actor_id__in=in_both, trigger__is_edit=False)
    found = theirs.filter(meanwhile, unheard, standing=Standing.UNLISTED).select_related("trigger").distinct()
    for candidate in found.order_by("pk"):
        if not (candidate.is_stale or candidate.is_in_doubt):
            with suppress(Declined):
                operator_actions.evaluate(candidate.pk)
                wake("recheck", candidate.thread_id)  # it may have been closed meanwhile


def _group(row: Source, policy: Policy) -> Group:
    polling = row.port.polling(row.name)
    return Group(policy.of(row.name).sync, polling.stream if polling else "")


def _source_and_group(source: str) -> tuple[Source, Group]:
    if not (row := Source.objects.filter(name=source, enabled=True).first()):
        raise Declined(_("No Source named %(source)s is switched on.") % {"source": source})
    if not (group := _group(row, versions.current().policy)).name:
        message = _("policy.sources.%(source)s.sync is not set, so there is nothing to sync.")
        raise Declined(message % {"source": source})
    return row, group
