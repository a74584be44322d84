"""Getting a Ticket's commits out: a push and a pull request, as Effects, on the one branch that its Mandate covers."""

from collections.abc import Sequence

from django.db.models import QuerySet

from superagent.config.causes import Cause
from superagent.core.declined import Declined
from superagent.core.effects import outbox
from superagent.core.effects.actions import Propose, Push
from superagent.core.effects.models import Effect, Purpose
from superagent.core.ports.forge import PullText
from superagent.core.ports.review import ReviewComment
from superagent.core.tickets.evidence_record import Evidence
from superagent.core.tickets.inbox import inputs
from superagent.core.tickets.lifecycle import head_evidence, wake_worker
from superagent.core.tickets.lifecycle.reports import act_on_report
from superagent.core.tickets.models import BRANCH_PREFIX, Input, Mandate, Ticket
from superagent.core.tickets.speech import agent_messages, awaited_replies, wording
from superagent.core.tickets.turn import pull_review
from superagent.core.tickets.turn.turns import holding
from superagent.work.lease import Lease

SETBACK = "setback"


def branch_of(ticket: Ticket) -> str:
    return ticket.branch or ticket.pull_branch or f"{BRANCH_PREFIX}{ticket.name}"


def publish(lease: Lease, evidence: Evidence, text: PullText, *, draft: bool, branch: str = "") -> None:
    """Queue the push of a commit that was guarded and checked, then its pull request. The worker picks no branch."""
    with holding(lease) as ticket:
        refuse_if_merged(ticket)
        head_evidence.store(ticket, evidence)
        ticket.branch = branch or branch_of(ticket)
        record_outcome(ticket, "")
        awaited_replies.expect_result(ticket)
        number = ticket.effects.filter(purpose=Purpose.PUBLICATION).count()
        existing = ticket.thread.key if ticket.pull_branch else ""
        pull = Propose(branch=ticket.branch, title=text.title, body=text.body, draft=draft, existing=existing)
        for action in (Push(branch=ticket.branch, sha=evidence.commit), pull):
            allowance = f"{ticket.id}:{number}:{action.do}"
            outbox.enqueue(action, Purpose.PUBLICATION, allowance, about=ticket.mandate.trigger, ticket_id=ticket.id)


def suggest(lease: Lease, summary: str, comments: Sequence[ReviewComment], *, commit: str) -> None:
    """Queue a review that suggests the change. Nothing is kept back then, as that is all that can go out."""
    try:
        pull_review.post(lease, summary, comments, commit=commit, is_the_fix=True)
    except Declined:
        if not agent_messages.has_reviewed_lately(Ticket.objects.get(id=int(lease.key))):
            hold_back(lease, wording.WhyUnpublished.NOT_SUGGESTIBLE(what="this change"))
        raise
    hold_back(lease, "")


def refuse_if_merged(ticket: Ticket) -> None:
    if ticket.is_merged:
        raise Declined("Your pull request is merged. More changes need a new Ticket: `hand_back` the request.")


def hold_back(lease: Lease, reason: str) -> None:
    """Record why the commits were not pushed. Until others are, or a person lifts the block, `ready` means blocked."""
    with holding(lease) as ticket:
        if not ticket.is_weighing_advice:
            record_outcome(ticket, reason)


def record_outcome(ticket: Ticket, unpublished: str) -> None:
    """Record how the worker's latest attempt to publish stands. It need not hear of an earlier one any more."""
    ticket.unpublished = unpublished
    unread_setbacks(ticket).delete()


def record_failure(ticket: Ticket, effect: Effect, error: str, *, remedy: str = "") -> None:
    """Record that a push or pull request failed, and cancel what was queued behind it, which would fail too.

    With a remedy, the worker is woken to apply it. Without one, only a person can help.
    """
    outbox.cancel(Effect.objects.filter(lane=effect.lane))
    ticket.unpublished = Cause(wording.WhyUnpublished.PUBLISH_FAILED(), error)
    if remedy:
        note = f"Your commits were not pushed. {error}\n{remedy}"
        Input.objects.create(ticket=ticket, kind=Input.Kind.CONFLICT, key=f"{SETBACK} {effect.id}", note=note)
        wake_worker.wake_unless_blocked(ticket)
    else:
        inputs.leave_note(ticket, f"Your publication could not be sent: {error}")
    act_on_report(ticket)


def unread_setbacks(ticket: Ticket) -> QuerySet[Input]:
    """Returns the notes about pushes that the worker can put right."""
    return ticket.inputs.filter(key__startswith=SETBACK, state=Input.State.UNREAD)


def sent_pushes(ticket: Ticket) -> list[Push]:
    sent = ticket.effects.filter(payload__do="push", state=Effect.State.SENT).order_by("id")
    return [Push.model_validate(effect.payload) for effect in sent]


def text_to_propose(ticket: Ticket, title: str | None, body: str | None) -> PullText:
    """Returns the title and the body to propose. What the worker leaves out stays as it last gave it."""
    if body is not None:
        body = f"{body}\n\n{_credit(ticket.mandate)}"
    pull = ticket.open_pull_request
    if latest := ticket.effects.filter(payload__do="propose", payload__existing="").order_by("id").last():
        earlier = PullText(latest.payload["title"], latest.payload["body"])
    elif pull and pull.opened_by_agent:
        earlier = pull.written
    elif ticket.pull_branch or (title and body):
        earlier = PullText()
    else:
        raise Declined("A new pull request needs a `title` and a `body`. Nothing was published.")
    return PullText(title or earlier.title, body or earlier.body)


def _credit(mandate: Mandate) -> str:
    origin = mandate.trigger
    if origin.source_id != mandate.workplace_id:
        # A name from another Source means someone else here, and its address may be private.
        return wording.REQUESTED_ELSEWHERE
    if origin.actor_is_operator:
        return wording.STARTED_BY_THE_TEAM.format(url=origin.thread.url)
    if mandate.is_inferred:
        return wording.STARTED_UNASKED.format(rules=", ".join(mandate.rules), url=origin.url)
    return wording.REQUESTED_BY.format(name=origin.actor_name, url=origin.url)
