"""Getting a Ticket's commits out: a push and a pull request, as Effects, on the one branch that its Mandate covers."""

from superagent.config.causes import Cause
from superagent.core.declined import Declined
from superagent.core.effects import outbox
from superagent.core.effects.actions import Propose, Push
from superagent.core.effects.models import Effect, Purpose
from superagent.core.tickets.lifecycle.reports import act_on_report
from superagent.core.tickets.models import Mandate, Ticket
from superagent.core.tickets.speech import awaited_replies, wording
from superagent.core.tickets.turn.turns import holding
from superagent.work.lease import Lease


def branch_of(ticket: Ticket) -> str:
    return ticket.branch or ticket.pull_branch or f"superagent/{ticket.name}"


def publish(lease: Lease, *, sha: str, title: str, body: str, draft: bool, branch: str = "") -> None:
    """Queue the push of a commit that passed the push guard, then its pull request. The worker picks no branch."""
    with holding(lease) as ticket:
        refuse_if_merged(ticket)
        branch = branch or branch_of(ticket)
        ticket.branch, ticket.unpublished = branch, ""
        awaited_replies.expect_result(ticket)
        origin = ticket.mandate.trigger
        body = f"{body}\n\n{_credit(ticket.mandate)}"
        number = ticket.effects.filter(purpose=Purpose.PUBLICATION).count()
        existing = ticket.thread.key if ticket.pull_branch else ""
        pull = Propose(branch=branch, base=ticket.base_branch, title=title, body=body, draft=draft, existing=existing)
        for action in (Push(branch=branch, sha=sha), pull):
            allowance = f"{ticket.id}:{number}:{action.do}"
            outbox.enqueue(action, Purpose.PUBLICATION, allowance, about=origin, ticket_id=ticket.id)


def refuse_if_merged(ticket: Ticket) -> None:
    if ticket.is_merged:
        raise Declined("Your pull request is merged. More changes need a new Ticket: `hand_back` the request.")


def hold_back(lease: Lease, reason: str) -> None:
    """Record why the commits were not pushed. Until others are, or a person lifts the block, `ready` means blocked."""
    with holding(lease) as ticket:
        ticket.unpublished = reason


def record_failure(ticket: Ticket, effect: Effect, error: str) -> None:
    """Record that a push or pull request failed, and cancel what was queued behind it, which would fail too."""
    outbox.cancel(Effect.objects.filter(lane=effect.lane))
    ticket.unpublished = Cause(wording.WhyUnpublished.PUBLISH_FAILED(), error)
    act_on_report(ticket)


def _credit(mandate: Mandate) -> str:
    origin = mandate.trigger
    if origin.source_id != mandate.workplace_id:
        # A name from another Source means someone else here, and its address may be private.
        return wording.REQUESTED_ELSEWHERE
    if mandate.is_inferred:
        return wording.STARTED_UNASKED.format(rules=", ".join(mandate.rules), url=origin.url)
    return wording.REQUESTED_BY.format(name=origin.actor_name, url=origin.url)
