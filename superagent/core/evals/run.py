"""One Eval, from the batch to its Decision."""

from contextlib import suppress
from functools import partial
from typing import NoReturn

from policy import versions
from superagent.config.causes import Cause
from superagent.core.causes import WorkCause
from superagent.core.evals import assess_inferred, commit_decision, route_explicit
from superagent.core.evals.batch import Batch, ModelTask
from superagent.core.evals.batch_selection import next_batch
from superagent.core.evals.models import Reason
from superagent.core.evals.snapshot import read_view
from superagent.core.ports.assessor import NoAnswer, Unanswerable, assessor
from superagent.core.ports.failures import RetryLater
from superagent.core.ports.model_outage import ModelUnavailable
from superagent.core.threads.models import Candidate
from superagent.core.tickets.speech import agent_messages, wording
from superagent.core.tickets.spend_caps import DailyCapReached
from superagent.work import broker, database_outage
from superagent.work.claim import is_excused
from superagent.work.lease import Interrupted, Lease, stopping
from superagent.work.pause import Paused, is_paused
from superagent.work.run import Postponed
from superagent.work.wake import wake

MOST_TRIES = 3

_JUDGES = {
    ModelTask.STOP_CHECK: route_explicit.check_for_stop,
    ModelTask.ROUTING: route_explicit.route,
    ModelTask.ASSESSMENT: assess_inferred.assess,
}


def evaluate_thread(lease: Lease) -> float | None:
    """Decide everything that waits in the Thread. Triggers that arrive during an Eval form the next batch."""
    with broker.lock(f"eval:{lease.key}", lease) as locked:
        if not locked:
            return 1
        if is_excused(lease.work):
            _take_back_cut_try(lease)
        while not is_paused():
            if not (batch := next_batch(lease)):
                return None
            try:
                with database_outage.excusing_outage(lease, partial(_take_back_try, batch)):
                    _evaluate(batch, lease)
            except commit_decision.Outdated:
                _forgive_tries(batch)
            except ModelUnavailable as outage:
                _wait_out(outage, batch, lease)
            except Interrupted as interruption:
                if _policy_changed(batch):
                    _forgive_tries(batch)
                elif stopping.is_set() or isinstance(interruption, Paused):
                    _take_back_try(batch)
                raise
    return 0


def _evaluate(batch: Batch, lease: Lease) -> None:
    assert batch.task, "only a batch with a task waits for a model"
    lease.check()
    tries = batch.request.tries + 1
    if tries > MOST_TRIES:
        commit_decision.record_unavailable(batch, lease, Reason.EVAL_FAILED, WorkCause.EVAL_INTERRUPTED())
        return
    assessor().require_model(lease)
    try:
        view = read_view(batch)
    except RetryLater as error:
        raise Postponed(error, error.seconds) from error
    commit_decision.count_try(batch, lease)
    try:
        with lease.unless(lambda: _policy_changed(batch)):
            _JUDGES[batch.task](batch, view, lease)
    except DailyCapReached as cap:
        commit_decision.record_unavailable(batch, lease, Reason.DAILY_CAP, Cause(cap), notice=wording.AT_DAILY_CAP)
        if batch.task is ModelTask.ROUTING:
            wake("uncap", "requests")
    except NoAnswer as failure:
        if tries < MOST_TRIES and not isinstance(failure, Unanswerable):
            raise Postponed(failure) from failure
        commit_decision.record_unavailable(batch, lease, Reason.EVAL_FAILED, Cause(failure))
    if lease.work.error:  # it is not about the next batch
        lease.forget_failures()


def _wait_out(outage: ModelUnavailable, batch: Batch, lease: Lease) -> NoReturn:
    _take_back_try(batch)
    if outage.is_long and batch.task is ModelTask.ROUTING and batch.request.trigger.is_addressed:
        with suppress(commit_decision.Outdated), commit_decision.committing(batch, lease):
            agent_messages.say_model_is_out(batch.request.trigger)
    raise Postponed(outage, outage.seconds) from outage


def _policy_changed(batch: Batch) -> bool:
    return versions.current() != batch.version


def _forgive_tries(batch: Batch) -> None:
    for candidate in batch.candidates:  # row by row, because their Thread is not locked here
        batch.rows.filter(pk=candidate.pk).update(tries=0)


def _take_back_cut_try(lease: Lease) -> None:
    """Uncount the try that was under way when the whole installation went down."""
    tried = Candidate.objects.filter(thread=int(lease.key), tries__gt=0)
    for candidate in tried:
        tried.filter(pk=candidate.pk).update(tries=candidate.tries - 1)


def _take_back_try(batch: Batch) -> None:
    for candidate in batch.candidates:
        batch.rows.filter(pk=candidate.pk, tries=candidate.tries + 1).update(tries=candidate.tries)
