"""Putting labelled cases to the model as an Eval would, and marking what comes of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from policy.assessment import Assessment
from policy.schema import DEFAULT_RULES
from superagent.config.redaction import redact
from superagent.core.evals.model_verdict import Judge, ModelVerdict, Outcome
from superagent.core.ports.assessor import InvalidAnswer, NoAnswer, Routing
from superagent.core.ports.budget import Budget, BudgetSpent
from superagent.core.ports.model_outage import ModelUnavailable
from superagent.core.tickets.spend_caps import DailyCapReached
from superagent.ops.scoring.starter import LabelledCase
from superagent.work.lease import RowlessLease

MOST_FAILURES_IN_A_ROW = 3
INVALID = "invalid"  # the model answered, and the answer was refused
FAILED = "failed"  # the call gave no answer, which says nothing about the model's judgement


class CutShort(Exception):
    """The scoring ended before every case was put to the model."""


@dataclass(frozen=True)
class Mark:
    labelled: LabelledCase
    got: str  # an Outcome, INVALID or FAILED
    explanation: str
    ticket: str = ""

    @property
    def is_right(self) -> bool:
        return self.got == self.labelled.expect and self.labelled.ticket in {"", self.ticket}


def marks(cases: Iterable[LabelledCase], budget: Budget) -> Iterator[Mark]:
    """Yields a Mark for each case, from a question that is not repeated. Raises CutShort at a limit or an outage."""
    failures = 0
    for labelled in cases:
        if failures >= MOST_FAILURES_IN_A_ROW:
            raise CutShort(f"{failures} calls in a row failed.")
        try:
            mark = _mark(labelled, budget)
        except (BudgetSpent, DailyCapReached) as limit:
            raise CutShort(str(limit)) from limit
        failures = failures + 1 if mark.got == FAILED else 0
        yield mark


def _mark(labelled: LabelledCase, budget: Budget) -> Mark:
    try:
        verdict = _verdict(labelled, Judge(labelled.case, RowlessLease("score"), budget=budget))
    except (NoAnswer, ModelUnavailable) as error:
        return Mark(labelled, INVALID if isinstance(error, InvalidAnswer) else FAILED, redact(str(error)))
    codes = f" ({', '.join(verdict.shortfalls)})" if verdict.shortfalls and verdict.outcome is Outcome.IGNORE else ""
    return Mark(labelled, verdict.outcome, redact(verdict.answer.reason) + codes, verdict.ticket)


def _verdict(labelled: LabelledCase, judge: Judge) -> ModelVerdict[Routing] | ModelVerdict[Assessment]:
    match labelled.task:
        case "route":
            return judge.route()
        case "stop_check":
            return judge.check_for_stop()
        case "assess":
            return judge.assess(DEFAULT_RULES)  # the labels are for the default rules, whatever the team's are
