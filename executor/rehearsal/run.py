"""One rehearsal, from the claim of its stored work to its end. It holds no slot, so it waits where it is."""

import sys
from collections.abc import Callable
from pathlib import Path

from executor.acp.failures import AgentMissing
from executor.causes import ExecutorCause
from executor.directories import discard, empty_trash, rehearsals_directory
from executor.environment.setup.prepare import PrepareFailed
from executor.environment.toolchains import machine_toolchains
from executor.git.command import GitError, resolve
from executor.llm.failures import ModelFailure
from executor.llm.metered_calls import open_llm
from executor.llm.reservations import Payer
from executor.locks import exclusive
from executor.rehearsal import history
from executor.rehearsal.attempt import WorkerUnusable
from executor.rehearsal.cases import Cases, note
from executor.sandbox import bubblewrap
from executor.workers import worker_for
from executor.workspace import database_room
from executor.workspace.disk_cleanup import discard_old_rehearsals
from superagent.config import store
from superagent.config.causes import Cause
from superagent.config.redaction import fit_to_store
from superagent.config.schema import RepositorySettings
from superagent.core.ports import model_outage
from superagent.core.ports.failures import OutsideError, Refused, RetryLater
from superagent.core.ports.model_outage import ModelUnavailable, OutageCause
from superagent.core.quality.causes import TrialCause
from superagent.core.quality.models import Trial
from superagent.core.rehearsals import runs
from superagent.core.rehearsals.budget import RehearsalMustEnd
from superagent.core.rehearsals.causes import Activity, RehearsalCause
from superagent.core.rehearsals.models import Case, Rehearsal
from superagent.core.tickets.spend_caps import DailyCapReached, Share
from superagent.work.claim import MOST_CRASHES
from superagent.work.lease import LOOK_SECONDS, Lease
from superagent.work.models import FAILURES_IN_A_ROW
from superagent.work.pause import Paused, is_paused
from superagent.work.run import seconds_until_retry

Ending = tuple[Trial.State, Cause]
# What an outage's Cause says of work that waits, which an ended rehearsal does not.
_THAT_WORK_WAITS = Cause(
    *(OutageCause.JUST_WAIT(), OutageCause.MODEL_NOT_REACHED(), OutageCause.TOP_UP()),
    *(OutageCause.CORRECT_THE_KEY(), OutageCause.CORRECT_THE_NAME()),
)


def run_stored(lease: Lease) -> None:
    """An executor's part. It gives up before repeated failures would become a problem that needs a person."""
    rehearsal = runs.of_work(lease.work)
    if rehearsal.path:  # its command has died, and only that has the path and the model's key
        _end(rehearsal, lease, (Trial.State.STOPPED, TrialCause.TRIAL_INTERRUPTED()))
    elif lease.work.lone_deaths >= MOST_CRASHES:
        _end(rehearsal, lease, (Trial.State.FAILED, RehearsalCause.REHEARSAL_CRASHED()))
    elif lease.work.failures >= FAILURES_IN_A_ROW - 1:
        _end(rehearsal, lease, (Trial.State.FAILED, lease.work.error))
    else:
        rehearse(lease)


def rehearse(lease: Lease) -> None:
    rehearsal = runs.of_work(lease.work)
    if not rehearsal.trial.is_running:
        return
    root = rehearsals_directory() / rehearsal.directory_name
    with exclusive(lock := root.with_suffix(".lock"), lease):
        root.mkdir(exist_ok=True)
        ending = _ending_of(rehearsal, root, lease)
        lease.check()  # a signal that ends this process may be what made it fail
        if not rehearsal.cases.filter(state=Case.State.WORKING).exists():
            discard(root)
            lock.unlink()
        discard_old_rehearsals()  # a command may run where no executor does that
        empty_trash()
        _end(rehearsal, lease, ending)


def _end(rehearsal: Rehearsal, lease: Lease, ending: Ending) -> None:
    with lease.atomic():
        runs.end(rehearsal, ending[0], fit_to_store(ending[1]))


