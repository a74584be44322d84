"""Choosing the commit that a Ticket starts from, and keeping up with a fork on whose pull request it was asked for."""

import shlex
from pathlib import Path

from executor.git import mirror
from executor.git.command import resolve
from executor.publishing import route
from superagent.core.ports.failures import Refused
from superagent.core.ports.forge import Contribution, PullState, Remote
from superagent.core.tickets.models import Input, Ticket
from superagent.core.tickets.speech import wording
from superagent.core.tickets.turn import pull_review, push_target, turns
from superagent.work.lease import Lease

ON_ITS_HEAD = (
    "The request was made on a pull request into `{base}`, and your clone starts from its head, {sha}. "
    "`git diff {range}` shows what it changes. A question about it needs no `publish`. {route}"
)
ON_A_MERGED_ONE = "The request was made on a merged pull request, so your clone starts from `{base}`. {route}"
ON_A_CLOSED_FORK = (
    "The request was made on a closed pull request from a fork. Nobody has vouched for its code, so none of that may "
    "be published, and your clone starts from `{base}`. To read it, run `git fetch origin {ref}` and look at "
    "FETCH_HEAD. {route}"
)
MOVED = (
    "The pull request that you were asked on is at {sha} now. `git fetch origin {ref}` gets it, as FETCH_HEAD. "
    "Unless your HEAD is there already, check it out before you review it."
)


def route_for_turn(ticket: Ticket, origin: Path, remote: Remote, lease: Lease) -> route.Route | None:
    """Record and pin the Ticket's base commit once, and return its route. The mirror must be fresh.

    A stranger may have pushed to a fork, so that is read again only after an explicit message or a lost mirror.
    """
    ref = mirror.HEAD.format(ticket.id)
    if not ticket.base_sha:
        _choose(ticket, origin, remote, lease)
    elif resolve(origin, ref) and not ticket.inputs.filter(state=Input.State.UNREAD, explicit=True).exists():
        return None
    found = route.read(ticket, remote, lease)
    if ticket.pull_branch and not found.fork:
        ref = f"refs/heads/{ticket.pull_branch}"
    sha = resolve(origin, ref) if (found.fork or ticket.pull_branch) and not ticket.branch else None
    if sha and sha != [*pull_review.later_heads(ticket), ticket.base_sha][0]:
        turns.leave_note(lease, f"head {sha}", MOVED.format(sha=sha, ref=shlex.quote(ref)))
    return found


def _choose(ticket: Ticket, origin: Path, remote: Remote, lease: Lease) -> None:
    pull = push_target.contribution_of(ticket)
    target, note = route.target_in(origin, ticket, pull, remote), ""
    if not pull or pull.state is PullState.MERGED:
        sha = _pin_branch(ticket, origin, target.base_branch, lease)
        if pull:
            note = ON_A_MERGED_ONE.format(base=target.base_branch, route=route.describe(target, pull))
    elif _stays_behind(ticket, pull, sha := _pin_head(ticket, pull, origin, remote, lease)):
        note = ON_A_CLOSED_FORK.format(
            base=target.base_branch, ref=mirror.HEAD.format(ticket.id), route=route.describe(target, pull)
        )
        sha = _pin_branch(ticket, origin, target.base_branch, lease)
    else:
        changes = shlex.quote(f"origin/{pull.base}...{sha}")
        note = ON_ITS_HEAD.format(base=pull.base, sha=sha, range=changes, route=route.describe(target, pull))
    push_target.record(ticket, lease, target, sha=sha, note=note)


def _stays_behind(ticket: Ticket, pull: Contribution, head: str) -> bool:
    return (
        pull.state is PullState.CLOSED and pull.fork is not None and not push_target.may_copy(ticket, pull.fork, head)
    )


def _pin_branch(ticket: Ticket, origin: Path, branch: str, lease: Lease) -> str:
    if not (sha := mirror.pin_base(origin, ticket.id, f"refs/heads/{branch}", lease)):
        raise Refused(wording.NO_BASE_COMMIT.format(branch=branch))
    return sha


def _pin_head(ticket: Ticket, pull: Contribution, origin: Path, remote: Remote, lease: Lease) -> str:
    if pull.branch and pull.state is PullState.OPEN:
        return _pin_branch(ticket, origin, pull.branch, lease)
    sha = mirror.fetch_head(origin, remote, pull.ref, ticket.id, lease)
    mirror.pin_base(origin, ticket.id, sha, lease)
    return sha
