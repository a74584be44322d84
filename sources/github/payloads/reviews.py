"""A review and its inline comments, as the parts of one request."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from pydantic import Field

from policy.gate import Addressing
from sources.github.payloads.objects import Moment, Post
from superagent.config.text import Text
from superagent.core.ports.events import Event
from superagent.core.threads.models import Source, Trigger

HUNK_LINES = 12
LONGEST_HUNK = 2_000
# Submitting a review touches the comments that were drafted for it.
SUBMITTING = timedelta(seconds=2)

_VERDICTS = {"approved": "A review that approves.", "changes_requested": "A review that requests changes."}


class PullReview(Post):
    state: Text = ""
    created_at: Moment = Field(datetime(1970, 1, 1, tzinfo=UTC), validation_alias="submitted_at")  # none if pending

    @property
    def is_submitted(self) -> bool:
        return self.state.lower() != "pending"

    @property
    def review_id(self) -> int | None:
        return self.id

    @property
    def subject(self) -> str:
        return f"review/{self.id}"

    @property
    def about(self) -> str:
        return _VERDICTS.get(self.state.lower(), "A review.")

    def handle(self, number: int) -> str:
        return f"pulls/{number}/reviews/{self.id}"

    def on(self, pull: Post) -> "PullReview":
        """Returns the review dated as edited when its pull request last changed: REST shows no edit to a review."""
        is_latest = pull.changed_at <= self.created_at + SUBMITTING
        return self.model_copy(update={"updated_at": self.created_at if is_latest else pull.changed_at})


class InlineComment(Post):
    review_id: int | None = Field(None, validation_alias="pull_request_review_id")
    in_reply_to_id: int | None = None
    path: Text = ""
    line: int | None = None
    original_line: int | None = None
    diff_hunk: Text = ""

    @property
    def subject(self) -> str:
        return f"inline/{self.id}"

    @property
    def about(self) -> str:
        """Where the comment is attached, with the end of its hunk: a hunk ends at the line that is meant."""
        line = self.line or self.original_line
        hunk = "\n".join(self.diff_hunk.splitlines()[-HUNK_LINES:])[-LONGEST_HUNK:]
        kind = "A reply in the review thread" if self.in_reply_to_id else "An inline comment"
        return f"{kind} on {self.path}{f', line {line}' if line else ''}:\n{hunk}"

    @property
    def strand(self) -> str:
        return str(self.in_reply_to_id or self.id)

    def handle(self, number: int) -> str:
        return f"pulls/comments/{self.id}"

    def submitted(self, review: PullReview | None) -> "InlineComment":
        """Returns the comment dated when others could first see it: it may have been drafted days before."""
        at = max(self.created_at, review.created_at) if review else self.changed_at
        changed_at = self.changed_at if self.changed_at > at + SUBMITTING else at
        return self.model_copy(update={"created_at": at, "updated_at": changed_at})


ReviewPart = PullReview | InlineComment


def group_of(part: ReviewPart) -> str:
    return f"review/{part.review_id}" if part.review_id else part.subject


def as_one_request(source: Source, group: str, parts: Sequence[Event]) -> list[Event]:
    """Returns a review's Events as one group. A mention in any part addresses all parts, even a late one."""
    if not parts:
        return []
    in_thread = Trigger.objects.filter(thread__source=source, thread__key=parts[0].thread.key)
    stored = in_thread.filter(group=group, unconfirmed=False)
    addressed = any(part.is_addressed and not part.unconfirmed for part in parts)
    addressed = addressed or stored.exclude(addressing=Addressing.NONE).exists()
    # Without a remainder, a part that borrows the mention is never taken for a bare stop.
    if addressed:
        parts = [e if e.is_addressed else replace(e, addressing=Addressing.MENTION, remainder="") for e in parts]
    return [replace(part, group=group) for part in parts]
