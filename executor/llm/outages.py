"""A model that fails everyone. All work waits, and one tiny request at a time finds out whether the outage is over."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone
from pydantic_ai import ModelRequest

from executor.llm.failures import Fault, ModelFailure
from executor.llm.metered_calls import Llm, open_llm
from executor.llm.prompt import Prompt
from executor.llm.reservations import Payer
from executor.models import ModelRecord
from superagent.config import store
from superagent.config.causes import Cause
from superagent.config.redaction import fit_to_store
from superagent.config.schema import ModelRole
from superagent.core.ports import model_outage
from superagent.core.ports.model_outage import ModelUnavailable
from superagent.core.tickets.spend_caps import DailyCapReached, Share, is_daily_cap
from superagent.work import shared_waits
from superagent.work.lease import Lease

PROBE_SECONDS = 45
SHORTEST_WAIT, LONGEST_WAIT = 2, 30  # between two probes, in seconds
LONGEST_ASKED_WAIT = 900
# If nothing has tried the model for this long after a wait, the next failure begins another outage.
FORGOTTEN_AFTER = timedelta(minutes=5)

PROBE = Prompt("Answer with one word.", [ModelRequest.user_text_prompt("Are you there?")], most_output=16)


def require_model(role: ModelRole, lease: Lease) -> None:
    """Raises ModelUnavailable during an outage of the role's model. Finding out costs a Ticket nothing."""
    if not (settings := store.current().models.for_role(role)) or not (record := ModelRecord.of(settings)).outage:
        return
    if seconds := shared_waits.take_turn(record.key, timedelta(seconds=PROBE_SECONDS)):
        raise _waiting(record, record.outage, seconds)
    if failure := _failure_of_probe(role, lease):
        raise _begin(record, failure, ends_probe=True)
    end(record, lease)


def judge(llm: Llm, failure: ModelFailure) -> ModelFailure:
    """Raises ModelUnavailable if work should wait. Otherwise returns the failure as one of this request's own."""
    if not failure.may_be_outage:
        return failure
    if everyones := failure if failure.is_surely_outage else _failure_of_probe(llm.role, llm.lease):
        # If this work has waited already and been let through, only requests like its own may be refused.
        is_alone = failure.is_surely_outage and model_outage.is_waiting(llm.lease.work)
        raise _begin(ModelRecord.of(llm.settings), everyones, is_alone=is_alone) from failure
    return ModelFailure(Fault.ONLY_THIS, failure.detail)


def note_answer(llm: Llm) -> None:
    """A real answer shows that the outage is over for this work too. A tiny one does not: credit may be too low."""
    if model_outage.is_waiting(llm.lease.work):
        llm.lease.forget_failures()
        ModelRecord.of(llm.settings).change(failing_since=None)
    elif is_daily_cap(llm.lease.work.error):  # and that the day's cap has room again
        llm.lease.forget_failures()


def end(record: ModelRecord, lease: Lease) -> None:
    with transaction.atomic():
        record.change(outage="")
        shared_waits.end(record.key)
    model_outage.wake_waiting(but=lease.work)


def _failure_of_probe(role: ModelRole, lease: Lease) -> ModelFailure | None:
    with open_llm(role, lease, Payer(Share.ALL)) as llm:
        try:
            llm.ask(PROBE, timeout_seconds=PROBE_SECONDS)
        except ModelFailure as failure:
            return failure if failure.may_be_outage else None
        except DailyCapReached:  # then only stop checks go out, and their own calls will tell
            pass
    return None


def _begin(
    record: ModelRecord, failure: ModelFailure, *, ends_probe: bool = False, is_alone: bool = False
) -> ModelUnavailable:
    """Begin an outage or lengthen it. The longer it has lasted, the longer the wait. With `is_alone`, others go on."""
    now, cause = timezone.now(), fit_to_store(failure)
    goes_on = record.failing_since and record.retry_at and now < record.retry_at + FORGOTTEN_AFTER
    since = record.failing_since if goes_on and record.failing_since else now
    backoff = min(max((now - since).total_seconds() / 2, SHORTEST_WAIT), LONGEST_WAIT)
    seconds = max(backoff, min(failure.retry_after or 0, LONGEST_ASKED_WAIT))
    until = now + timedelta(seconds=seconds)
    with transaction.atomic():
        record.change(failing_since=since, retry_at=until)  # this locks the record before the wait, as `end` does
        if ends_probe:
            shared_waits.end(record.key)
        if not is_alone:
            record.change(outage=cause)
            until = shared_waits.hold(record.key, until, cause).until
    return _waiting(record, cause, (until - now).total_seconds())


def _waiting(record: ModelRecord, cause: Cause, seconds: float) -> ModelUnavailable:
    lasted = timezone.now() - record.failing_since if record.failing_since else timedelta()
    return ModelUnavailable(cause, seconds, lasted)
