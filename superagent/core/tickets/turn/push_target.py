"""Where a Ticket's commits may go, and whether a fork's commits may go with them."""

import re
from dataclasses import dataclass

from policy import versions
from policy.gate import Standing
from superagent.config.causes import Cause
from superagent.core.ports.events import Actor
from superagent.core.ports.forge import Contribution, Fork, PullState
from superagent.core.tickets import locking
from superagent.core.tickets.inbox import inputs
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.speech.wording import WhySeparate
from superagent.work.lease import Lease

# Many teams leave these unprotected, and still expect every change to reach them through a review.
_LONG_LIVED = re.compile(
    r"main|master|trunk|dev|develop|development|next|stable|staging|prod|production"
    r"|(releases?|stable|support|maintenance)/.+|(release|stable)(-v?[0-9].*)?",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class PushTarget:
    base_branch: str  # the base of the pull request that gets the commits
    pull_branch: str = ""
    why_separate: str = ""


def target_for(pull: Contribution, *, default_branch: str, is_inferred: bool) -> PushTarget:
    if pull.state is not PullState.OPEN:
        return PushTarget(pull.base, why_separate=WhySeparate.ORIGINAL_ENDED(state=pull.state))
    if pull.fork and pull.fork.url and not is_inferred:
        return PushTarget(pull.base, pull_branch=pull.fork.branch)
    if not pull.branch:
        return PushTarget(pull.base, why_separate=WhySeparate.FROM_A_FORK())
    if pull.is_protected or pull.branch == default_branch or _LONG_LIVED.fullmatch(pull.branch):
        return PushTarget(pull.branch, why_separate=WhySeparate.SHARED_BRANCH(branch=pull.branch))
    if is_inferred:
        return PushTarget(pull.branch, why_separate=WhySeparate.NOT_ASKED_TO_PUSH())
    return PushTarget(pull.base, pull_branch=pull.branch)


def current(ticket: Ticket, pull: Contribution | None, *, default_branch: str) -> PushTarget:
    """Returns the target as things stand. `pull` is the pull request on which the Ticket was asked for, if any."""
    why = Cause(ticket.why_separate)
    if (own := ticket.open_pull_request) and own.opened_by_agent:
        return PushTarget(own.base or ticket.base_branch, why_separate=why)
    if not pull:
        return PushTarget(default_branch)
    now = target_for(pull, default_branch=default_branch, is_inferred=ticket.mandate.is_inferred)
    if now.pull_branch and why and (ticket.branch or why.has(WhySeparate.FORK_REFUSED)):
        return PushTarget(now.base_branch, why_separate=why)
    return now


def contribution_of(ticket: Ticket) -> Contribution | None:
    """Returns the pull request on which the Ticket was asked for, if any, as the Forge has it now."""
    return ticket.mandate.forge().contribution(ticket.thread.facts) if ticket.began_in_its_repository else None


def may_copy(ticket: Ticket, fork: Fork, head: str) -> bool:
    """Whether a fork's commits up to `head` may go on a branch of the repository, where CI gives them its secrets."""
    source, policy = ticket.mandate.workplace, versions.current().policy

    def is_listed_person(actor: Actor) -> bool:
        return not actor.is_agent and source.standing_of(actor, policy) is Standing.LISTED

    if ticket.is_unasked:
        return False
    if all(map(is_listed_person, fork.people)):
        return True
    return any(map(is_listed_person, ticket.mandate.forge().approvers(ticket.thread.key, head)))


def record(ticket: Ticket, lease: Lease, target: PushTarget, *, sha: str, note: str) -> None:
    """Store the target and the base commit, also in the caller's copy of the Ticket, and tell the worker."""
    with lease.atomic(), locking.changing(ticket.id) as locked:
        if locked.branch == locked.pull_branch != target.pull_branch:
            locked.branch = ""
        locked.base_branch, locked.base_sha = target.base_branch, sha
        locked.pull_branch, locked.why_separate = target.pull_branch, target.why_separate
        if note:
            inputs.leave_note(locked, note)
    ticket.refresh_from_db(fields=["base_branch", "base_sha", "pull_branch", "why_separate", "branch"])
