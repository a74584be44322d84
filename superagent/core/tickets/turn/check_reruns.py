"""Having a red check run again, once for each head and name: the worker's request, and the Effect that does it."""

import hashlib
from contextlib import suppress

from superagent.core.causes import WorkCause
from superagent.core.declined import Declined
from superagent.core.effects import outbox
from superagent.core.effects.actions import RerunCheck
from superagent.core.effects.models import Effect, Purpose
from superagent.core.ports.checks import Check, CheckList, Checks, CheckState
from superagent.core.ports.failures import OutsideError, Refused
from superagent.core.ports.forge import PullState
from superagent.core.tickets import locking
from superagent.core.tickets.models import Mandate, PullRequest, Ticket
from superagent.core.tickets.turn import check_reports
from superagent.core.tickets.turn.turns import holding
from superagent.work.lease import Lease
from superagent.work.wake import wake

# How long a call whose reply was lost may still take effect.
SECONDS_IN_DOUBT = 30


def request(lease: Lease, name: str) -> Effect:
    """Store the rerun of a red check of the pull request's head and return its Effect, or raise Declined."""
    ticket = Ticket.objects.get(id=int(lease.key))
    # A check of the base branch may deploy, so it is never rerun.
    if not (key := check_reports.pull_request_key(ticket)):
        raise Declined("Only a check of an open pull request can be rerun, and you have none.")
    forge = ticket.mandate.forge()
    head = forge.pull_request(key).head
    label, check = check_reports.find(forge.checks.of(head), name)
    series = hashlib.sha256(f"{ticket.mandate.workplace_id} {head} {check.name}".encode()).hexdigest()
    with holding(lease) as ticket:
        earlier = Effect.objects.filter(thread=ticket.mandate.trigger.thread_id, allowance__contains=series)
        if waiting := earlier.filter(state=Effect.State.PENDING).first():
            return waiting
        if earlier.filter(state=Effect.State.SENT).exists():
            raise Declined(f"A check of that name was rerun once already on {head}, which is the limit.")
        if check.state is not CheckState.FAILED:
            raise Declined(f"Only a failed check can be rerun, and {label!r} is {check.state}.")
        if not check.rerun_handle:
            raise Declined(f"{label!r} cannot be rerun from here: only the service that reported it can do that.")
        action = RerunCheck(pull_key=key, sha=head, name=check.name, handle=check.handle, ended=check.ended)
        # A rerun that was refused has not used up the one. Each has its own lane, as it may wait long for its run.
        allowance, lane = f"{series}:{ticket.id}:{earlier.count()}", f"ticket {ticket.id} to check {series[:16]}"
        outbox.enqueue(action, Purpose.RERUN, allowance, about=ticket.mandate.trigger, ticket_id=ticket.id, lane=lane)
        return earlier.latest("id")


def rerun(effect: Effect, action: RerunCheck, lease: Lease) -> None:
    """Do the Effect. Every attempt looks first, and reruns only the very failure that the worker meant."""
    assert effect.ticket_id, "only a worker asks for a rerun"
    forge = Mandate.objects.get(pk=effect.ticket_id).forge()
    pull = forge.pull_request(action.pull_key)
    # A run of an old head could cancel that of the new one.
    if pull.state is not PullState.OPEN or pull.head != action.sha:
        with lease.atomic(), locking.changing(effect.ticket_id):
            outbox.cancel(Effect.objects.filter(id=effect.id))
        return
    found = forge.checks.of(action.sha)
    if found.gaps and not found.checks:
        raise Refused(" ".join(found.gaps))
    meant = (each for each in found.failed if each.name == action.name and each.is_result(action.handle, action.ended))
    if not (check := next(meant, None)) and effect.attempts == 1:
        raise Refused("It no longer fails in that way, or someone else has rerun it.")
    if check:
        with lease.atomic(), locking.changing(effect.ticket_id):
            if not outbox.delay_retry(effect, SECONDS_IN_DOUBT):
                return
        if not forge.checks.rerun(check):
            if outbox.is_too_old(effect):
                raise Refused(WorkCause.RUN_STILL_GOING())
            with lease.atomic(), locking.changing(effect.ticket_id):
                outbox.postpone(effect, WorkCause.RUN_STILL_GOING(), at_least_seconds=0)
            return
        _rerun_namesakes(forge.checks, check, found)
    with lease.atomic(), locking.changing(effect.ticket_id):
        outbox.mark_sent(effect)
        for row in PullRequest.objects.filter(ticket=effect.ticket_id, head_sha=action.sha):
            row.red_checks = [name for name in row.red_checks if name != action.name]  # so nobody is told that it is
            row.save(update_fields=["red_checks"])
            wake("reread", row.id)


def _rerun_namesakes(checks: Checks, check: Check, found: CheckList) -> None:
    """Two failures share a name, and so one rerun, when a workflow runs both for the push and for the pull request."""
    for other in found.failed:
        if other.name == check.name and other.rerun_handle not in {"", check.rerun_handle}:
            with suppress(OutsideError):
                checks.rerun(other)
