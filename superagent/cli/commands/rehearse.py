"""`superagent rehearse`: starts a rehearsal or goes on with one, runs it unless an executor does, and follows it."""

import signal
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import click
import redis
from django.db import connection, transaction

from executor.rehearsal.run import rehearse
from sources.operator.messages import workplaces
from superagent.cli.commands import rehearsal_report as report
from superagent.config.text import one_line
from superagent.core.declined import Declined
from superagent.core.ports.failures import OutsideError
from superagent.core.quality.causes import TrialCause
from superagent.core.quality.models import Trial
from superagent.core.rehearsals import runs
from superagent.core.rehearsals.causes import Activity
from superagent.core.rehearsals.models import BULKY, Case, Rehearsal
from superagent.demo.try_command.local_repository import LocalRepository, RepositoryError
from superagent.ops.backtests import repository_source
from superagent.work import readiness
from superagent.work.claim import claim_row
from superagent.work.lease import stopping
from superagent.work.models import Work
from superagent.work.pause import is_paused
from superagent.work.queues import Queue
from superagent.work.run import run_claimed, run_row

LOOK_SECONDS = 0.25
LEAVE_SECONDS = 10
BY = "rehearse"
GOES_ON = "The rehearsal was running before this command, and goes on. The panel can stop it."
PAUSED = "Work is paused. Resume it in the panel, and run this again."


def run(target: str, settings: Mapping[str, Any], asked: Mapping[str, Any], *, as_json: bool) -> None:
    """`settings` are those of a path's repository, and `asked` are the arguments of the start."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
            signal.signal(number, _interrupt)
    running = set(Trial.objects.filter(state=Trial.State.RUNNING).values_list("id", flat=True))
    try:
        rehearsal, holder = _start(target, settings, {**asked, "by": BY})
    except (Declined, OutsideError, RepositoryError) as error:
        raise click.ClickException(str(error)) from error
    follower = _Follower(rehearsal, holder, say=partial(click.echo, err=as_json))
    try:
        report.tell_of_start(rehearsal)
        follower.follow()
    except KeyboardInterrupt:
        is_only_watching = rehearsal.id in running and not rehearsal.path and _has_executor()
        if not is_only_watching:
            runs.stop(rehearsal, TrialCause.TRIAL_INTERRUPTED())
        click.echo(f"\n{GOES_ON if is_only_watching else report.TO_GO_ON}", err=True)
        raise
    finally:
        follower.wait_for_holder()
    report.tell_of_end(Rehearsal.objects.get(pk=rehearsal.pk), as_json=as_json)


def _interrupt(*_: object) -> None:
    """The terminal's signal also ends git, so the holder must know at once that no failure means anything now."""
    stopping.set()
    raise KeyboardInterrupt


def _start(
    target: str, settings: Mapping[str, Any], asked: dict[str, Any]
) -> tuple[Rehearsal, threading.Thread | None]:
    """A Source's name wins over a directory's, which `./` tells apart."""
    if target in (sources := workplaces()):
        if settings:
            raise Declined("--prepare and --verify are for a path. A Source has its own settings.")
        return runs.start_on_source(repository_source(target), **asked), None
    if not (path := Path(target).expanduser()).is_dir():
        known = f"The Sources are: {', '.join(sources)}." if sources else "No Source is configured."
        raise Declined(f"{target} is neither a directory nor a repository's Source that is switched on. {known}")
    root = LocalRepository(path).root.resolve()
    with transaction.atomic():
        rehearsal = runs.start_on_path(root, settings, **asked)
        if not (lease := claim_row(runs.KIND, rehearsal.work_key)):
            raise Declined(PAUSED)
    return rehearsal, _in_a_thread(partial(run_claimed, lease, rehearse))


class _Follower:
    def __init__(self, rehearsal: Rehearsal, holder: threading.Thread | None, say: Callable[[str], None]) -> None:
        self._rehearsal, self._holder, self._say = rehearsal, holder, say
        self._shown: set[int] = set()
        self._activity = ""

    def follow(self) -> None:
        """Returns once the rehearsal has ended."""
        while True:
            is_held_here = bool(self._holder and self._holder.is_alive())
            rehearsal = Rehearsal.objects.select_related("trial").get(pk=self._rehearsal.pk)
            self._show_news(rehearsal)
            if not rehearsal.trial.is_running:
                return
            if not is_held_here:
                self._find_holder(rehearsal)
            time.sleep(LOOK_SECONDS)

    def wait_for_holder(self) -> None:
        if self._holder:
            self._holder.join(LEAVE_SECONDS)

    def _show_news(self, rehearsal: Rehearsal) -> None:
        finished = rehearsal.cases.exclude(state=Case.State.WORKING).exclude(id__in=self._shown).defer(*BULKY)
        for case in finished.order_by("id"):
            self._shown.add(case.id)
            self._say(report.line_for(case, rehearsal))
        activity = Activity.REHEARSAL_PAUSED() if is_paused() else rehearsal.activity
        if activity and activity != self._activity:
            click.secho(f"  {one_line(activity, report.LONGEST_NOTE)}", dim=True, err=True)
        self._activity = activity

    def _find_holder(self, rehearsal: Rehearsal) -> None:
        if rehearsal.path:
            if not (work := Work.objects.filter(kind=runs.KIND, key=rehearsal.work_key).exclude(error="").first()):
                raise click.ClickException("Another `superagent rehearse` has taken this rehearsal over.")
            runs.stop(rehearsal, work.error, Trial.State.FAILED)
        elif not _has_executor():
            self._holder = _in_a_thread(partial(run_row, runs.KIND, rehearsal.work_key))


def _has_executor() -> bool:
    with suppress(redis.RedisError):
        return Queue.TURNS not in readiness.silent_queues()
    return False


def _in_a_thread(work: Callable[[], None]) -> threading.Thread:
    def hold() -> None:
        try:
            work()
        finally:
            connection.close()

    thread = threading.Thread(target=hold, daemon=True)
    thread.start()
    return thread
