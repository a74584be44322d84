"""Choosing the commit that a Ticket starts from, and keeping up with the pull request that it was asked for on."""

import shlex
from pathlib import Path

from executor.git import mirror
from executor.git.command import resolve
from superagent.core.ports.failures import Refused
from superagent.core.ports.forge import Contribution, PullState, Remote
from superagent.core.tickets.models import Input, Ticket
from superagent.core.tickets.speech import wording
from superagent.core.tickets.turn import pull_review, push_target, turns
from superagent.core.tickets.turn.push_target import PushTarget
from superagent.work.lease import Lease

ON_ITS_HEAD = (
    "The request was made on a pull request into `{base}`, and your clone starts from its head, {sha}. "
    "`git diff {range}` shows what it changes. A question about it needs no `publish`. {route}"
)
PUSHES = (
    "`publish` adds your commits to that pull request's branch. Its title, body and draft state stay its author's, so "
    "say what you changed in your `report`. Never amend or rebase the commits that it has."
)
SEPARATE = "`publish` opens a separate pull request into `{base}`. The host will say why: {why}."
MOVED = (
    "The pull request that you were asked on is at {sha} now. `git fetch origin {ref}` gets it, as FETCH_HEAD. "
    "Check it out before you review it."
)


def pin_for_turn(ticket: Ticket, origin: Path, remote: Remote, lease: Lease) -> None:
    """Record and pin the Ticket's base commit, or follow its pull request's head. The mirror must be fresh."""
    if not ticket.base_sha:
        _choose(ticket, origin, remote, lease)
    elif ticket.why_separate and not ticket.branch:
        _follow_head(ticket, origin, remote, lease)
    elif ticket.pull_branch and not ticket.branch:
        _tell_of_new_head(ticket, origin, lease)


def update_push_target(ticket: Ticket, default_branch: str, lease: Lease) -> None:
    """Choose anew where to push, before publishing: a pull request that has ended meanwhile takes no commits."""
    if not (ticket.pull_branch or (ticket.why_separate and not ticket.open_pull_request)):
        return
    pull = push_target.contribution_of(ticket)
    if not pull or (pull.state is PullState.OPEN and not ticket.pull_branch):
        return
    now = push_target.target_for(pull, default_branch=default_branch, is_inferred=ticket.mandate.is_inferred)
    if now.why_separate and not ticket.why_separate.includes(now.why_separate):
        _record(ticket, now, ticket.base_sha, _route(now), lease)


def _choose(ticket: Ticket, origin: Path, remote: Remote, lease: Lease) -> None:
    if not (pull := push_target.contribution_of(ticket)):
        sha = _pin_branch(ticket, origin, remote.default_branch, lease)
        turns.record_base(lease, branch=remote.default_branch, sha=sha)
        ticket.base_branch, ticket.base_sha = remote.default_branch, sha
        return
    chosen = push_target.target_for(pull, default_branch=remote.default_branch, is_inferred=ticket.mandate.is_inferred)
    if not resolve(origin, f"refs/heads/{chosen.base_branch}"):
        chosen = PushTarget(remote.default_branch, chosen.pull_branch, chosen.why_separate)
    if pull.state is PullState.MERGED:
        sha = _pin_branch(ticket, origin, chosen.base_branch, lease)
        note = f"The request was made on a merged pull request, so your clone starts from `{chosen.base_branch}`."
        _record(ticket, chosen, sha, f"{note} {_route(chosen)}", lease)
        return
    sha = _pin_head(ticket, pull, origin, remote, lease)
    changes = shlex.quote(f"origin/{pull.base}...{sha}")
    note = ON_ITS_HEAD.format(base=pull.base, sha=sha, range=changes, route=_route(chosen))
    _record(ticket, chosen, sha, note, lease)


def _pin_branch(ticket: Ticket, origin: Path, branch: str, lease: Lease) -> str:
    if not (sha := mirror.pin_base(origin, ticket.id, f"refs/heads/{branch}", lease)):
        raise Refused(wording.NO_BASE_COMMIT.format(branch=branch))
    return sha


def _pin_head(ticket: Ticket, pull: Contribution, origin: Path, remote: Remote, lease: Lease) -> str:
    if pull.branch and pull.state is PullState.OPEN:
        return _pin_branch(ticket, origin, pull.branch, lease)
    mirror.fetch_head(origin, remote, pull.ref, ticket.id, lease)
    sha = mirror.pin_base(origin, ticket.id, mirror.HEAD.format(ticket.id), lease)
    assert sha, "it was just fetched"
    return sha


def _follow_head(ticket: Ticket, origin: Path, remote: Remote, lease: Lease) -> None:
    """Fetch the pull request's head only after an explicit message or a lost mirror: a stranger may have pushed."""
    is_asked_again = ticket.inputs.filter(state=Input.State.UNREAD, explicit=True).exists()
    if not is_asked_again and resolve(origin, ticket.base_sha):
        return
    pull, ref = push_target.contribution_of(ticket), mirror.HEAD.format(ticket.id)
    if not pull or pull.state is PullState.MERGED:
        return
    known = resolve(origin, ref) or ticket.base_sha
    mirror.fetch_head(origin, remote, pull.ref, ticket.id, lease)
    if (sha := resolve(origin, ref)) != known:
        turns.leave_note(lease, f"head {sha}", MOVED.format(sha=sha, ref=ref))


def _tell_of_new_head(ticket: Ticket, origin: Path, lease: Lease) -> None:
    """Tell a worker that is asked again, and has pushed nothing, that the author has pushed: a review is of that."""
    ref = f"refs/heads/{ticket.pull_branch}"
    sha, known = resolve(origin, ref), [*pull_review.later_heads(ticket), ticket.base_sha][0]
    if sha and sha != known and ticket.inputs.filter(state=Input.State.UNREAD, explicit=True).exists():
        turns.leave_note(lease, f"head {sha}", MOVED.format(sha=sha, ref=shlex.quote(ref)))


def _route(chosen: PushTarget) -> str:
    return PUSHES if chosen.pull_branch else SEPARATE.format(base=chosen.base_branch, why=chosen.why_separate)


def _record(ticket: Ticket, chosen: PushTarget, sha: str, note: str, lease: Lease) -> None:
    push_target.record(lease, chosen, sha=sha, note=note)
    ticket.refresh_from_db(fields=["base_branch", "base_sha", "pull_branch", "why_separate", "branch"])
