"""Whether code may have a pull request merged, from structured facts alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from superagent.core.ports.merger import Requirements


class Obstacle(StrEnum):
    NOT_OWN = "not_own"
    NOT_READY = "not_ready"
    DRAFT = "draft"
    UNVERIFIED = "unverified"
    TOO_LARGE = "too_large"
    CHANGES_REQUESTED = "changes_requested"
    NO_APPROVAL = "no_approval"
    REQUIRED_APPROVALS = "required_approvals"


@dataclass(frozen=True)
class PullReview:
    approves: bool  # False if the review requests changes
    sha: str
    by_person: bool  # the reviewer is no bot, and neither of the agent's accounts
    listed: bool
    can_write: bool


@dataclass(frozen=True)
class MergeFacts:
    own: bool  # the agent opened the pull request, for this Ticket
    ready: bool
    draft: bool
    lines: int | None  # additions plus deletions, if known
    max_lines: int
    head: str
    reviews: Sequence[PullReview]
    required: Requirements
    is_verified: bool = True  # the host's own run of the head has ended, and found no new failure


def obstacle_to(facts: MergeFacts) -> Obstacle | None:
    if not facts.own:
        return Obstacle.NOT_OWN
    if not facts.ready:
        return Obstacle.NOT_READY
    if facts.draft:
        return Obstacle.DRAFT
    if not facts.is_verified:
        return Obstacle.UNVERIFIED
    if facts.lines is None or facts.lines >= facts.max_lines:
        return Obstacle.TOO_LARGE
    if not all(each.approves for each in facts.reviews):
        return Obstacle.CHANGES_REQUESTED
    # Anyone can approve a pull request of a public repository.
    current = [each for each in facts.reviews if each.by_person and each.sha == facts.head]
    if not any(each.listed or each.can_write for each in current):
        return Obstacle.NO_APPROVAL
    if not facts.required.met or sum(each.can_write for each in current) < facts.required.approvals:
        return Obstacle.REQUIRED_APPROVALS
    # The Forge does not say whose approval met the requirement, so it may be an approval that does not count here.
    if facts.required.of_named_people and any(each.can_write and each not in current for each in facts.reviews):
        return Obstacle.REQUIRED_APPROVALS
    return None
