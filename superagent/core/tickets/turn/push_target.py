"""Where a Ticket that was asked for on a pull request starts, and where its commits may go."""

import re
from dataclasses import dataclass

from superagent.core.ports.forge import Contribution, PullState
from superagent.core.tickets.inbox import inputs
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.speech.wording import WhySeparate
from superagent.core.tickets.turn.turns import holding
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
    if not pull.branch:
        return PushTarget(pull.base, why_separate=WhySeparate.FROM_A_FORK())
    if pull.is_protected or pull.branch == default_branch or _LONG_LIVED.fullmatch(pull.branch):
        return PushTarget(pull.branch, why_separate=WhySeparate.SHARED_BRANCH(branch=pull.branch))
    if is_inferred:
        return PushTarget(pull.branch, why_separate=WhySeparate.NOT_ASKED_TO_PUSH())
    return PushTarget(pull.base, pull_branch=pull.branch)


def contribution_of(ticket: Ticket) -> Contribution | None:
    """Returns the pull request on which the Ticket was asked for, if any, as the Forge has it now."""
    return ticket.mandate.forge().contribution(ticket.thread.facts) if ticket.began_in_its_repository else None


def record(lease: Lease, target: PushTarget, *, sha: str, note: str) -> None:
    with holding(lease) as ticket:
        if ticket.branch == ticket.pull_branch:
            ticket.branch = ""
        ticket.base_branch, ticket.base_sha = target.base_branch, sha
        ticket.pull_branch, ticket.why_separate = target.pull_branch, target.why_separate
        inputs.leave_note(ticket, note)
