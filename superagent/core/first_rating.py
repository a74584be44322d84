"""The gate's word on an event as it arrives, so that a refusal needs no Eval and a request goes first."""

from dataclasses import dataclass

from policy import versions
from policy.gate import Admission, Rating, Standing, gate
from policy.models import PolicyVersion
from superagent import plain_sql
from superagent.core.evals.batch_selection import LARGEST_BATCH
from superagent.core.evals.models import Decision, Reason
from superagent.core.ports.events import Event
from superagent.core.threads.models import Candidate, Source, Trigger
from superagent.core.threads.thread_store import start_thread, store_trigger
from superagent.core.tickets.inbox.thread_interest import ThreadInterest, interest_in


@dataclass(frozen=True)
class FirstRating:
    """How the gate rates a message on a Thread that no Ticket has. An Eval rates what is admitted once more."""

    version: PolicyVersion
    standing: Standing
    rating: Rating
    interest: ThreadInterest

    @classmethod
    def of(cls, source: Source, event: Event) -> "FirstRating":
        version = versions.current()
        standing = source.standing_of(event.message.actor, version.policy)
        rating = gate(source.gate_facts(version.policy, standing, event.addressing, event.scope))
        return cls(version, standing, rating, interest_in(source, event.thread.key))

    @property
    def is_explicit(self) -> bool:
        return self.rating.admission is Admission.EXPLICIT

    @property
    def is_final_refusal(self) -> bool:
        """Whether it is refused, and no Ticket is to get it. Of a flood during an Eval, only one batch is kept."""
        has_room = self.standing.is_listed or self.interest.waiting < LARGEST_BATCH
        may_reach_a_ticket = self.interest.has_listeners or (self.interest.is_being_judged and has_room)
        return self.rating.admission is Admission.REFUSED and not may_reach_a_ticket

    def store_refused(self, source: Source, event: Event) -> Trigger | None:
        """Store the event as an Eval would have left it, with its Decision and no lock. Returns None for a repeat."""
        thread = self.interest.thread_id or start_thread(source, event.thread)
        if not (trigger := store_trigger(source, thread, event)):
            return None
        rated = {"standing": self.standing, "admission": self.rating.admission, "basis": self.rating.basis}
        plain_sql.insert(Candidate(trigger_id=trigger.id, thread_id=thread, state=Candidate.State.DECIDED, **rated))
        reasons, version = [Reason.GATE_REFUSED, self.rating.basis], self.version.number
        decision = Decision(thread_id=thread, kind=Decision.Kind.IGNORE, reasons=reasons, policy_version_id=version)
        plain_sql.insert(decision)
        plain_sql.insert(Decision.triggers.through(decision_id=decision.id, trigger_id=trigger.id))
        return trigger
