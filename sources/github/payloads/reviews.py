"""A review and its inline comments, as the parts of one request."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from pydantic import Field

from policy.gate import Addressing
from sources.github.payloads.objects import Moment, Post
from superagent.config.text import Text, last
from superagent.core.ports.events import Event
from superagent.core.threads.models import Source, Trigger

LINES_BEFORE = 11
LONGEST_BEFORE = 2_000
LONGEST_RANGE = 20_000
# Submitting a review touches the comments that were drafted for it.
SUBMITTING = timedelta(seconds=2)

_VERDICTS = {"approved": "A review that approves.", "changes_requested": "A review that requests changes."}

_VERSIONS = {"LEFT": "the old version (LEFT)", "RIGHT": "the new version"}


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
    subject_type: Text = ""
    line: int | None = None  # the last line of a range; None once the comment is outdated
    start_line: int | None = None
    side: Text = ""
    start_side: Text = ""
    original_line: int | None = None
    original_start_line: int | None = None
    original_commit_id: Text = ""
    diff_hunk: Text = ""

    @property
    def subject(self) -> str:
        return f"inline/{self.id}"

    @property
    def about(self) -> str:
        """Where the comment is attached, with the part of its hunk that shows those lines."""
        kind = "A reply in the review thread" if self.in_reply_to_id else "An inline comment"
        if self.subject_type == "file":
            return f"{kind} on {self.path}, the file as a whole"
        return f"{kind} on {self.path}{self._place()}:\n{self._excerpt()}"

    def _place(self) -> str:
        first, last = (self.start_line, self.line) if self.line else (self.original_start_line, self.original_line)
        if not last:
            return ""
        if first and self._spans_both_sides:
            lines = f"line {first} of {_VERSIONS[self.start_side]} to line {last} of {_VERSIONS[self.side]}"
        else:
            lines = f"lines {first} to {last}" if first and first != last else f"line {last}"
            lines += f" of {_VERSIONS['LEFT']}" if self.side == "LEFT" else ""
        if self.line:
            return f", {lines}"
        commit = f" as of commit {self.original_commit_id}" if self.original_commit_id else ""
        return f", {lines}{commit} (outdated: the code has changed since)"

    def _excerpt(self) -> str:
        """Returns the range and a few lines before it. A hunk ends at the range's last line, and holds both sides."""
        rows = self.diff_hunk.removesuffix("\n").split("\n")
        elsewhere = ("+" if self.side == "LEFT" else "-", "\\")
        on_its_side = [index for index, row in enumerate(rows) if not row.startswith(elsewhere)]
        ranges = [(self.start_line, self.line), (self.original_start_line, self.original_line)]
        length = max([1, *(last - first + 1 for first, last in ranges if first and last)])
        start = 0 if self._spans_both_sides else min(on_its_side[-length:], default=0)
        before, meant = "\n".join(rows[:start][-LINES_BEFORE:]), "\n".join(rows[start:])
        if len(meant) > LONGEST_RANGE:
            return f"[The start is left out. Read it in the file.]\n{last(meant, LONGEST_RANGE)}"
        return f"{last(before, LONGEST_BEFORE)}\n{meant}" if before else meant

    @property
    def _spans_both_sides(self) -> bool:
        return {self.start_side, self.side} == _VERSIONS.keys()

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
