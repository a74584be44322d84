"""What a Policy would change, before it is saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Max
from django.utils import timezone

from policy import versions
from policy.gate import Admission, gate
from policy.models import Pin
from policy.schema import Policy, SourcePolicy, handle
from superagent.config.causes import Cause
from superagent.config.redaction import fit_to_store
from superagent.core.causes import SyncCause
from superagent.core.ports.failures import OutsideError
from superagent.core.threads import aliases
from superagent.core.threads.models import Candidate, Source, Trigger
from superagent.core.tickets.inbox import candidate_gate
from superagent.core.tickets.lifecycle import policy_notices
from superagent.core.tickets.models import Ticket

DAYS = 30
MOST_EXAMPLES = 20
# The Trigger's fields that the gate reads. Messages that agree in all of them are rated once.
_GATE_FIELDS = ["source", "scope", "actor_id", "actor_name", "actor_is_bot", "addressing"]


@dataclass(frozen=True)
class AdmissionChange:
    """Messages of one sender that the gate would treat differently."""

    latest: Trigger
    count: int
    before: Admission
    after: Admission


@dataclass(frozen=True)
class AccessChange:
    """Who may start work in one Source and would not, and the other way round."""

    source: str
    losing: Sequence[str]
    gaining: Sequence[str]
    new_group: str  # empty unless the draft names another group
    members: int  # how many people were found in the new group
    failure: Cause  # why the new group could not be looked up, in which case it counts as empty


@dataclass(frozen=True)
class Preview:
    messages: int  # how many messages the gate would treat differently
    shifts: Sequence[AdmissionChange]  # the most recent of those changes
    tickets: Sequence[Ticket]  # the Tickets that would get a notice
    access: Sequence[AccessChange] = ()

    @property
    def unlisted(self) -> int:
        """The number of affected messages that none of the shown `shifts` stands for."""
        return self.messages - sum(each.count for each in self.shifts)


def preview(draft: Policy) -> Preview:
    """Returns whom and what the draft would treat differently. A new group is looked up, and nothing is changed."""
    current, access = versions.current().policy, []
    for source in Source.objects.filter(name__in=[*current.sources, *draft.sources]).order_by("name"):
        before, group = current.of(source.name), draft.of(source.name).sync
        new_group = "" if group == before.sync else group
        people, failure = _look_up(source, new_group) if new_group else (before.synced if group else {}, Cause())
        draft = draft.with_synced(source.name, people)
        losing, gaining = _losing_and_gaining(source.name, current, draft)
        if losing or gaining or new_group:
            access.append(AccessChange(source.name, losing, gaining, new_group, len(people), failure))
    with transaction.atomic():
        shifts = _shifts(current, draft)
        told = policy_notices.affected_tickets(draft)
        transaction.set_rollback(True)  # looking a sender up can pin a name
    shown = sorted(shifts, reverse=True)[:MOST_EXAMPLES]
    examples = Trigger.objects.select_related("thread").in_bulk([each[0] for each in shown])
    latest = [AdmissionChange(examples[pk], count, before, after) for pk, count, before, after in shown]
    return Preview(sum(each[1] for each in shifts), latest, told, access)


def _look_up(source: Source, group: str) -> tuple[dict[str, str], Cause]:
    if not source.enabled:
        return {}, SyncCause.OFF_SO_NOT_SYNCED()
    try:
        return source.people_in(group), Cause()
    except OutsideError as error:
        return {}, Cause(fit_to_store(Cause(error)))


def _losing_and_gaining(source: str, current: Policy, draft: Policy) -> tuple[list[str], list[str]]:
    """Compare people by id, as the gate does, so that one who moves between the list and the group is no change."""
    if current.of(source) == draft.of(source):
        return [], []
    both = current.of(source), draft.of(source)
    ids = {handle(name): id for lists in both for id, name in lists.synced.items()}
    ids |= dict(Pin.objects.filter(source=source).values_list("handle", "actor_id"))
    known = aliases.names(source, {name for lists in both for name in lists.allowed})

    def people(lists: SourcePolicy) -> dict[str, str]:
        bots = {ids.get(name, name) for name in lists.bots}
        listed = {ids.get(name, name): known.get(name) or name for name in lists.allowed} | lists.synced
        return {id: name for id, name in listed.items() if id not in bots}

    before, after = map(people, both)
    return sorted(before[id] for id in before.keys() - after), sorted(after[id] for id in after.keys() - before)


def _shifts(current: Policy, draft: Policy) -> list[tuple[int, int, Admission, Admission]]:
    sources = Source.objects.filter(enabled=True).in_bulk()
    changed = [name for name in sources if (current.of(name), current.mode) != (draft.of(name), draft.mode)]
    recent = Trigger.objects.filter(source__in=changed, received_at__gt=timezone.now() - timedelta(days=DAYS))
    groups = (
        recent.filter(is_edit=False, actor_is_operator=False).values(*_GATE_FIELDS, "candidate__follow_up").order_by()
    )
    found = []
    for group in groups.annotate(count=Count("id"), latest=Max("id")):
        source = sources[group["source"]]
        trigger = Trigger(**{name: group[name] for name in _GATE_FIELDS} | {"source": source})
        candidate = Candidate(trigger=trigger, follow_up=group["candidate__follow_up"])
        before, after = (gate(candidate_gate.facts_of(candidate, source, each)).admission for each in (current, draft))
        if before is not after:
            found.append((group["latest"], group["count"], before, after))
    return found
