"""Gathering the facts for the merge rule. These functions call the Forge."""

import hashlib
from dataclasses import replace

from policy import versions
from superagent.core.ports.checks import CheckList
from superagent.core.ports.failures import Gone, Refused
from superagent.core.ports.forge import Forge, PullRequestFacts, PullState
from superagent.core.ports.merger import Merger, Requirements, ReviewerVerdict
from superagent.core.tickets.merge.rule import MergeFacts, PullReview, obstacle_to
from superagent.core.tickets.models import CommitEvidence, PullRequest


def grounds_for_merging(pull: PullRequest, forge: Forge, facts: PullRequestFacts, checks: CheckList) -> str:
    """Returns a digest of what speaks for merging once the Ticket is ready, or "". It makes only cached reads."""
    if not forge.merger or not _is_own(pull, facts) or facts.conflicted:
        return ""
    try:
        weighed = _gather(pull, forge, forge.merger, facts)
    except (Gone, Refused):
        return ""
    if obstacle_to(weighed):
        return ""
    # The checks are in the digest, so a merge that had to wait is tried again when they change. Once all is clear, only
    # a check that has yet to report can be missing, and that changes no state but adds a name.
    is_clear = is_all_clear(forge.merger, pull.thread.key, checks)
    progress = sorted({each.name if is_clear else each.state for each in checks.checks})
    return hashlib.sha256(repr((weighed, facts.base, is_clear, progress)).encode()).hexdigest()


def is_all_clear(merger: Merger, thread_key: str, checks: CheckList) -> bool:
    """Returns whether nothing is left to wait for, as a merge without auto-merge needs."""
    return checks.is_green and merger.is_mergeable(thread_key)


def may_merge(pull: PullRequest, forge: Forge, sha: str) -> bool:
    """Returns whether the merge rule holds on fresh facts. The caller must still see that the Ticket is ready."""
    facts = forge.pull_request(pull.thread.key)
    if not forge.merger or facts.state is not PullState.OPEN or facts.head != sha:
        return False
    weighed = _gather(pull, forge, forge.merger, facts)
    return not obstacle_to(replace(weighed, required=forge.merger.requirements(pull.thread.key)))


def _gather(pull: PullRequest, forge: Forge, merger: Merger, facts: PullRequestFacts) -> MergeFacts:
    return MergeFacts(
        own=_is_own(pull, facts),
        ready=True,  # only known under the Ticket's lock: see `follow_stage` and `auto_merge`
        draft=facts.draft,
        lines=facts.lines,
        max_lines=forge.settings.merge_max_lines,
        head=facts.head,
        reviews=[_review(pull, each) for each in merger.verdicts(pull.thread.key)],
        required=Requirements(),
        is_verified=_is_verified(pull, facts.head),
    )


def _is_verified(pull: PullRequest, head: str) -> bool:
    """A Ticket that has published nothing since the upgrade that brought verification has no evidence to wait for."""
    known = CommitEvidence.objects.filter(ticket=pull.ticket_id)
    row = known.filter(commit=head).first()
    return row.record.allows_merge if row else not known.exists()


def _is_own(pull: PullRequest, facts: PullRequestFacts) -> bool:
    """Returns whether this Ticket opened the pull request. The author cannot tell: the token may be a person's."""
    return pull.opened_by_agent and facts.author.is_agent


def _review(pull: PullRequest, verdict: ReviewerVerdict) -> PullReview:
    standing = pull.thread.source.standing_of(verdict.reviewer, versions.current().policy)
    by_person = bool(verdict.reviewer.id) and not (standing.is_bot or verdict.reviewer.is_agent)
    return PullReview(verdict.approves, verdict.sha, by_person, standing.is_listed, verdict.can_write)
