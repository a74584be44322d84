"""Forming an Eval's batch. The gate goes first, so no model ever sees a request that it refused."""

from dataclasses import dataclass

from django.db.models import QuerySet

from policy import versions
from policy.gate import Admission
from policy.models import PolicyVersion
from superagent.config.redaction import redact
from superagent.core.evals.models import Decision, Reason
from superagent.core.threads import admission
from superagent.core.threads.models import Candidate, Thread
from superagent.core.threads.record import lock_threads
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.state import has_ticket
from superagent.work.lease import Lease

LARGEST_BATCH = 20


@dataclass(frozen=True)
class Batch:
    thread: Thread
    candidates: list[Candidate]
    version: PolicyVersion

    @property
    def request(self) -> Candidate:
        """The message that a Ticket would stand on: the first that addresses the agent."""
        return next((each for each in self.candidates if each.trigger.is_addressed), self.candidates[0])

    @property
    def rows(self) -> QuerySet[Candidate]:
        return Candidate.objects.filter(pk__in=[each.pk for each in self.candidates])

    def move_to(self, state: Candidate.State) -> None:
        self.rows.update(state=state)

    def record(self, kind: Decision.Kind, *reasons: str, explanation: str = "", ticket: Ticket | None = None) -> None:
        decision = Decision.objects.create(
            thread=self.thread,
            kind=kind,
            reasons=reasons,
            explanation=redact(explanation),
            ticket=ticket,
            policy_version=self.version,
        )
        decision.triggers.add(*(each.trigger for each in self.candidates))


def next_batch(lease: Lease) -> Batch | None:
    """Put the Thread's waiting Triggers through the gate. The explicit ones are returned; the rest are decided here."""
    with lease.atomic():
        [thread] = lock_threads([int(lease.key)])
        version = versions.current()
        thread_has_ticket = has_ticket(thread)
        explicit = []
        for candidate in admission.waiting(thread):
            admission.judge(candidate, thread, version.policy, thread_has_ticket=thread_has_ticket)
            if reasons := _reasons_to_ignore(candidate, thread):
                ignored = Batch(thread, [candidate], version)
                ignored.move_to(Candidate.State.DECIDED)
                ignored.record(Decision.Kind.IGNORE, *reasons)
            else:
                explicit.append(candidate)
        return Batch(thread, explicit[:LARGEST_BATCH], version) if explicit else None


def _reasons_to_ignore(candidate: Candidate, thread: Thread) -> list[str]:
    if not thread.source.enabled:
        return [Reason.SOURCE_DISABLED]
    match Admission(candidate.admission):
        case Admission.REFUSED:
            return [Reason.GATE_REFUSED, candidate.basis]
        case Admission.INFERRED:
            return [Reason.NOT_ASSESSED]
        case Admission.EXPLICIT:
            return []
