"""The tool that reviews the pull request on which a Ticket was asked for."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from executor.git import hunks, mirror
from executor.git.command import GitError, resolve
from executor.tools.speech import Words
from executor.tools.tool import Result, Tool
from executor.workspace.ready_clone import TicketWorkspace
from superagent.config.text import Text
from superagent.core.ports.forge import Contribution
from superagent.core.ports.review import ReviewComment
from superagent.core.tickets.turn import pull_review

GIT_SECONDS = 60


class Comment(BaseModel):
    path: Words = Field(description="The file, from the root of the repository.")
    line: int = Field(description="The line's number in the file, or the last of several lines.")
    start_line: int | None = Field(None, description="The first of several lines.")
    side: Annotated[Literal["RIGHT", "LEFT"], BeforeValidator(lambda side: str(side or "RIGHT").upper())] = Field(
        "RIGHT", description="LEFT is for removed lines, by their old numbers."
    )
    body: Text = Field("", description="What is wrong, and why it matters.")
    suggestion: Text | None = Field(
        None,
        description="The text that replaces all of those lines, indented as in the file, with no fence. "
        "An empty text deletes them, so leave this out if you suggest nothing.",
    )

    def as_meant(self, workspace: TicketWorkspace) -> ReviewComment:
        first, last = sorted([self.start_line or self.line, self.line])
        path = str(PurePosixPath(self.path)).removeprefix(f"{workspace.sandbox.layout.clone}/")
        place = {"path": path, "line": last, "start_line": first if first < last else None}
        return ReviewComment(**self.model_dump() | place)


class Review(Tool):
    """Post one review of the pull request on which you were asked, with comments on its lines. It neither approves nor
    requests changes. It is the request's one answer, so put everything in it, and then only report `ready`, which
    posts nothing more. A comment on lines that the diff does not show goes into the summary."""

    name = "review"
    is_outward = True
    summary: Words = Field(description="Your overall finding, and what you could not check.")
    comments: Annotated[list[Comment], BeforeValidator(lambda comments: comments or [])] = []

    def rests_on_commits(self) -> bool:
        return False

    def run(self, workspace: TicketWorkspace) -> Result:
        commit = commit_looked_at(workspace, pull_review.pull_request_of(workspace.ticket))
        comments = place(workspace, [each.as_meant(workspace) for each in self.comments], commit=commit)
        pull_review.post(workspace.lease, self.summary.strip(), comments, commit=commit)
        moved = ", ".join(f"{each.path}:{each.line}" for each in comments if not each.is_in_diff)
        note = f" These are outside the diff, and go into its summary: {moved}." if moved else ""
        return Result(f"The review of {commit} will be posted.{note} Report `ready`, which posts nothing more.")


def commit_looked_at(workspace: TicketWorkspace, pull: Contribution) -> str:
    """Returns the pull request's head if the clone is on it, or else the latest that the worker knows of and has."""
    ticket, origin = workspace.ticket, workspace.repository.mirror
    tip = resolve(origin, mirror.HEAD.format(ticket.id)) or resolve(origin, f"refs/heads/{pull.branch}")
    if tip and tip == _in_clone(workspace, "HEAD"):
        return tip
    return next((sha for sha in pull_review.later_heads(ticket) if _in_clone(workspace, sha)), ticket.base_sha)


def place(workspace: TicketWorkspace, comments: Sequence[ReviewComment], *, commit: str) -> list[ReviewComment]:
    """Returns the comments, each marked with whether one hunk of the pull request's diff at this commit shows it."""
    base = f"refs/heads/{pull_review.pull_request_of(workspace.ticket).base}"
    try:
        shown = hunks.of_files(workspace.repository.mirror, {each.path for each in comments}, base=base, head=commit)
    except GitError:
        return list(comments)  # the mirror lacks the base or the commit, and the Forge still judges each place
    return [each.model_copy(update={"is_in_diff": _fits(each, shown.get(each.path, []))}) for each in comments]


def _fits(comment: ReviewComment, shown: list[hunks.Hunk]) -> bool:
    sides = (each.old if comment.side == "LEFT" else each.new for each in shown)
    return any(comment.line in lines and (comment.start_line or comment.line) in lines for lines in sides)


def _in_clone(workspace: TicketWorkspace, name: str) -> str:
    found = workspace.sandbox.run(f"git rev-parse --quiet --verify '{name}^{{commit}}'", timeout_seconds=GIT_SECONDS)
    return found.output.strip() if found.code == 0 else ""
