"""What a reviewer is told of a case's Thread today: its state, its Tickets, and what came of *Start now*."""

from collections.abc import Sequence
from dataclasses import dataclass

from panel.why_ignored import messages
from panel.why_ignored.diagnosis import Diagnosis
from superagent.core.evals.models import Decision, Reason
from superagent.core.quality import start_now, thread_state
from superagent.core.quality.models import ThreadState
from superagent.core.threads.models import Candidate, Trigger
from superagent.core.tickets.models import Ticket

MOST_TICKETS = 3


@dataclass(frozen=True)
class CaseWork:
    state: ThreadState | None
    is_being_read: bool
    tickets: Sequence[Ticket]
    obstacle: str  # why no work can be started now
    request: Trigger | None = None  # what *Start now* made
    outcome: Diagnosis | None = None
    why_not_started: Decision | None = None

    @property
    def is_undecided(self) -> bool:
        return bool(self.request and self.request.candidate.state == Candidate.State.WAITING)

    @property
    def was_turned_down(self) -> bool:
        return bool(self.why_not_started and Reason.TURNED_DOWN in self.why_not_started.reasons)


def of(decision: Decision) -> CaseWork:
    thread = decision.thread
    own = Ticket.objects.filter(subscriptions__thread=thread, subscriptions__own=True).order_by("-id")[:MOST_TICKETS]
    # Asked first, because a look stores its result before its work goes.
    is_being_read = thread_state.is_being_read(thread)
    facts = thread_state.last_read(thread), is_being_read, list(own), start_now.obstacle(decision)
    if not (started := start_now.started(decision)):
        return CaseWork(*facts)
    request = messages.explainable(Trigger.objects.all()).get(id=started.id)
    outcome = messages.diagnoses([request])[request.id]
    has_ended = request.candidate.state in {Candidate.State.UNAVAILABLE, Candidate.State.DECIDED} and not outcome.ticket
    return CaseWork(*facts, request, outcome, request.decisions.order_by("id").last() if has_ended else None)
