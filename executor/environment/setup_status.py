"""The record of a Source's latest set-up, and what people can ask of it. The web process may import this module."""

from datetime import datetime

from django.db import transaction
from django.db.models import F, Value
from django.db.models.functions import Concat
from django.utils import timezone

from executor.models import Setup
from executor.setup_plan import CommandResult, Environment
from superagent.work.wake import wake

State = Setup.State


@transaction.atomic
def request_rebuild(source: str) -> None:
    """Makes the next set-up start from nothing, and asks for that set-up and a test run."""
    Setup.objects.get_or_create(source_id=source)
    Setup.objects.filter(source=source).update(rebuilds=F("rebuilds") + 1)
    request_test_run(source)


@transaction.atomic
def request_test_run(source: str) -> None:
    """Asks an executor for a test run, before which it sets the repository up unless that is done."""
    wake("setup", source)


def rebuild_count(source: str) -> int:
    return Setup.objects.filter(source=source).values_list("rebuilds", flat=True).first() or 0


def record_start(source: str, detected: Environment) -> datetime:
    started_at = timezone.now()
    _save(source, State.RUNNING, detected, log="", size_bytes=None, started_at=started_at, ended_at=None)
    return started_at


def add_to_log(source: str, text: str) -> None:
    Setup.objects.filter(source=source).update(log=Concat("log", Value(text)))


def record_abort(source: str, started_at: datetime, state: State, why: str) -> None:
    """Records that the set-up made nothing that a Ticket could use. The record of a later set-up is left alone."""
    own = Setup.objects.filter(source=source, started_at=started_at)
    own.update(state=state, ended_at=timezone.now(), log=Concat("log", Value(why)))


def record_failure_to_start(source: str, why: str) -> None:
    """Records a set-up that could not start, as the repository could not be fetched or the sandbox does not work."""
    now = timezone.now()
    _save(source, State.FAILED, Environment(), log=why, size_bytes=None, started_at=now, ended_at=now)


def record_end(
    source: str, made: Environment, *, log: str, size_bytes: int | None, started_at: datetime, ended_at: datetime
) -> None:
    """Records a finished set-up. A repeat changes nothing, and so keeps the test run's results."""
    if not Setup.objects.filter(source=source, ended_at=ended_at).exists():
        state = State.PARTIAL if made.is_partial else State.READY
        _save(source, state, made, log=log, size_bytes=size_bytes, started_at=started_at, ended_at=ended_at)


def record_nothing_to_do(source: str, detected: Environment) -> None:
    """Records that the repository has nothing to set up. A repeat changes nothing."""
    known = Setup.objects.filter(source=source, state=State.NOTHING).first()
    if not known or known.environment != detected:
        now = timezone.now()
        _save(source, State.NOTHING, detected, log="", size_bytes=None, started_at=now, ended_at=now)


def forget_layer(source: str, ended_at: datetime) -> None:
    Setup.objects.filter(source=source, ended_at=ended_at).update(size_bytes=None)


def record_tests(source: str, results: list[CommandResult]) -> None:
    Setup.objects.filter(source=source).update(tests=[each.model_dump(mode="json") for each in results])


def _save(source: str, state: State, environment: Environment, **fields: object) -> None:
    fields |= {"state": state, "result": environment.model_dump(mode="json"), "tests": None}
    if source:  # the set-up of a past commit says nothing about a Source
        Setup.objects.update_or_create(source_id=source, defaults=fields)