def _ending_of(rehearsal: Rehearsal, root: Path, lease: Lease) -> Ending:
    try:
        _patiently(lambda: _take_cases(rehearsal, root, lease), rehearsal, lease)
    except (RehearsalMustEnd, DailyCapReached) as limit:
        is_changed = Cause(limit).has(RehearsalCause.WORKER_CHANGED)
        return Trial.State.STOPPED if is_changed else Trial.State.AT_LIMIT, Cause(limit)
    except GitError as error:
        return Trial.State.FAILED, Cause(RehearsalCause.UNREADABLE_HISTORY(), error)
    except AgentMissing as error:
        return Trial.State.FAILED, Cause(error, error.detail)
    except bubblewrap.CannotStart as error:
        return Trial.State.FAILED, Cause(ExecutorCause.NO_SANDBOX(), error)
    except (ModelUnavailable, ModelFailure) as outage:
        return Trial.State.FAILED, _without_waiting(outage)
    except (WorkerUnusable, OutsideError, PrepareFailed) as error:
        return Trial.State.FAILED, Cause(error)
    if rehearsal.cases.exclude(state=Case.State.UNPROVEN).exists():
        return Trial.State.DONE, Cause()
    return Trial.State.FAILED, _why_no_case(rehearsal, root)


def _without_waiting(outage: Exception) -> Cause:
    return Cause([each for each in Cause(outage).clauses if each not in _THAT_WORK_WAITS.clauses])


def _patiently(work: Callable[[], None], rehearsal: Rehearsal, lease: Lease) -> None:
    """Ride out a pause and short failures. The work's row shows none of them, so no problem is made of a wait."""
    waits = lease.work  # only this process's copy is changed; a model's answer resets it
    while True:
        try:
            return work()
        except Paused:
            note(rehearsal, lease, activity=Activity.REHEARSAL_PAUSED())
            while is_paused():
                lease.sleep(LOOK_SECONDS)
        except (ModelUnavailable, RetryLater) as error:
            waits.failures, waits.error = waits.failures + 1, fit_to_store(error)
            is_outage = isinstance(error, ModelUnavailable)
            if model_outage.ends_a_command(waits) if is_outage else waits.failures > FAILURES_IN_A_ROW:
                raise
            note(rehearsal, lease, activity=fit_to_store(Cause(_without_waiting(error), Activity.REHEARSAL_WAITS())))
            lease.sleep(error.seconds or seconds_until_retry(waits.failures))


def _take_cases(rehearsal: Rehearsal, root: Path, lease: Lease) -> None:
    note(rehearsal, lease, activity=Activity.READING_HISTORY())
    database_room.reserve()
    hosting = history.RehearsalHosting.of(rehearsal)
    worker = worker_for(hosting.settings)
    _require_isolation(rehearsal, hosting.settings)
    with open_llm("rehearsal", lease, Payer(Share.INFERRED)) as llm:
        llm.connect()  # a missing key shows now, and not after the first proof
    whole = history.fetch(rehearsal, hosting, root, lease)
    if not rehearsal.head:
        rehearsal.head = whole.tree.commit
        note(rehearsal, lease, head=rehearsal.head)
    if not resolve(whole.mirror, rehearsal.head):
        raise Refused(RehearsalCause.HISTORY_REWRITTEN())
    Cases(rehearsal, whole, hosting.forge, worker, root, lease).take_all()


def _require_isolation(rehearsal: Rehearsal, settings: RepositorySettings) -> None:
    execution = store.current().execution
    if execution.sandbox == "none":
        raise Refused(RehearsalCause.NEEDS_SANDBOX())
    if obstacle := bubblewrap.why_it_cannot_start():
        raise bubblewrap.CannotStart(obstacle)
    shown = execution.showing(machine_toolchains.find(settings.path).shown).read_only_paths
    for folder in (*map(Path, [*bubblewrap.SYSTEM, sys.base_prefix]), *shown) if rehearsal.path else ():
        if Path(rehearsal.path).is_relative_to(folder.resolve()):
            raise Refused(RehearsalCause.REPOSITORY_IS_SHOWN(folder=folder))


def _why_no_case(rehearsal: Rehearsal, root: Path) -> Cause:
    rehearsal.refresh_from_db()
    latest = rehearsal.cases.first()
    unproven = [RehearsalCause.LATEST_UNPROVEN(title=latest.title), latest.verdict] if latest else []
    shallow = [RehearsalCause.SHALLOW_HISTORY()] if (root / "history.git" / "shallow").exists() else []
    return Cause(RehearsalCause.NO_USABLE_FIX(), rehearsal.passed_over, *unproven, *shallow)
