"""Keeping a locked Ticket's evidence that of its pull request's head, whoever has pushed it."""

from superagent.core.declined import Declined
from superagent.core.effects import outbox
from superagent.core.effects.actions import ShowEvidence
from superagent.core.effects.models import Effect, Purpose
from superagent.core.tickets.evidence_record import Evidence, Remark
from superagent.core.tickets.models import CommitEvidence, PullRequest, Ticket
from superagent.work.wake import wake

NEEDS_SCREENS = (
    "This is a visual change, so it is not ready without screens. Call `publish` again with `screens`, and look at "
    "them. If the project serves no page, give the command that comes nearest, and the host will say that there are "
    "none. Nothing was reported."
)


def store(ticket: Ticket, evidence: Evidence) -> CommitEvidence:
    """Store what is known of a commit. It becomes the Ticket's evidence once that commit is the pull request's head."""
    rows = ticket.checked_commits.filter(commit=evidence.commit)
    kept = next((each.pictures_url for each in rows if each.record.picture_names == evidence.picture_names), "")
    proof = evidence.proof.result if evidence.proof else ""
    fields = {"findings": evidence.model_dump(mode="json"), "proof": proof, "pictures_url": kept}
    return CommitEvidence.objects.update_or_create(ticket=ticket, commit=evidence.commit, defaults=fields)[0]


def latest(ticket: Ticket) -> Evidence | None:
    """Returns the evidence that was stored last, whose commit may not be out yet."""
    row = ticket.checked_commits.order_by("stored_at", "id").last()
    return row.record if row else None


def follow_head(ticket: Ticket, pull: PullRequest) -> None:
    """Nothing that was found of an earlier head holds for this one. On its own pull request, the host checks it too."""
    if not (earlier := ticket.evidence) or earlier.commit == pull.head_sha:
        return
    known = ticket.checked_commits.filter(commit=pull.head_sha).first()
    ticket.evidence = known or store(ticket, earlier.record.unchecked(pull.head_sha, Remark.HEAD_MOVED()))
    if earlier.record.has_findings or ticket.evidence.record.has_findings:
        _show(ticket, pull)
    if pull.opened_by_agent and ticket.evidence.record.is_pending:
        wake("verify", ticket.id)


def record_check(ticket: Ticket, evidence: Evidence) -> None:
    """Store what the host has found of a head that someone else pushed, unless the worker has published it since."""
    known = ticket.checked_commits.filter(commit=evidence.commit).first()
    if not (known and known.record.is_pending):
        return
    if store(ticket, evidence).id == ticket.evidence_id and (pull := ticket.open_pull_request):
        _show(ticket, pull)
        wake("reread", pull.id)  # auto-merge may have waited for this


def require_screens(ticket: Ticket) -> None:
    """Raises Declined for visual work whose screens the host has neither taken nor found impossible."""
    evidence = latest(ticket) if ticket.mandate.is_visual else None
    if evidence and not (evidence.screens or evidence.why_no_screens):
        raise Declined(NEEDS_SCREENS)


def _show(ticket: Ticket, pull: PullRequest) -> None:
    """Queue an update of the host's section, unless one is still to start: it will read the evidence when it does."""
    updates = ticket.effects.filter(purpose=Purpose.EVIDENCE)
    if pull.opened_by_agent and not updates.filter(state=Effect.State.PENDING, attempts=0).exists():
        action, allowance = ShowEvidence(pull=pull.id), f"{ticket.id}:{updates.count()}"
        outbox.enqueue(action, Purpose.EVIDENCE, allowance, about=ticket.mandate.trigger, ticket_id=ticket.id)
