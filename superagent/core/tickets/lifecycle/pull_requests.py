"""Recording what was just read about a Ticket's pull requests. Each function takes a locked Ticket."""

from policy.schema import Policy
from superagent.core.effects import outbox
from superagent.core.effects.models import Purpose
from superagent.core.ports.forge import PullRequestFacts, PullState, PullText
from superagent.core.threads.models import Thread
from superagent.core.tickets import state
from superagent.core.tickets.inbox import inputs
from superagent.core.tickets.lifecycle import (
    end_ticket,
    head_evidence,
    peoples_edits,
    red_checks,
    reports,
    resume,
    subscriptions,
    wake_worker,
)
from superagent.core.tickets.merge import when_ready
from superagent.core.tickets.models import Input, PullRequest, Ticket
from superagent.core.tickets.speech import agent_messages, caveats
from superagent.work.wake import wake


def record_published(
    ticket: Ticket, thread: Thread, facts: PullRequestFacts, policy: Policy, *, written: PullText, as_draft: bool
) -> None:
    """Record that the pull request is out, and make its locked Thread the Ticket's own."""
    fields = {
        "opened_by_agent": thread.id != ticket.thread_id,
        "url": facts.thread.url,
        "draft": facts.draft,
        "kept_draft": facts.draft and not as_draft,
        "written_title": written.title,
        "written_body": written.body,
    }
    # A pull request of the Ticket's own that has ended already is stored as open, and then ended like any other.
    is_over = thread.id != ticket.thread_id and facts.state is not PullState.OPEN
    first_state = PullState.OPEN if is_over else facts.state
    pull, new = PullRequest.objects.update_or_create(
        ticket=ticket, thread=thread, defaults=fields, create_defaults=fields | {"state": first_state}
    )
    _record_head(ticket, pull, facts)
    peoples_edits.tell_worker(ticket, pull, facts)
    wake("reread", pull.id)  # a quick check may have reported before its head was known
    if is_over:
        record_state(ticket, pull, facts, policy)
    reports.act_on_report(ticket)
    if new:
        ticket.rounds = {}
        subscriptions.make_own(ticket, thread, policy)
        wake_worker.wake_for_inputs(ticket)


def record_state(ticket: Ticket, pull: PullRequest, facts: PullRequestFacts, policy: Policy) -> None:
    """Record the pull request's state, and act on a change. Seeing the same state again changes nothing."""
    changed = pull.state != facts.state
    pull.state, pull.draft, pull.kept_draft = facts.state, facts.draft, pull.kept_draft and facts.draft
    pull.base = facts.base
    pull.save(update_fields=["state", "draft", "kept_draft", "base"])
    if pull.opened_by_agent and facts.state is PullState.OPEN and facts.branch:
        ticket.branch = facts.branch  # someone may have renamed it
    if not ticket.mandate.is_active:
        return
    if facts.state is PullState.OPEN and not state.is_publishing(ticket):
        _record_head(ticket, pull, facts)
        peoples_edits.tell_worker(ticket, pull, facts)
    if not changed:
        reports.act_on_report(ticket)  # a person may have marked a draft ready
    elif facts.state is PullState.OPEN:
        if not ticket.is_open and resume.resume(ticket, policy):
            reports.restore_earlier_state(ticket)
    else:
        inputs.leave_note(ticket, f"Your pull request {pull.url} was {pull.state}.")
        agent_messages.announce_ended_pull(ticket, pull)
        if not ticket.open_pull_request:
            _end(ticket)
    if ticket.is_open and facts.state is PullState.OPEN and not state.is_publishing(ticket):
        _record_conflict(ticket, pull, facts)


def _record_head(ticket: Ticket, pull: PullRequest, facts: PullRequestFacts) -> None:
    """Record the pull request's head commit. What was approved, or failed, on an earlier head no longer counts."""
    has_moved = pull.head_sha not in {"", facts.head}
    if facts.head != pull.head_sha:
        red_checks.forget(ticket, pull)
        if pull.head_sha and not ticket.effects.filter(payload__do="push", payload__sha=facts.head).exists():
            note = (
                f"Someone else pushed to your pull request's branch, {facts.branch}, which is now at {facts.head}. "
                "Earlier approvals and checks no longer count. What you publish next goes on top of that."
            )
            fields = {"kind": Input.Kind.NOTE, "note": note}
            Input.objects.get_or_create(ticket=ticket, key=f"push {facts.head}", defaults=fields)
        pull.head_sha, pull.grounds, pull.looks_without_answer = facts.head, "", 0
    pull.base, pull.author_id = facts.base, facts.author.id
    pull.save(update_fields=["head_sha", "base", "author_id", "grounds", "looks_without_answer"])
    if has_moved or not caveats.lags(pull):
        head_evidence.follow_head(ticket, pull)
    when_ready.follow_stage(ticket)


def _record_conflict(ticket: Ticket, pull: PullRequest, facts: PullRequestFacts) -> None:
    """Tell the worker of a conflict once. The conflict lasts until the pull request is seen to merge cleanly."""
    if facts.conflicted is None:
        return
    caveats.forget(pull, set() if facts.conflicted else {caveats.CONFLICT})
    is_known = facts.conflicted == pull.conflicted
    pull.conflicted, pull.conflicted_head = facts.conflicted, facts.head if facts.conflicted else ""
    pull.save(update_fields=["conflicted", "conflicted_head"])
    if is_known:
        caveats.tell(ticket)  # the worker's merge may not have settled it, and that wakes nobody
        return
    if not pull.conflicted:
        ticket.inputs.filter(kind=Input.Kind.CONFLICT, state=Input.State.UNREAD).delete()
        return
    note = f"Your pull request conflicts with {facts.base}. Fetch, merge origin/{facts.base}, resolve it and publish."
    Input.objects.create(ticket=ticket, kind=Input.Kind.CONFLICT, note=note)
    wake_worker.wake_unless_blocked(ticket)


def _end(ticket: Ticket) -> None:
    end_ticket.halt(ticket)
    moot = [Purpose.PUBLICATION, Purpose.EVIDENCE, Purpose.REVIEW_REQUEST, Purpose.MERGE]
    outbox.cancel(ticket.effects.filter(purpose__in=moot))
    ticket.pull_requests.update(grounds="", grounds_acted_on="")
    end_ticket.end(ticket, reports.outcome_of(ticket, without_pull_request=Ticket.Outcome.CLOSED))
