"""Committing a Decision: once, by the current holder, under the Policy that it was made with."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import F

from policy import versions
from superagent.core.evals.batch import Batch
from superagent.core.evals.models import Decision, Reason
from superagent.core.ports import Action, Reaction, Routing, Snapshot, Workplace
from superagent.core.threads.models import Candidate
from superagent.core.threads.record import lock_threads
from superagent.core.tickets import speaking
from superagent.core.tickets.opening import open_ticket
from superagent.work.lease import Lease

CANNOT_START = "I can't start on this: something is wrong on my side. The team's panel shows what it is."


class Outdated(Exception):
    """The Policy changed during the Eval, or a Ticket took one of its messages. It has to run again."""


def count_try(batch: Batch, lease: Lease) -> None:
    """Counted before the call, so that an Eval that kills its process is not tried for ever."""
    with _committing(batch, lease):
        batch.rows.update(tries=F("tries") + 1)


def decide(batch: Batch, lease: Lease, routing: Routing, snapshot: Snapshot, workplace: Workplace) -> None:
    with _committing(batch, lease):
        # A request that failed earlier was in this snapshot, so it needs no person any more.
        batch.thread.candidates.filter(state=Candidate.State.UNAVAILABLE).update(state=Candidate.State.DECIDED)
        batch.move_to(Candidate.State.DECIDED)
        match routing.action:
            case Action.ACCEPT:
                ticket = open_ticket(
                    batch.request,
                    batch.thread,
                    routing=routing,
                    snapshot=snapshot,
                    workplace=workplace,
                    version=batch.version,
                )
                batch.record(Decision.Kind.ACCEPT, Reason.EXPLICIT_REQUEST, explanation=routing.reason, ticket=ticket)
            case Action.IGNORE:
                batch.record(Decision.Kind.IGNORE, Reason.NO_WORK_REQUESTED, explanation=routing.reason)
        accepted = routing.action is Action.ACCEPT
        for candidate in batch.candidates:
            if candidate.trigger.is_addressed or (accepted and candidate == batch.request):
                speaking.react(candidate.trigger, Reaction.ACCEPTED if accepted else Reaction.NOTED)


def record_unavailable(
    batch: Batch, lease: Lease, reason: Reason, explanation: str, notice: str = CANNOT_START
) -> None:
    """No judgement could be had. Whoever addressed the agent is told so once, and a person sees it in the queue."""
    with _committing(batch, lease):
        batch.move_to(Candidate.State.UNAVAILABLE)
        batch.record(Decision.Kind.UNAVAILABLE, reason, explanation=explanation)
        if batch.request.trigger.is_addressed:
            speaking.say_cannot_start(batch.request.trigger, notice)


@contextmanager
def _committing(batch: Batch, lease: Lease) -> Iterator[None]:
    with lease.atomic():
        lock_threads([batch.thread.id])
        still_waiting = batch.rows.filter(state=Candidate.State.WAITING).count() == len(batch.candidates)
        if not still_waiting or versions.current() != batch.version:
            raise Outdated
        yield
