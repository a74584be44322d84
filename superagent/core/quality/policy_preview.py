"""What a Policy would change, before it is saved."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Max
from django.utils import timezone

from policy import versions
from policy.gate import Admission, gate
from policy.schema import Policy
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
class Preview:
    messages: int  # how many messages the gate would treat differently
    shifts: Sequence[AdmissionChange]  # the most recent of those changes
    tickets: Sequence[Ticket]  # the Tickets that would get a notice

    @property
    def unlisted(self) -> int:
        """The number of affected messages that none of the shown `shifts` stands for."""
        return self.messages - sum(each.count for each in self.shifts)


def preview(draft: Policy) -> Preview:
    """Returns the messages and Tickets that the draft would treat differently. Nothing is changed."""
    with transaction.atomic():
        shifts = _shifts(versions.current().policy, draft)
        told = policy_notices.affected_tickets(draft)
        transaction.set_rollback(True)  # looking a sender up can pin a name
    shown = sorted(shifts, reverse=True)[:MOST_EXAMPLES]
    examples = Trigger.objects.select_related("thread").in_bulk([each[0] for each in shown])
    latest = [AdmissionChange(examples[pk], count, before, after) for pk, count, before, after in shown]
    return Preview(sum(each[1] for each in shifts), latest, told)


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
