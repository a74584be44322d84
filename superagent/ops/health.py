"""Whether the system works, and what is wrong when it does not."""

from collections.abc import Iterator
from dataclasses import dataclass

import redis
from django.db import Error as DatabaseError
from django.db.models import Count, Max
from django.utils.translation import gettext as _

from superagent.config import store
from superagent.core.threads.models import Delivery
from superagent.work import broker
from superagent.work.models import Work
from superagent.work.queues import Queue

FAILURES_IN_A_ROW = 3


@dataclass(frozen=True)
class Problem:
    what: str
    remedy: str


def is_ready() -> bool:
    """The database answers, and on every queue a message went from the scheduler through Redis to a worker."""
    try:
        Work.objects.exists()
        return not broker.silent_queues()
    except (DatabaseError, redis.RedisError):
        return False


def problems() -> list[Problem]:
    return [*_roles(), *_settings(), *_failing_work(), *_failed_deliveries()]


def _roles() -> Iterator[Problem]:
    try:
        silent = broker.silent_queues()
    except redis.RedisError:
        yield Problem(_("Redis does not answer."), _("Start it. Requests are stored meanwhile, and nothing is lost."))
        return
    if len(silent) == len(Queue):
        yield Problem(_("No background work is being done."), _("Start the scheduler, a worker and an executor."))
    elif Queue.TURNS in silent:
        yield Problem(_("No executor is running, so Tickets wait."), _("Start one with: superagent executor"))
    elif silent:
        yield Problem(_("No worker is running, so requests wait."), _("Start one with: superagent worker"))


def _settings() -> Iterator[Problem]:
    stored = store.current()
    if not (stored.models.for_role("eval") and stored.models.for_role("worker")):
        yield Problem(_("No model is configured."), _("Apply a configuration with a [models.default] table."))
    if not stored.names("sources"):
        yield Problem(_("No Source is configured."), _("Apply a configuration that names a repository."))
    if stored.execution.sandbox == "none":
        yield Problem(
            _("Workers run without a sandbox. They can read every secret on this machine."),
            _('Set execution.sandbox to "bubblewrap".'),
        )


def _failing_work() -> Iterator[Problem]:
    names = {
        "eval": _("Requests cannot be evaluated (%(count)d waiting)."),
        "turn": _("Work on Tickets cannot go on (%(count)d waiting)."),
        "send": _("Messages or pull requests are not getting out (%(count)d waiting)."),
        "connect": _("A Source cannot connect (%(count)d waiting)."),
    }
    failing = Work.objects.filter(failures__gte=FAILURES_IN_A_ROW).values("kind").order_by("kind")
    for kind in failing.annotate(count=Count("id"), example=Max("error")):
        yield Problem(names[kind["kind"]] % kind, _("It is retried by itself. %(example)s") % kind)


def _failed_deliveries() -> Iterator[Problem]:
    failed = Delivery.objects.filter(outcome=Delivery.Outcome.FAILED, payload__isnull=False)
    if count := failed.count():
        yield Problem(
            _("Signed deliveries that could not be understood: %(count)d.") % {"count": count},
            _("They are kept whole. The API's list of deliveries gives the reasons."),
        )
