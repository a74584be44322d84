"""The gate's word on an event as it arrives, so that a refusal needs no Eval and a request goes first."""

from dataclasses import dataclass

from policy import versions
from policy.gate import Admission, Rating, Standing, gate
from policy.models import PolicyVersion
from superagent.core.evals.batch_selection import LARGEST_BATCH
from superagent.core.evals.models import Decision, Reason
from superagent.core.ports.events import Event
from superagent.core.threads.models import Candidate, Source, Thread, Trigger


@dataclass(frozen=True)
class FirstRating:
    """How the gate rates a message on a Thread that no Ticket has. An Eval rates what is admitted once more."""

    version: PolicyVersion
    standing: Standing
    rating: Rating

    @classmethod
    def of(cls, source: Source, event: Event) -> "FirstRating":
        version = versions.current()
        standing = source.standing_of(event.message.actor, version.policy)
        return cls(version, standing, gate(source.gate_facts(version.policy, standing, event.addressing, event.scope)))

    @property
    def is_explicit(self) -> bool:
        return self.rating.admission is Admission.EXPLICIT

    @property
    def is_refused(self) -> bool:
        return self.rating.admission is Admission.REFUSED

    def may_become_a_follow_up(self, thread: Thread) -> bool:
        """Returns whether to keep the message for the Ticket that may come of an Eval. Few of a flood are kept."""
        waiting = thread.candidates.filter(state=Candidate.State.WAITING).values_list("admission", flat=True)
        admissions = list(waiting if self.standing.is_listed else waiting[:LARGEST_BATCH])
        has_room = self.standing.is_listed or len(admissions) < LARGEST_BATCH
        return has_room and not {Admission.EXPLICIT, Admission.INFERRED}.isdisjoint(admissions)

    def record_refusal(self, trigger: Trigger) -> None:
        """Store the new Trigger's Candidate and its Decision, as an Eval would have left them."""
        basis, thread = self.rating.basis, trigger.thread_id
        rated = {"standing": self.standing, "admission": self.rating.admission, "basis": basis}
        Candidate.objects.create(trigger=trigger, thread_id=thread, state=Candidate.State.DECIDED, **rated)
        reasons = [Reason.GATE_REFUSED, basis]
        decision = Decision.objects.create(
            thread_id=thread, kind=Decision.Kind.IGNORE, reasons=reasons, policy_version=self.version
        )
        Decision.triggers.through.objects.create(decision=decision, trigger=trigger)
