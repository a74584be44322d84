"""Whether the system works, and what is wrong when it does not."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

import redis
from django.conf import settings
from django.db.models import Max, Q
from django.utils import timezone
from django.utils.translation import gettext as _

from executor.models import ModelRecord
from superagent.config import store
from superagent.config.causes import Cause
from superagent.core.evals.models import Decision, Reason
from superagent.core.ports import model_outage
from superagent.core.ports.model_outage import OutageCause
from superagent.core.ports.source_kind import Trouble, source_kind
from superagent.core.threads.models import Delivery
from superagent.core.tickets import spend_caps
from superagent.ops.health import daily_cap, database_probe
from superagent.work import readiness
from superagent.work.models import FAILURES_IN_A_ROW, Pause, Work
from superagent.work.queues import Queue

DECISIONS_LOOKED_AT = 2000  # how many of the latest Decisions are searched, as most may have needed no model
FAILED_EVALS_SHOWN_FOR = timedelta(hours=1)
OUTAGE_ALERTED_AFTER = timedelta(minutes=5)


@dataclass(frozen=True)
class Problem:
    key: str  # stays the same while the problem lasts, whatever its counts and its language
    what: str
    remedy: str
    setting: str = ""  # the key in the configuration that puts it right
    action: Literal["", "resume", "replay"] = ""  # or what an operator can do
    quiet_for: timedelta = timedelta()  # how long it may last before it is worth an alert
    holds_work: bool = True
    error: str = ""  # the stored error that ends the remedy, which may be any exception's text


def problems() -> list[Problem]:
    """Returns the problems, first those that hold work up."""
    troubles = {each.what: each for name in settings.SOURCE_KINDS for each in source_kind(name).troubles()}
    failing = list(Work.objects.filter(failures__gt=0).order_by("id"))
    found = [
        *in_database(),
        *_lost_secrets(),
        *_pause(),
        *_roles(),
        *in_settings(),
        *_model_outages(failing),
        *_daily_cap(failing),
        *map(_as_problem, troubles.values()),
        *_unpriced_models(),
        *_failing_work(failing, list(troubles)),
        *_failing_evals(),
        *_failed_deliveries(),
    ]
    return sorted(found, key=lambda each: not each.holds_work)


def _as_problem(trouble: Trouble) -> Problem:
    what = Cause(trouble.what)
    # Plain words have no code, and tell of the same problem while only their counts and times change.
    key = [re.sub(r"(?<![\w-])\d+\b", "0", each) if isinstance(each, str) else each for each in what.clauses]
    return Problem(json.dumps(key, sort_keys=True), what.worded(), Cause(trouble.remedy).worded())


def in_database() -> Iterator[Problem]:
    free = database_probe.free_megabytes()
    if why := database_probe.why_unwritable():
        what = _("The database cannot be written: %(why)s.") % {"why": why}
        remedy = _("Free some space, end what holds the lock, or allow writing. Until then, webhooks are refused.")
        yield Problem("database", what, remedy)
    elif free is not None and free < database_probe.LITTLE_ROOM_MB:
        what = _("The database's volume has only %(free)d MB free.") % {"free": free}
        remedy = _("Free some space. Once it is full, webhooks are refused.")
        yield Problem("database room", what, remedy, holds_work=False)


def _lost_secrets() -> Iterator[Problem]:
    for key in store.current().lost_secrets:
        what = _("The secret %(key)s was lost with the secret key.") % {"key": key}
        yield Problem(f"lost {key}", what, _("Enter it again, or remove it."), key)


def _pause() -> Iterator[Problem]:
    if pause := Pause.objects.first():
        what = _("Work is paused, by %(by)s.") % {"by": pause.by}
        yield Problem("paused", what, _("Requests are stored meanwhile. Resume to go on."), action="resume")


def _roles() -> Iterator[Problem]:
    try:
        silent = readiness.silent_queues()
    except redis.RedisError:
        remedy = _("Start it. Requests are stored meanwhile, and nothing is lost.")
        yield Problem("redis", _("Redis does not answer."), remedy)
        return
    if len(silent) == len(Queue):
        remedy = _("Start the scheduler, a worker and an executor.")
        yield Problem("no roles", _("No background work is being done."), remedy)
    elif Queue.TURNS in silent:
        remedy = _("Start one with: superagent executor")
        yield Problem("no executor", _("No executor is running, so Tickets wait."), remedy)
    elif silent:
        yield Problem("no worker", _("No worker is running, so requests wait."), _("Start one with: superagent worker"))


def in_settings() -> Iterator[Problem]:
    stored = store.current()
    if not (stored.models.for_role("eval") and stored.models.for_role("worker")):
        yield Problem("no model", _("No model is configured."), _("Set one under models.default."), "models.default")
    if not stored.names("sources"):
        yield Problem("no source", _("No Source is configured."), _("Connect a repository."), "sources")
    if stored.execution.sandbox == "none":
        what = _("Workers run without a sandbox. They can read every secret on this machine.")
        remedy = _('Set execution.sandbox to "bubblewrap".')
        yield Problem("no sandbox", what, remedy, "execution.sandbox", holds_work=False)


def _model_outages(failing: list[Work]) -> Iterator[Problem]:
    """Yields one Problem for each kind of outage that work waits for. So it ends with the outage, or with the work."""
    soon, waiting = timezone.now() + timedelta(minutes=1), list(filter(model_outage.is_waiting, failing))
    for code in OutageCause:
        works = [each for each in waiting if each.error.clauses[0] == code().clauses[0]]
        is_passing = code is OutageCause.PROVIDER_DOWN
        if any(not is_passing or each.failures >= FAILURES_IN_A_ROW or each.due_at > soon for each in works):
            remedy = Cause(max(works, key=lambda each: each.scheduled_at).error.clauses[1:]).worded()
            quiet_for = OUTAGE_ALERTED_AFTER if is_passing else timedelta()
            yield Problem(f"model {code.stored}", code().worded(), remedy, "models", quiet_for=quiet_for)


def _daily_cap(failing: list[Work]) -> Iterator[Problem]:
    refusals = daily_cap.refusals().filter(created_at__gte=daily_cap.day_began_at()).order_by("-id")
    causes = [each.error for each in failing if daily_cap.holds(each)]
    if causes := [*causes, *refusals.values_list("explanation", flat=True)[:1]]:
        what = _("Today's spending cap is reached, so work waits.")
        yield Problem("daily cap", what, daily_cap.remedy(causes[0]), daily_cap.setting(causes[0]))


def _unpriced_models() -> Iterator[Problem]:
    models = store.current().models
    in_use = filter(None, [models.for_role("eval"), models.for_role("worker")])
    for name in sorted({each.name for each in in_use if ModelRecord.of(each).needs_price}):
        what = _("The price of %(name)s is not known, so no cap on money holds for it.") % {"name": name}
        remedy = _("Enter its input and output prices, or 0 if it is free. Only tokens and steps bound it until then.")
        yield Problem(f"no price {name}", what, remedy, "models", holds_work=False)


def _failing_work(works: list[Work], explained: list[str]) -> Iterator[Problem]:
    names = {
        "eval": _("Requests cannot be evaluated (%(count)d waiting)."),
        "turn": _("Work on Tickets cannot go on (%(count)d waiting)."),
        "setup": _("A repository cannot be set up to try its tests (%(count)d waiting)."),
        "verify": _("Commits that people pushed cannot be verified (%(count)d waiting)."),
        "send": _("Messages or pull requests are not getting out (%(count)d waiting)."),
        "reread": _("Pull requests cannot be read (%(count)d waiting)."),
        "clean": _("Ended Tickets' directories cannot be removed."),
        "sync": _("An allowed list cannot be synced, so its last state stands (%(count)d waiting)."),
        "connect": _("A Source cannot connect (%(count)d waiting)."),
        "poll": _("A Source cannot be polled (%(count)d waiting)."),
    }
    other = _("Background work keeps failing (%(count)d waiting).")
    failing: dict[str, list[Cause]] = {}
    for work in works:
        has_own_problem = model_outage.is_waiting(work) or spend_caps.is_daily_cap(work.error)
        if work.failures >= FAILURES_IN_A_ROW and not has_own_problem and not any(map(work.error.includes, explained)):
            failing.setdefault(work.kind, []).append(work.error)
    for kind, errors in sorted(failing.items()):
        facts = {"count": len(errors), "example": max(errors).worded()}
        remedy = _("It is retried by itself. %(example)s") % facts
        yield Problem(f"work {kind}", names.get(kind, other) % facts, remedy, error=max(errors))


def _failing_evals() -> Iterator[Problem]:
    """Yields a Problem if the latest Evals all failed, as assessments and stop checks fail without a word to anyone."""
    last = Decision.objects.aggregate(last=Max("id"))["last"] or 0
    recent = Decision.objects.filter(id__gt=last - DECISIONS_LOOKED_AT).exclude(reasons__0=Reason.BACKTEST)
    asked = recent.filter(Q(answer__isnull=False) | Q(reasons=[Reason.EVAL_FAILED]))
    latest = list(asked.only("kind", "explanation", "created_at").order_by("-id")[:FAILURES_IN_A_ROW])
    all_failed = sum(each.kind == Decision.Kind.UNAVAILABLE for each in latest) == FAILURES_IN_A_ROW
    if all_failed and latest[0].created_at > timezone.now() - FAILED_EVALS_SHOWN_FOR:
        what = _("The latest Evals got no usable answer from the model.")
        yield Problem("evals", what, latest[0].explanation.worded(), "models")


def _failed_deliveries() -> Iterator[Problem]:
    failed = Delivery.objects.filter(outcome=Delivery.Outcome.FAILED, payload__isnull=False)
    if count := failed.count():
        what = _("Signed deliveries that could not be understood: %(count)d.") % {"count": count}
        remedy = _("They are kept whole. The list of deliveries gives the reasons, and can replay them.")
        yield Problem("deliveries", what, remedy, action="replay", holds_work=False)
