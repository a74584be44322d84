"""One turn: a Ticket's Assignment, from taking a slot to handing off."""

from executor.builtin.worker import work
from executor.llm import ModelFailure
from executor.sandbox.bubblewrap import CannotStart
from executor.workspace import open_workspace
from superagent.core.ports import Gone, Refused, RetryLater
from superagent.core.tickets import turns
from superagent.core.tickets.spend import DailyCapReached, TicketCapReached
from superagent.work.lease import Interrupted, Lease
from superagent.work.run import Postponed

DAILY_CAP_SECONDS = 60
NO_SANDBOX = "I can't start on this yet: my sandbox does not work. I will start as soon as the team has repaired it."


def take_turn(lease: Lease) -> None:
    """An error that is not handled here leaves the Assignment running, and the next turn counts it as a crash."""
    if not (ticket := turns.begin(lease)):
        return
    try:
        with open_workspace(ticket, lease) as workspace:
            work(workspace)
    except Interrupted:
        turns.suspend(lease)
        raise
    except RetryLater as outage:
        turns.requeue(lease)
        raise Postponed(str(outage), outage.seconds) from outage
    except DailyCapReached as cap:
        turns.requeue(lease, notice=cap.notice)
        raise Postponed(str(cap), DAILY_CAP_SECONDS) from cap
    except CannotStart as error:
        reason = f"The sandbox cannot start: {error}"
        turns.requeue(lease, notice=NO_SANDBOX, error=reason)
        raise Postponed(reason) from error
    except (Gone, Refused) as error:
        turns.give_up(lease, str(error))
    except TicketCapReached as cap:
        turns.block_at_cap(lease, str(cap))
    except ModelFailure as failure:
        turns.fail(lease, "The model gave no answer. Reply here to try again.", detail=str(failure))
