"""Starting a rehearsal, going on with an unfinished one, and ending one."""

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from policy import versions
from policy.schema import Policy
from superagent.config import store
from superagent.config.schema import RepositorySettings
from superagent.core.declined import Declined
from superagent.core.ports.forge import Forge, Workplace
from superagent.core.quality import trials
from superagent.core.quality.causes import TrialCause
from superagent.core.quality.models import Trial
from superagent.core.rehearsals.causes import RehearsalCause
from superagent.core.rehearsals.limits import MOST_CASES, USUAL_USD
from superagent.core.rehearsals.measured_worker import MeasuredWorker
from superagent.core.rehearsals.models import Case, Rehearsal
from superagent.core.threads.models import Source
from superagent.work.models import Priority, Work
from superagent.work.wake import cancel, wake

KIND = "rehearse"


def start_on_source(source: Source, *, last: int, max_usd: float | None, by: str, afresh: bool = False) -> Rehearsal:
    """Have an executor rehearse on the Source's repository. Raises Declined, or the Forge's Refused."""
    wanted = Rehearsal(repository=source.port.workplace(source.name, "").repository, last=last)
    wanted.trial = Trial(source=source, by=by)
    return _start(wanted, max_usd, afresh=afresh)


def start_on_path(
    path: Path, settings: Mapping[str, Any], *, last: int, max_usd: float | None, by: str, afresh: bool = False
) -> Rehearsal:
    """No executor can run this one, so claim its work in the same transaction. Raises Declined."""
    wanted = Rehearsal(path=str(path), repository=path.name, settings=dict(settings), last=last)
    wanted.trial = Trial(by=by)
    return _start(wanted, max_usd, afresh=afresh)


@transaction.atomic
def stop(rehearsal: Rehearsal, note: str, state: Trial.State = Trial.State.STOPPED) -> None:
    end(rehearsal, state, note)
    cancel(KIND, rehearsal.work_key)


def end(rehearsal: Rehearsal, state: Trial.State, note: str) -> None:
    """Record how a running rehearsal ended, in the caller's transaction."""
    trials.end(rehearsal.id, state, note)
    Rehearsal.objects.filter(pk=rehearsal.pk).update(activity="", changed_at=timezone.now())
    wake("clean", "volume")


def of_work(work: Work) -> Rehearsal:
    return Rehearsal.objects.select_related("trial__source").get(pk=int(work.key.removeprefix("trial-")))


def would_go_on(rehearsal: Rehearsal) -> bool:
    """Whether starting an equal rehearsal now would go on with this one. Raises the Forge's Refused."""
    worker = MeasuredWorker.configured_for(settings_of(rehearsal))
    return worker is not None and _unfinished(rehearsal, worker) == rehearsal


def forge_of(rehearsal: Rehearsal) -> Forge | None:
    """Returns None for a local repository. Raises Refused if the Source now has another one."""
    source = rehearsal.trial.source
    return source.port.forge(Workplace(source.name, rehearsal.repository)) if source else None


def settings_of(rehearsal: Rehearsal) -> RepositorySettings:
    """Returns the repository's settings without `allowed_hosts`: any such host may serve its later history."""
    forge = forge_of(rehearsal)
    settings = forge.settings if forge else RepositorySettings.model_validate({"kind": "local", **rehearsal.settings})
    return settings.model_copy(update={"allowed_hosts": ()})


@transaction.atomic
def _start(wanted: Rehearsal, max_usd: float | None, *, afresh: bool) -> Rehearsal:
    """An unfinished equal rehearsal goes on instead. It keeps its limit, unless it is given one for all it spends."""
    most_micro_usd = trials.micro_usd_of_limit(USUAL_USD if max_usd is None else max_usd)
    if not 1 <= wanted.last <= MOST_CASES:
        raise Declined(_("The number of fixes must be from 1 to %(limit)s.") % {"limit": MOST_CASES})
    store.lock()
    if not (worker := MeasuredWorker.configured_for(settings_of(wanted))):
        raise Declined(_("No model is configured. Add [models.default], or set SUPERAGENT_MODEL."))
    if store.current().execution.sandbox == "none":
        raise Declined(RehearsalCause.NEEDS_SANDBOX().worded())
    rehearsal = None if afresh else _unfinished(wanted, worker)
    if rehearsal and max_usd is None:
        most_micro_usd = rehearsal.trial.most_micro_usd
    _make_way(wanted, but=rehearsal)
    if not rehearsal:
        version = versions.latest() or versions.save(Policy(), author=wanted.trial.by)  # a path needs no configuration
        asked = {"source": wanted.trial.source, "by": wanted.trial.by, "policy_version": version}
        trial = Trial.objects.create(kind=Trial.Kind.REHEARSAL, most_micro_usd=most_micro_usd, **asked)
        target = {name: getattr(wanted, name) for name in ("path", "repository", "settings", "last")}
        rehearsal = Rehearsal.objects.create(trial=trial, **target, **asdict(worker))
    Trial.objects.filter(id=rehearsal.id).update(state=Trial.State.RUNNING, note="", most_micro_usd=most_micro_usd)
    if rehearsal.path:
        cancel(KIND, rehearsal.work_key)  # the lease of a command that was killed
    wake(KIND, rehearsal.work_key, Priority.LAUNCH)
    return Rehearsal.objects.select_related("trial").get(pk=rehearsal.pk)


def _unfinished(wanted: Rehearsal, worker: MeasuredWorker) -> Rehearsal | None:
    """Returns the latest equal rehearsal, if it runs or has ended early with a case that is worth keeping."""
    equal = Rehearsal.objects.filter(
        trial__source=wanted.trial.source,
        path=wanted.path,
        repository=wanted.repository,
        last=wanted.last,
        worker_digest=worker.worker_digest,
    )
    latest = next((each for each in equal.order_by("-pk") if each.settings == wanted.settings), None)
    if not latest or latest.trial.state == Trial.State.DONE or latest.trial.note.has(RehearsalCause.HISTORY_REWRITTEN):
        return None
    return latest if latest.trial.is_running or latest.cases.exclude(state=Case.State.UNPROVEN).exists() else None


def _make_way(wanted: Rehearsal, *, but: Rehearsal | None) -> None:
    """Executors run one rehearsal at a time, beside their slots. A path has one at a time too."""
    running = Rehearsal.objects.filter(trial__state=Trial.State.RUNNING, path=wanted.path)
    for other in running.exclude(pk=but.pk) if but else running:
        if not wanted.path:
            text = _("Rehearsal %(number)s of %(repository)s is still running. Wait for it, or stop it in the panel.")
            raise Declined(text % {"number": other.id, "repository": other.repository})
        stop(other, TrialCause.TRIAL_REPLACED())
