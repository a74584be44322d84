"""The model's part of an Eval."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol, cast

from django.conf import settings

from policy.assessment import Assessment
from policy.schema import Rule
from superagent.core.ports.budget import Budget
from superagent.core.ports.loading import load
from superagent.core.ports.snapshot import Snapshot
from superagent.work.lease import Lease


class Action(StrEnum):
    ACCEPT = "accept"
    ATTACH = "attach"
    STOP = "stop"
    IGNORE = "ignore"


@dataclass(frozen=True)
class Inquiry:
    """One question to the model, with the Tickets that its answer may name."""

    snapshot: Snapshot
    tickets: Sequence[str]
    open_tickets: Sequence[str]  # for `duplicate_of`
    lease: Lease
    timeout_seconds: float
    attachments: Sequence[bytes] = ()  # which may or may not be images
    budget: Budget | None = None  # of a run that starts no work, and so spends from inferred work's half of the day


@dataclass(frozen=True)
class Routing:
    action: Action
    reason: str
    title: str = ""
    scope: str = ""
    ticket: str = ""
    duplicate_of: str = ""


class NoAnswer(Exception):
    """The model gave nothing usable. The message is fit to show to an operator."""


class InvalidAnswer(NoAnswer):
    """The call worked, and what the model said was refused."""

    def __init__(self, cause: str) -> None:
        super().__init__(f"The model's answer was refused: {cause}")


class Assessor(Protocol):
    """Each method raises NoAnswer, or DailyCapReached or BudgetSpent before any call. The core checks each answer."""

    def route(self, inquiry: Inquiry, actions: Sequence[Action]) -> Routing: ...

    def check_for_stop(self, inquiry: Inquiry) -> Routing:
        """Offers only `stop` and `ignore`, and runs whatever the day has cost."""

    def assess(self, inquiry: Inquiry, rules: Sequence[Rule]) -> Assessment: ...


def assessor() -> Assessor:
    return cast(Assessor, load(settings.ASSESSOR))
