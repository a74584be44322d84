"""The interface to the model that an Eval asks."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol, cast

from django.conf import settings

from policy.assessment import Assessment
from policy.schema import Rule
from superagent.config.causes import Code
from superagent.config.fields import gettext_noop as _
from superagent.core.ports.budget import Budget
from superagent.core.ports.loading import load
from superagent.core.ports.snapshot import Snapshot
from superagent.work.lease import Lease


class Action(StrEnum):
    ACCEPT = "accept"
    ATTACH = "attach"
    STOP = "stop"
    IGNORE = "ignore"
    DECLINE = "decline"


class Chore(StrEnum):
    """What people ask of the agent, and it has no means to do."""

    LABEL = "label"
    ASSIGN = "assign"
    CLOSE = "close"
    MERGE = "merge"
    APPROVE = "approve"
    RELEASE = "release"
    SETTINGS = "settings"


@dataclass(frozen=True)
class Inquiry:
    """One question to the model, with the Tickets that its answer may name."""

    snapshot: Snapshot
    tickets: Sequence[str]
    open_tickets: Sequence[str]  # the names that `duplicate_of` may hold
    lease: Lease
    timeout_seconds: float
    attachments: Sequence[bytes] = ()  # attached files, which may or may not be images
    budget: Budget | None = None  # set for a run that starts no work; it spends from inferred work's half of the day
    refused: str = ""  # why the model's last answer to this question was refused


@dataclass(frozen=True)
class Routing:
    action: Action
    reason: str
    title: str = ""
    scope: str = ""
    ticket: str = ""
    duplicate_of: str = ""
    cannot: Sequence[Chore] = ()  # for `decline`; empty if what was asked for is none of these


class AnswerCause(Code):
    ANSWER_REFUSED = _("The model's answer was refused: {why}")


class NoAnswer(Exception):
    """The model gave nothing usable. The message is fit to show to an operator."""


class Unanswerable(NoAnswer):
    """The model will never take this question, so another try is of no use."""


class InvalidAnswer(NoAnswer):
    """The call worked, but the model's answer was refused."""

    def __init__(self, why: str) -> None:
        super().__init__(AnswerCause.ANSWER_REFUSED(why=why))


class Assessor(Protocol):
    """A question raises NoAnswer, ModelUnavailable, DailyCapReached or BudgetSpent. The core validates answers."""

    def require_model(self, lease: Lease) -> None:
        """Raises ModelUnavailable during an outage, so that nothing is gathered for a question that has to wait."""

    def route(self, inquiry: Inquiry, actions: Sequence[Action]) -> Routing: ...

    def check_for_stop(self, inquiry: Inquiry) -> Routing:
        """Ask whether the message is a stop. Only `stop` and `ignore` are offered, and the day's cap does not apply."""

    def assess(self, inquiry: Inquiry, rules: Sequence[Rule]) -> Assessment: ...


def assessor() -> Assessor:
    return cast(Assessor, load(settings.ASSESSOR))
