"""Doing the Effects that publish: the push, then the pull request, and later updates of the host's section in it."""

import logging
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace

from django.db.models import Q

from policy import versions
from superagent.config.causes import Cause
from superagent.core.effects import outbox
from superagent.core.effects.actions import Propose, Push, ShowEvidence
from superagent.core.effects.models import Effect
from superagent.core.effects.outgoing import outgoing
from superagent.core.ports.failures import Gone, Refused
from superagent.core.ports.forge import Proposal, PullRequestFacts, PullState, PullText, PushFacts, pusher
from superagent.core.threads.thread_store import lock_threads, store_thread
from superagent.core.tickets import locking
from superagent.core.tickets.lifecycle import after_restore, pull_requests
from superagent.core.tickets.models import CommitEvidence, PullRequest, Ticket
from superagent.core.tickets.speech import evidence_section, wording
from superagent.core.tickets.turn import publication, push_target
from superagent.work.lease import Lease

log = logging.getLogger(__name__)


def record_if_ended(effect: Effect, lease: Lease) -> bool:
    """Record how the Ticket's pull request stands now, and return whether it was merged or closed.

    The event that says so may be late or lost, and publishing would then open a second pull request.
    """
    after_restore.find_own_pull_request(_ticket(effect))
    ticket = _ticket(effect)
    if not Effect.objects.filter(id=effect.id, state=Effect.State.PENDING).exists():
        return True
    if not (pull := ticket.open_pull_request) or not pull.opened_by_agent:
        return False
    try:
        facts = ticket.mandate.forge().pull_request(pull.thread.key)
    except (Gone, Refused):
        return False  # the write will fail too, and that failure is the one to report
    with lease.atomic(), locking.changing(ticket.id) as locked:
        pull.refresh_from_db()
        pull_requests.record_state(locked, pull, facts, versions.current().policy)
    return facts.state is not PullState.OPEN


def push(effect: Effect, action: Push, lease: Lease) -> None:
    def record(facts: PushFacts) -> None:
        _store(effect, Push(branch=action.branch, **asdict(facts)), lease)

    pusher().push(_ticket(effect).id, lease, branch=action.branch, sha=action.sha, record=record)


def write(effect: Effect, action: Propose | ShowEvidence, lease: Lease) -> None:
    """Open or update the pull request, and mark the Effect sent."""

    def record(attempted: PullText) -> None:
        _store(effect, action.model_copy(update={"attempted": attempted}), lease)

    if isinstance(action, Propose):
        _propose(effect, action, record, lease)
    else:
        _show_evidence(effect, action, record, lease)


def _propose(effect: Effect, action: Propose, record: Callable[[PullText], None], lease: Lease) -> None:
    ticket = _ticket(effect)
    as_draft = action.draft and not _is_a_persons_draft(ticket)
    pushed = [each.sha for each in publication.sent_pushes(ticket)[-1:]]
    evidence = ticket.checked_commits.filter(commit__in=pushed).first()
    section = _section(ticket, evidence, lease)
    if action.existing:
        facts, written = ticket.mandate.forge().pull_request(action.existing), PullText()
    else:
        facts, written = _open_or_update(ticket, replace(_proposal(ticket, effect, action, section), record=record))
    with lease.atomic():
        thread = locking.lock_thread(store_thread(ticket.mandate.workplace, facts.thread).id, tickets=[ticket.id])
        with locking.changing(ticket.id) as locked:
            outbox.mark_sent(effect, facts.thread.url)
            policy, locked.evidence = versions.current().policy, evidence
            pull_requests.record_published(locked, thread, facts, policy, written=written, as_draft=as_draft)


def _show_evidence(effect: Effect, action: ShowEvidence, record: Callable[[PullText], None], lease: Lease) -> None:
    """Bring the host's section up to date, under the title and the body that the worker gave last."""
    ticket = _ticket(effect)
    pull, last, written = ticket.open_pull_request, _last_proposed(ticket), None
    if pull and pull.id == action.pull and pull.written_title and last:
        text = Propose.model_validate(last.payload | {"attempted": action.attempted})
        proposal = replace(_proposal(ticket, effect, text, _section(ticket, ticket.evidence, lease)), record=record)
        written = ticket.mandate.forge().update_text(pull.thread.key, proposal)
    with lease.atomic(), locking.changing(ticket.id):
        outbox.mark_sent(effect)
        if written:
            PullRequest.objects.filter(id=action.pull).update(written_title=written.title, written_body=written.body)


