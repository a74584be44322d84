"""The tools with which a worker acknowledges, replies, hands a message back and reports."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field

from executor.tools.tool import Result, Tool
from executor.workspace.ready_clone import TicketWorkspace
from executor.workspace.workspace import Workspace
from superagent.config.text import Text
from superagent.core.tickets.stage import Status
from superagent.core.tickets.turn import thread_actions, turns

Words = Annotated[Text, Field(pattern=r"\S")]  # text that is not blank
TriggerNumber = Annotated[
    int | None,
    BeforeValidator(lambda value: None if value in ("latest", "") else value),
    Field(description="The message's `trigger` number. By default, the latest that is yours."),
]
WAITING = Result("Reported. You go on when a job ends or someone writes.", waits=True)


class Acknowledge(Tool):
    """Tell the requester, in one sentence, what you will do. It is posted only if a minute passes without a result,
    and at most once for each request."""

    name = "acknowledge"
    text: Words

    def run(self, workspace: TicketWorkspace) -> Result:
        thread_actions.acknowledge(workspace.lease, self.text.strip())
        return Result("It will be posted in a minute, unless you have reported by then.")


class Reply(Tool):
    """Answer a message that is yours, where it was written. You have one reply for each message or review thread.
    Your run goes on. Do not reply with what your `report` is about to say."""

    name = "reply"
    is_outward = True
    text: Words
    trigger: TriggerNumber = None

    def rests_on_commits(self) -> bool:
        return False

    def run(self, workspace: TicketWorkspace) -> Result:
        thread_actions.reply(workspace.lease, self.text.strip(), self.trigger)
        return Result("It will be posted.")


class ResolveReviewThread(Tool):
    """Mark an inline review comment as dealt with, and say nothing. Publish the fix first: the thread is resolved
    only once a commit that is newer than the comment is out."""

    name = "resolve_review_thread"
    is_outward = True
    trigger: int = Field(description="The inline comment's `trigger` number.")

    def run(self, workspace: TicketWorkspace) -> Result:
        thread_actions.resolve_review_thread(workspace.lease, self.trigger)
        return Result("It will be resolved.")


class HandBack(Tool):
    """Give up a message that is yours but is no part of your Mandate. It is judged afresh, and may become a Ticket of
    its own. You cannot take it back."""

    name = "hand_back"
    reason: Words = Field(description="For whoever judges it next. It is not posted.")
    trigger: TriggerNumber = None

    def run(self, workspace: TicketWorkspace) -> Result:
        thread_actions.hand_back(workspace.lease, self.reason.strip(), self.trigger)
        return Result("It is no longer yours.")


class Report(Tool):
    """Say where the work stands. `ready`: it is published for review, or the summary is the answer. `blocked`: a
    person must change something first. `failed`: you could not do it. `dropped`: there is nothing to do. `waiting`:
    you need an answer or another event. `progress`: a note that is not posted. A question, or any status but
    `progress`, ends your run and kills your jobs. Only `waiting` keeps it open while jobs run. When you
    report `ready` again after a red check or a conflict, a new summary is posted on the pull request: leave it empty
    after a plain fix. The host itself names the checks that are still red, and a conflict that remains."""

    name = "report"
    is_outward = True
    status: Literal["progress", "waiting", "ready", "blocked", "failed", "dropped"]
    summary: Text = Field(description="What the requester needs to know. Empty if you are `ready` again with no news.")
    caveat: Text | None = Field(
        None, description="With `ready`: bad news, such as a test that could not run. It is always posted, once."
    )
    question: Text | None = Field(None, description="One question that only a person can answer.")

    def makes_a_claim(self, workspace: Workspace) -> bool:
        """A Report that leaves the run open posts nothing, and the worker still sees the other calls' results."""
        return not (self.waits_for_jobs(workspace) or (self.status == "progress" and not self.asked))

    def rests_on_commits(self) -> bool:
        return self.status == "ready"

    def run(self, workspace: TicketWorkspace) -> Result:
        if self.waits_for_jobs(workspace):
            turns.wait_for_jobs(workspace.lease, self.summary.strip())
            return WAITING
        caveat = (self.caveat or "").strip()
        ended = turns.report(workspace.lease, Status(self.status), self.summary.strip(), self.asked, caveat)
        return Result("Reported.", ends_turn=ended)

    @property
    def asked(self) -> str:
        return (self.question or "").strip()

    def waits_for_jobs(self, workspace: Workspace) -> bool:
        return self.status == "waiting" and not self.asked and bool(workspace.jobs.outstanding)
