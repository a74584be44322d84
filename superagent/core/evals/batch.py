"""The messages of one Eval, and the record of what became of them."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from enum import Enum, auto

from django.db.models import QuerySet

from policy.assessment import Assessment
from policy.models import PolicyVersion
from superagent.config.causes import Cause
from superagent.config.redaction import redact, redact_within
from superagent.core.evals.models import Decision
from superagent.core.ports.assessor import Routing
from superagent.core.threads.models import Candidate, Thread
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.speech import awaited_replies

Answer = Routing | Assessment


class ModelTask(Enum):
    """What the model is asked."""

    STOP_CHECK = auto()  # whether one request that a Ticket owns asks to stop
    ROUTING = auto()  # what explicit messages want
    ASSESSMENT = auto()  # whether inferred messages match a rule


@dataclass(frozen=True)
class Batch:
    thread: Thread
    candidates: Sequence[Candidate]  # in the order they happened
    version: PolicyVersion
    task: ModelTask | None = None  # None where code decides alone
    set_aside: frozenset[int] = frozenset()  # inferred Triggers that also wait, and get an Eval of their own

    @property
    def request(self) -> Candidate:
        """The message that a Ticket would stand on: the first that addresses the agent, or else the first of all."""
        return next((each for each in self.candidates if each.trigger.is_addressed), self.candidates[0])

    @property
    def rows(self) -> QuerySet[Candidate]:
        return Candidate.objects.filter(pk__in=[each.pk for each in self.candidates])

    def move_to(self, state: Candidate.State) -> None:
        self.rows.update(state=state, tries=0, may_stop=False)

    def ignore(
        self, *reasons: str, explanation: str = "", answer: Answer | None = None, would_accept: bool = False
    ) -> Decision:
        """Record that nothing comes of these messages, and settle what is owed to them."""
        self.move_to(Candidate.State.DECIDED)
        awaited_replies.settle(self.rows)
        kind = Decision.Kind.IGNORE
        return self.record(kind, *reasons, explanation=explanation, answer=answer, would_accept=would_accept)

    def record(
        self,
        kind: Decision.Kind,
        *reasons: str,
        explanation: str = "",
        answer: Answer | None = None,
        ticket: Ticket | None = None,
        would_accept: bool = False,
    ) -> Decision:
        decision = Decision.objects.create(
            thread=self.thread,
            kind=kind,
            would_accept=would_accept,
            reasons=reasons,
            rules=answer.matched if isinstance(answer, Assessment) else [],
            answer=redact_within(asdict(answer)) if answer else None,
            explanation=Cause(answer.reason if answer else explanation).cleaned(redact),
            ticket=ticket,
            policy_version=self.version,
        )
        decision.triggers.add(*(each.trigger for each in self.candidates))
        return decision
