from typing import Annotated, Literal

from pydantic import Field

from executor.tools.tool import Result, Tool, ToolError
from executor.workspace import Workspace
from superagent.config.text import Text
from superagent.core.tickets import turns
from superagent.core.tickets.stage import Status

Words = Annotated[Text, Field(pattern=r"\S")]


class Acknowledge(Tool):
    """Tell the requester, in one sentence, what you will do. It is posted only if a minute passes without a result,
    and at most once for each request."""

    name = "acknowledge"
    text: Words

    def run(self, workspace: Workspace) -> Result:
        if not turns.acknowledge(workspace.lease, self.text.strip()):
            raise ToolError("This request has already been acknowledged or answered. Nothing was posted.")
        return Result("It will be posted in a minute, unless you have reported by then.")


class Report(Tool):
    """Say where the work stands. `ready`: it is published for review, or the summary is the answer. `blocked`: a
    person must change something first. `failed`: you could not do it. `dropped`: there is nothing to do. `waiting`:
    you need an answer or another event. `progress`: a note that is not posted. A question, or any status but
    `progress`, ends your run."""

    name = "report"
    status: Literal["progress", "waiting", "ready", "blocked", "failed", "dropped"]
    summary: Words = Field(description="What the requester needs to know.")
    question: Text | None = Field(None, description="One question that only a person can answer.")

    def run(self, workspace: Workspace) -> Result:
        question = (self.question or "").strip()
        ended = turns.report(workspace.lease, Status(self.status), self.summary.strip(), question)
        return Result("Reported.", ends_turn=ended)
