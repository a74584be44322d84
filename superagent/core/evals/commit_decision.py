"""Committing an Eval's Decision: once, by the lease's current holder, under the Policy that the Eval began with."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import F

from policy import versions
from superagent.core.evals.batch import Batch, ModelTask
from superagent.core.evals.models import Decision, Reason
from superagent.core.evals.snapshot import EvalView
from superagent.core.threads import correlations
from superagent.core.threads.models import Candidate, Thread
from superagent.core.tickets import locking
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.speech import agent_messages, wording
from superagent.work.lease import Lease


class Outdated(Exception):
    """What the Eval was asked about has changed since, so the Eval has to run again."""


@contextmanager
def committing(
    batch: Batch, lease: Lease, view: EvalView | None = None, named: Ticket | None = None
) -> Iterator[Thread]:
    """Yield the batch's Thread in a transaction, locked along with the `named` Ticket's Threads. Raises Outdated."""
    with lease.atomic():
        thread = locking.lock_thread(batch.thread.id, tickets=[named.id] if named else [])
        if versions.current() != batch.version or not _still_waits(batch):
            raise Outdated
        if view and batch.task is not ModelTask.STOP_CHECK:
            source_changed = not thread.is_switched_on() or thread.workplace() != view.workplace
            if source_changed or any(thread.has_stopped(each.trigger) for each in batch.candidates):
                raise Outdated
            correlations.link(thread, view.references)
        yield thread


def count_try(batch: Batch, lease: Lease) -> None:
    """Count a try before the model is called, so that an Eval that kills its process is not tried for ever."""
    with committing(batch, lease):
        batch.rows.update(tries=F("tries") + 1)


def record_unavailable(
    batch: Batch, lease: Lease, reason: Reason, explanation: str, notice: str = wording.CANNOT_START
) -> None:
    """Record that the batch could not be judged. Only explicit requests that no Ticket has then wait for a person."""
    with committing(batch, lease):
        batch.record(Decision.Kind.UNAVAILABLE, reason, explanation=explanation)
        if batch.task is not ModelTask.ROUTING:
            batch.move_to(Candidate.State.OWNED if batch.task is ModelTask.STOP_CHECK else Candidate.State.DECIDED)
            return
        batch.move_to(Candidate.State.UNAVAILABLE)
        if batch.request.trigger.is_addressed:
            agent_messages.say_cannot_start(batch.request.trigger, notice)


def _still_waits(batch: Batch) -> bool:
    if batch.task is ModelTask.STOP_CHECK:
        return batch.rows.filter(state=Candidate.State.OWNED, may_stop=True).count() == len(batch.candidates)
    return batch.rows.filter(state=Candidate.State.WAITING).count() == len(batch.candidates)
