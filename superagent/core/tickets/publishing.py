"""Getting a Ticket's commits out: a push and a pull request, as Effects, on the one branch that its Mandate covers."""

from policy import versions
from superagent.core.effects import outbox
from superagent.core.effects.actions import Propose, Push
from superagent.core.effects.models import Effect, Purpose
from superagent.core.ports import PullRequestFacts
from superagent.core.threads.models import Thread
from superagent.core.tickets import inputs
from superagent.core.tickets.models import PullRequest, Ticket
from superagent.core.tickets.reports import conclude
from superagent.core.tickets.turns import holding
from superagent.work.lease import Lease


def branch_of(ticket: Ticket) -> str:
    return ticket.branch or f"superagent/{ticket.name}"


def publish(lease: Lease, *, sha: str, title: str, body: str, draft: bool) -> None:
    """Queue the push of a checked commit, then its pull request. The worker has no say in the branch."""
    with holding(lease) as ticket:
        ticket.branch = branch_of(ticket)
        ticket.unpublished = ""
        origin = ticket.mandate.trigger
        body = f"{body}\n\nRequested by @{origin.actor_name} in {origin.url}"
        number = ticket.effects.filter(purpose=Purpose.PUBLICATION).count()
        for action in (
            Push(branch=ticket.branch, sha=sha),
            Propose(branch=ticket.branch, base=ticket.base_branch, title=title, body=body, draft=draft),
        ):
            allowance = f"{ticket.id}:{number}:{action.do}"
            outbox.enqueue(action, purpose=Purpose.PUBLICATION, allowance=allowance, about=origin, ticket_id=ticket.id)


def hold_back(lease: Lease, reason: str) -> None:
    """The commits failed the host's checks. Until others pass or a person lifts the block, `ready` means blocked."""
    with holding(lease) as ticket:
        ticket.unpublished = reason


def record_pull_request(ticket: Ticket, thread: Thread, facts: PullRequestFacts) -> None:
    """The pull request is out: its locked Thread becomes the locked Ticket's own."""
    fields = {"ticket": ticket, "url": facts.thread.url, "draft": facts.draft}
    PullRequest.objects.update_or_create(thread=thread, defaults=fields)
    conclude(ticket)
    if ticket.is_open:
        inputs.subscribe(ticket, thread, versions.current().policy)


def record_failure(ticket: Ticket, effect: Effect, error: str) -> None:
    """What was queued behind a failed push or pull request would fail with it."""
    outbox.cancel(Effect.objects.filter(lane=effect.lane))
    ticket.unpublished = f"The commits are kept, but could not be published: {error}"
    conclude(ticket)
