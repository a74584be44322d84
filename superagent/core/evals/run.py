"""One Eval, from the batch to its Decision."""

from superagent.config import store
from superagent.core import ports
from superagent.core.evals import decide
from superagent.core.evals.batch import Batch, next_batch
from superagent.core.evals.models import Reason
from superagent.core.evals.snapshot import take_snapshot
from superagent.core.ports import Action, NoAnswer, RetryLater
from superagent.core.tickets.spend import DailyCapReached
from superagent.work import broker
from superagent.work.lease import Lease
from superagent.work.run import Postponed

MOST_TRIES = 3


def evaluate_thread(lease: Lease) -> float | None:
    """Decide everything that waits in the Thread. Triggers that arrive during an Eval form the next batch."""
    with broker.lock(f"eval:{lease.key}", lease) as locked:
        if not locked:
            return 1
        while batch := next_batch(lease):
            try:
                _evaluate(batch, lease)
            except decide.Outdated:
                batch.rows.update(tries=0)
    return None


def _evaluate(batch: Batch, lease: Lease) -> None:
    tries = batch.request.tries + 1
    if tries > MOST_TRIES:
        decide.record_unavailable(batch, lease, Reason.EVAL_FAILED, "The Eval was interrupted three times.")
        return
    workplace = batch.thread.source.port.workplace(batch.thread.source_id)
    try:
        snapshot = take_snapshot(batch, workplace)
    except RetryLater as outage:
        raise Postponed(str(outage), outage.seconds) from outage
    decide.count_try(batch, lease)
    try:
        routing = ports.assessor().route(snapshot, list(Action), lease, store.current().execution.eval_timeout_seconds)
    except DailyCapReached as cap:
        decide.record_unavailable(batch, lease, Reason.DAILY_CAP, str(cap), notice=cap.notice)
    except NoAnswer as failure:
        if tries < MOST_TRIES:
            raise Postponed(str(failure)) from failure
        decide.record_unavailable(batch, lease, Reason.EVAL_FAILED, str(failure))
    else:
        decide.decide(batch, lease, routing, snapshot, workplace)
