"""From a case to its verdict: the model's call and the validation of its answer. Only the ledger is written to."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Generic, TypeVar

from policy.assessment import Assessment, InvalidAssessment, Shortfall, shortfalls
from policy.schema import Rule
from superagent.config import store
from superagent.config.causes import Cause
from superagent.config.text import shorten
from superagent.core.ports.assessor import Action, AnswerCause, Inquiry, InvalidAnswer, Routing, assessor
from superagent.core.ports.budget import Budget
from superagent.core.ports.snapshot import Case
from superagent.work.lease import Lease

A = TypeVar("A", Routing, Assessment)


class Outcome(StrEnum):
    ACCEPT = "accept"  # for an assessment, this starts work only in the mode `auto`
    ATTACH = "attach"
    STOP = "stop"
    DECLINE = "decline"
    DUPLICATE = "duplicate"
    IGNORE = "ignore"


@dataclass(frozen=True)
class ModelVerdict(Generic[A]):
    outcome: Outcome
    answer: A
    ticket: str = ""  # the name of the Ticket to attach to or to stop, or of the one that has the work already
    shortfalls: tuple[Shortfall, ...] = ()


class Judge:
    """Asks the model about a case. Each method puts one question, and raises what an Assessor raises."""

    def __init__(
        self, case: Case, lease: Lease, *, attachments: Sequence[bytes] = (), budget: Budget | None = None
    ) -> None:
        timeout = store.current().execution.eval_timeout_seconds
        self._case = case
        refused = (Cause(lease.work.error).parameters_of(AnswerCause.ANSWER_REFUSED) or {}).get("why", "")
        self._inquiry = Inquiry(
            case.snapshot, case.tickets, case.open_tickets, lease, timeout, attachments, budget, refused
        )

    def route(self) -> ModelVerdict[Routing]:
        offered = [action for action in Action if self._case.tickets or action is not Action.ATTACH]
        answer = assessor().route(self._inquiry, offered)
        _check_offered(answer.action, offered)
        ticket = self._named(answer.ticket, self._case.tickets)
        original = self._named(answer.duplicate_of, self._case.open_tickets)
        if answer.action is Action.ATTACH and not ticket:
            raise InvalidAnswer("`attach` needs a Ticket")
        if answer.action in {Action.STOP, Action.ATTACH, Action.DECLINE}:
            return ModelVerdict(Outcome(answer.action), answer, ticket)
        return ModelVerdict(Outcome.DUPLICATE if original else Outcome(answer.action), answer, original)

    def check_for_stop(self) -> ModelVerdict[Routing]:
        answer = assessor().check_for_stop(self._inquiry)
        _check_offered(answer.action, [Action.STOP, Action.IGNORE])
        return ModelVerdict(Outcome(answer.action), answer, self._named(answer.ticket, self._case.tickets))

    def assess(self, rules: Sequence[Rule]) -> ModelVerdict[Assessment]:
        """Assess the case against the `rules`, which are the Policy's enabled rules."""
        answer = assessor().assess(self._inquiry, rules)
        try:
            missing = tuple(shortfalls(answer, rules, self._case.snapshot.quotable))
        except InvalidAssessment as error:
            raise InvalidAnswer(str(error)) from error
        if original := self._named(answer.duplicate_of, self._case.open_tickets):
            return ModelVerdict(Outcome.DUPLICATE, answer, original, missing)
        return ModelVerdict(Outcome.IGNORE if missing else Outcome.ACCEPT, answer, shortfalls=missing)

    def _named(self, given: str, offered: Sequence[str]) -> str:
        """Returns the name of the Ticket that is `given` by name or id. Raises InvalidAnswer if it was not offered."""
        by_id = {str(ticket.id): ticket.name for ticket in self._case.snapshot.known_tickets}
        if (name := by_id.get(given, given)) and name not in offered:
            raise InvalidAnswer(f"the Ticket {shorten(given, 60)!r} was not offered")
        return name


def _check_offered(action: Action, offered: Sequence[Action]) -> None:
    if action not in offered:
        raise InvalidAnswer(f"the action {action.value!r} was not offered")
