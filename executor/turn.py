"""One turn: a Ticket's Assignment, from taking a slot to handing off."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from executor.acp.failures import AgentFailure, AgentMissing
from executor.causes import ExecutorCause
from executor.context.ticket_task import TicketTask
from executor.environment.setup.prepare import PrepareFailed
from executor.llm import outages
from executor.llm.failures import Fault, ModelFailure
from executor.sandbox.bubblewrap import CannotStart
from executor.tools.publish import interrupted
from executor.workers import worker_for
from executor.workspace import allowed_hosts
from executor.workspace.ready_clone import open_workspace
from superagent.config.causes import Cause
from superagent.core.ports.failures import Gone, Refused, RetryLater
from superagent.core.ports.model_outage import ModelUnavailable
from superagent.core.tickets.lifecycle import after_restore
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.speech import wording
from superagent.core.tickets.spend_caps import DailyCapReached, TicketCapReached
from superagent.core.tickets.stage import Status
from superagent.core.tickets.turn import competitors, turns
from superagent.work import database_outage
from superagent.work.lease import Interrupted, Lease
from superagent.work.pause import Paused
from superagent.work.run import Postponed

DAILY_CAP_SECONDS = 60


def take_turn(lease: Lease) -> None:
    """Run a Ticket's turn. An unhandled error leaves the Assignment running, and the next turn counts it as a crash."""
    if not (ticket := turns.begin(lease)):
        return
    excused = database_outage.excusing_outage(lease, partial(turns.suspend, lease))
    with excused, _put_off_if_it_must_wait(lease), _handed_over_if_it_fails(lease):
        turns.require_stops_checked(lease)
        outages.require_model("worker", lease)
        after_restore.find_own_pull_request(ticket)
        if ticket.is_open and (ticket.base_sha or not competitors.give_way(ticket, lease)):
            _work(ticket, lease)
            allowed_hosts.go_on_if_allowed_meanwhile(lease)


def _work(ticket: Ticket, lease: Lease) -> None:
    worker = worker_for(ticket.mandate.forge().settings)
    with open_workspace(ticket, lease, host_ports=worker.host_ports, shown=worker.shown) as workspace:
        if not interrupted.finish(workspace):
            worker.work(TicketTask(workspace))


@contextmanager
def _put_off_if_it_must_wait(lease: Lease) -> Iterator[None]:
    try:
        yield
    except Paused:
        turns.requeue(lease)
        raise
    except Interrupted:
        turns.suspend(lease)
        raise
    except RetryLater as error:
        turns.requeue(lease)
        raise Postponed(error, error.seconds) from error
    except ModelUnavailable as outage:
        turns.requeue(lease)
        if outage.is_long:
            turns.tell_of_outage(lease)
        raise Postponed(outage, outage.seconds) from outage
    except DailyCapReached as cap:
        turns.requeue(lease, notice=wording.AT_DAILY_CAP)
        raise Postponed(cap, DAILY_CAP_SECONDS) from cap
    except CannotStart as error:
        reason = Cause(ExecutorCause.NO_SANDBOX(), error)
        turns.requeue(lease, notice=wording.NO_SANDBOX, error=reason)
        raise Postponed(reason) from error


@contextmanager
def _handed_over_if_it_fails(lease: Lease) -> Iterator[None]:
    try:
        yield
    except PrepareFailed as failure:
        turns.give_up(lease, str(failure), Status.FAILED, detail=failure.log)
    except AgentMissing as failure:
        turns.give_up(lease, str(failure), Status.FAILED, detail=failure.detail)
    except (Gone, Refused) as error:
        turns.give_up(lease, str(error))
    except TicketCapReached as cap:
        turns.block_at_cap(lease, str(cap))
    except ModelFailure as failure:
        turns.fail(lease, _told_of(failure), detail=str(failure))
    except AgentFailure as failure:
        turns.fail(lease, str(failure), detail=failure.detail)


def _told_of(failure: ModelFailure) -> str:
    """Returns what the requester is told. The provider's own words may name internal addresses."""
    match failure.fault:
        case Fault.TOO_LONG:
            return wording.CONTEXT_TOO_SMALL
        case Fault.LIMIT if room := failure.detail.parameters_of(ExecutorCause.OUT_OF_ROOM):
            return wording.OUT_OF_ROOM.format(tokens=room["tokens"])
        case Fault.LIMIT | Fault.REFUSED if not failure.detail.has(ExecutorCause.NO_MODEL):
            return wording.MODEL_REFUSED
    return wording.NO_ANSWER_FROM_MODEL