def _section(ticket: Ticket, evidence: CommitEvidence | None, lease: Lease) -> str:
    """Returns the host's section, having stored its pictures in the repository if that takes them."""
    if not evidence:
        return ""
    if (names := evidence.record.picture_names) and not evidence.pictures_url:
        pictures = {each.name: bytes(each.data) for each in ticket.screenshots.filter(name__in=names)}
        forge = ticket.mandate.forge()
        try:
            evidence.pictures_url = forge.file_url(pusher().store_files(forge, pictures), "{name}")
        except Refused as error:
            log.warning("The screens of %s were not stored in its repository: %s", ticket.name, error)
        with lease.atomic():
            unchanged = CommitEvidence.objects.filter(id=evidence.id, stored_at=evidence.stored_at)
            unchanged.update(pictures_url=evidence.pictures_url)
    return evidence_section.section(evidence.record, evidence.pictures_url)


def _last_proposed(ticket: Ticket) -> Effect | None:
    return ticket.effects.filter(payload__do="propose", state=Effect.State.SENT).order_by("id").last()


def _store(effect: Effect, action: Push | Propose | ShowEvidence, lease: Lease) -> None:
    """Store what is about to be written, so that it is known as the agent's own even after a crash."""
    with lease.atomic():
        lock_threads([effect.thread_id])
        Effect.objects.filter(id=effect.id).update(payload=action.model_dump(mode="json"))


def _is_a_persons_draft(ticket: Ticket) -> bool:
    if not (pull := ticket.open_pull_request):
        return False
    last = _last_proposed(ticket)
    return pull.kept_draft or bool(pull.draft and last and not last.payload["draft"])


def _open_or_update(ticket: Ticket, proposal: Proposal) -> tuple[PullRequestFacts, PullText]:
    forge = ticket.mandate.forge()
    try:
        return forge.propose(proposal)
    except Refused as error:
        with suppress(Gone, Refused):  # the base may have been renamed since the push
            asked_on, default_branch = push_target.contribution_of(ticket), forge.remote().default_branch
            base = push_target.current(ticket, asked_on, default_branch=default_branch).base_branch
            if base != proposal.base:
                return forge.propose(replace(proposal, base=base))
        refusal = wording.PULL_REQUEST_REFUSED.format(branch=proposal.branch, base=proposal.base)
        raise Refused(Cause(refusal, error)) from error


def _proposal(ticket: Ticket, effect: Effect, action: Propose, section: str) -> Proposal:
    workplace, pull = ticket.mandate.workplace_id, ticket.open_pull_request
    body = outgoing(effect, action.body, source=workplace, section=section)
    return Proposal(
        branch=action.branch,
        base=ticket.base_branch,
        title=_without_foreign_mentions(outgoing(effect, action.title).text, ticket),
        body=replace(body, key=after_restore.pull_request_key(ticket)),
        draft=action.draft,
        keeps_draft=_is_a_persons_draft(ticket),
        written=pull.written if pull and pull.opened_by_agent else None,
        is_retry=effect.attempts > 1,
        attempted=action.attempted,
        earlier=list(ticket.pull_requests.values_list("thread__key", flat=True)),
    )


def _without_foreign_mentions(title: str, ticket: Ticket) -> str:
    """Drop the @ before the names of people from other Sources. A title becomes a commit's, so it gets no marks."""
    native = Q(trigger__source=ticket.mandate.workplace_id, trigger__actor_is_operator=False)
    foreign = ticket.inputs.filter(trigger__isnull=False).exclude(native)
    for name in set(foreign.values_list("trigger__actor_name", flat=True)):
        title = re.sub(rf"(?<!\w)@(?={re.escape(name)}(?![\w/-]))", "", title, flags=re.IGNORECASE)
    return title


def _ticket(effect: Effect) -> Ticket:
    assert effect.ticket_id, "only a worker publishes"
    return Ticket.objects.select_related("mandate__workplace").get(pk=effect.ticket_id)
