"""Reading afresh where a Ticket's commits go. The worker is told whenever that changes."""

from dataclasses import dataclass, replace
from pathlib import Path

from executor.directories import TicketDirectory, mirror_directory
from executor.git import bundle, mirror
from executor.git.authorship import Versions
from executor.git.command import resolve
from executor.git.destination import Destination, bases_seen, former_tips_of
from executor.publishing.branch_name import branch_to_push
from superagent.core.ports.failures import Refused
from superagent.core.ports.forge import Contribution, Fork, PullState, Remote
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.speech import wording
from superagent.core.tickets.turn import publication, push_target
from superagent.core.tickets.turn.push_target import PushTarget
from superagent.work.lease import Lease

PUSHES = (
    "`publish` adds your commits to that pull request's branch. Its title, body and draft state stay its author's, so "
    "give none, and say what you changed in your `report`. Never amend or rebase the commits that it has."
)
SEPARATE = "`publish` opens a separate pull request into `{base}`. The host will say why: {why}."
SUGGESTS = (
    "It comes from a fork, to which you cannot push. If a change is wanted, commit it and call `publish`. Unless the "
    "team has vouched for the fork's commits, the host then posts your change as suggestions in one review, with "
    "`body` as its summary. So change only lines of text, and merge nothing."
)
NEW_BASE = "Your pull request goes into `{base}` now, and no longer into `{former}`."


@dataclass(frozen=True)
class Route:
    branch: str
    destination: Destination
    fetch: str  # the command that gets a clone all that the destination names
    fork: Fork | None = None  # the fork that the request's pull request comes from, while that is open
    suggests: bool = False  # whether the commits can only be suggested for that fork


def read(ticket: Ticket, remote: Remote, lease: Lease) -> Route:
    """Returns the route, and records it in the Ticket. The mirror must be fresh. Raises the Forge's errors."""
    origin, kept = mirror_directory(ticket.mandate.place_of_work), TicketDirectory(ticket.id).kept
    pull = push_target.contribution_of(ticket) if ticket.pull_branch or ticket.why_separate else None
    target = target_in(origin, ticket, pull, remote)
    _record(ticket, target, pull, lease)
    if not (base := resolve(origin, f"refs/heads/{target.base_branch}")):
        raise Refused(wording.NO_BASE_COMMIT.format(branch=target.base_branch))
    bundle.borrow_from(kept, origin, lease)
    branch, pushes = branch_to_push(ticket, origin), publication.sent_pushes(ticket)
    if pushes:
        Versions(kept).adopt(sha for push in pushes for sha in push.commits)
    fork = pull.fork if pull and pull.state is PullState.OPEN else None
    tip = None if fork and target.pull_branch else resolve(origin, f"refs/heads/{branch}")
    earlier_bases = [] if pull else [ticket.base_sha, *bases_seen(kept, base)]
    destination = Destination(
        origin,
        kept,
        base=base,
        tip=tip,
        start=ticket.base_sha,
        is_own_branch=not target.pull_branch,
        former_bases=[*former_tips_of(origin, target.base_branch), *earlier_bases],
        former_tips=[ticket.base_sha, *(push.sha for push in pushes), *(former_tips_of(origin, branch) if tip else [])],
        rewrites=[(push.previous, push.sha) for push in pushes if push.rewrites],
    )
    if not pull or not (pull.state is PullState.CLOSED or fork):
        return Route(branch, destination, "git fetch origin")

    if fork and target.pull_branch and pushes:  # the repository's own copy may not show a push to the fork yet
        head = mirror.fetch_head(origin, remote_of(fork, remote), f"refs/heads/{fork.branch}", ticket.id, lease)
    else:
        head = mirror.fetch_head(origin, remote, pull.ref, ticket.id, lease)
    fetch = f"git fetch origin && git fetch origin {mirror.HEAD.format(ticket.id)}"
    if not target.pull_branch and (not pull.fork or push_target.may_copy(ticket, pull.fork, head)):
        return Route(branch, replace(destination, carried=head), fetch, fork)
    if fork and (target.pull_branch or not tip):
        on_the_fork = replace(destination, tip=head, is_own_branch=False)
        return Route(branch, on_the_fork, fetch, fork, suggests=not target.pull_branch)
    return Route(branch, destination, fetch, fork)


def target_in(origin: Path, ticket: Ticket, pull: Contribution | None, remote: Remote) -> PushTarget:
    """Returns the Ticket's target. The default branch takes the place of a base that no longer exists."""
    target = push_target.current(ticket, pull, default_branch=remote.default_branch)
    if target.base_branch == remote.default_branch or resolve(origin, f"refs/heads/{target.base_branch}"):
        return target
    return replace(target, base_branch=remote.default_branch)


def remote_of(fork: Fork, remote: Remote) -> Remote:
    return replace(remote, url=fork.url, may_lag=False)


def describe(target: PushTarget, pull: Contribution) -> str:
    if target.pull_branch:
        return PUSHES
    if pull.fork and pull.state is PullState.OPEN:
        return SUGGESTS
    return SEPARATE.format(base=target.base_branch, why=target.why_separate)


def _record(ticket: Ticket, target: PushTarget, pull: Contribution | None, lease: Lease) -> None:
    if pull and (target.pull_branch, target.why_separate) != (ticket.pull_branch, ticket.why_separate):
        note = f"The pull request that you were asked on has changed. {describe(target, pull)}"
    elif target.base_branch != ticket.base_branch:
        note = NEW_BASE.format(base=target.base_branch, former=ticket.base_branch)
    else:
        return
    push_target.record(ticket, lease, target, sha=ticket.base_sha, note=note)
