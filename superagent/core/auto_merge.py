"""Doing the Effects that enable and withdraw auto-merge. They share a lane with pushes, so none overtakes another."""

from superagent.config.causes import Cause
from superagent.core.effects import outbox
from superagent.core.effects.actions import EnableMerge, WithdrawMerge
from superagent.core.effects.models import Effect
from superagent.core.ports.failures import Gone, Refused
from superagent.core.ports.forge import Forge
from superagent.core.tickets import locking
from superagent.core.tickets.merge import approvals
from superagent.core.tickets.models import PullRequest
from superagent.core.tickets.speech import wording
from superagent.core.tickets.stage import Stage
from superagent.work.lease import Lease
from superagent.work.wake import wake


def change(effect: Effect, action: EnableMerge | WithdrawMerge, lease: Lease) -> None:
    if isinstance(action, EnableMerge):
        _enable(effect, action, lease)
    else:
        withdraw(lease, id=action.pull)


def _enable(effect: Effect, action: EnableMerge, lease: Lease) -> None:
    """Enable auto-merge if the merge rule still holds, as the Effect may have waited long. Otherwise withdraw it."""
    pull = PullRequest.objects.select_related("thread__source", "ticket__mandate").get(id=action.pull)
    forge = pull.ticket.mandate.forge()
    if not (forge.merger and approvals.may_merge(pull, forge, action.sha)):
        withdraw(lease, id=pull.id)
        return
    if pull.auto_merge_head == action.sha:
        return  # auto-merge is on already, or a person has turned it off
    if not _still_ready(effect, pull, lease):
        return
    key, merger = pull.thread.key, forge.merger
    if not merger.enable(key, action.sha):
        if not approvals.is_all_clear(merger, key, forge.checks.of(action.sha)):
            _record(lease, pull, auto_merge=False)  # so that a merge that a person starts is not withdrawn
        elif _still_ready(effect, pull, lease):
            merger.merge(key, action.sha)
    if _is_on(forge, key):
        _record(lease, pull, auto_merge_head=action.sha)
    with lease.atomic():
        wake("reread", pull.id)  # the pull request may be merged already


def _still_ready(effect: Effect, pull: PullRequest, lease: Lease) -> bool:
    with lease.atomic(), locking.changing(pull.ticket_id) as ticket:
        if ticket.stage != Stage.REVIEW or not outbox.delay_retry(effect, 0):
            return False
        # Recorded before the call, so that auto-merge is withdrawn if the Ticket stops being ready from here on.
        PullRequest.objects.filter(id=pull.id).update(auto_merge=True)
    return True


def withdraw(lease: Lease, **which: int | None) -> None:
    """Turn auto-merge off, and return only once it is off, so that a push that follows cannot be merged unseen."""
    for pull in PullRequest.objects.filter(auto_merge=True, **which):
        try:
            forge = pull.ticket.mandate.forge()
            if pull.auto_merge_head and _is_on(forge, pull.thread.key):
                _record(lease, pull, auto_merge_head="")  # first, or a lost reply would look like a person's act
            forge.withdraw_auto_merge(pull.thread.key)
        except (Gone, Refused) as error:
            raise Refused(Cause(wording.AUTO_MERGE_STILL_ON.format(url=pull.url), error)) from error
        _record(lease, pull, auto_merge=False)


def _is_on(forge: Forge, thread_key: str) -> bool:
    """Returns whether the Forge will merge the pull request by itself, through auto-merge or from its merge queue."""
    return forge.pull_request(thread_key).auto_merge or bool(forge.merger and forge.merger.is_queued(thread_key))


def _record(lease: Lease, pull: PullRequest, **fields: object) -> None:
    with lease.atomic(), locking.changing(pull.ticket_id):
        PullRequest.objects.filter(id=pull.id).update(**fields)
