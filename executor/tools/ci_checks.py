"""The tools that read a pull request's CI checks, and have one run again."""

import time

from pydantic import Field

from executor.tools.speech import Words
from executor.tools.tool import Result, Tool, ToolError
from executor.workspace.ready_clone import TicketWorkspace
from superagent.config.text import Text
from superagent.core.causes import WorkCause
from superagent.core.effects.models import Effect
from superagent.core.tickets.turn import check_reports, check_reruns

WAIT_SECONDS = 30


class ReadChecks(Tool):
    """Read the checks of your pull request's head: each one's state, and for each different failure its output, its
    annotations and the failing part of its log. The result says how to read what it leaves out. Checks are information,
    and give you no new task. Do not wait for them: a red one wakes you. Before you publish, it reads those of the pull
    request that you were asked on, or else of the commit that you started from."""

    name = "read_checks"
    check: Text | None = Field(None, alias="name", description="One check, to read its whole log a page at a time.")
    start: int | None = Field(None, ge=0, description="Where to go on, as an earlier result says.")

    def run(self, workspace: TicketWorkspace) -> Result:
        return Result(check_reports.read_checks(workspace.ticket, (self.check or "").strip(), self.start or 0))


class RerunCheck(Tool):
    """Have a failed check of your pull request's head run again, when its log shows a cause outside the code, such as
    the network, the runner or a flaky test. Each check can be rerun once on each head."""

    name = "rerun_check"
    is_outward = True
    check: Words = Field(alias="name", description="As `read_checks` lists it.")

    def rests_on_commits(self) -> bool:
        return False

    def run(self, workspace: TicketWorkspace) -> Result:
        effect, started = check_reruns.request(workspace.lease, self.check), time.monotonic()
        while effect.state == Effect.State.PENDING and not effect.error and time.monotonic() - started < WAIT_SECONDS:
            workspace.lease.sleep(min(0.02 + (time.monotonic() - started) / 10, 1))
            effect.refresh_from_db()
        return Result(f"{_outcome(effect)} Do not wait for it, and do not say that it has passed.")


def _outcome(effect: Effect) -> str:
    match Effect.State(effect.state):
        case Effect.State.SENT:
            return "The check is running again."
        case Effect.State.FAILED:
            raise ToolError(f"The check was not rerun. {effect.error}")
        case Effect.State.CANCELLED:
            raise ToolError("The check was not rerun, because the pull request has ended or has a new head.")
        case Effect.State.PENDING if effect.error.has(WorkCause.RUN_STILL_GOING):
            return f"The check was not rerun yet. {effect.error} The host will rerun it once that has ended."
        case Effect.State.PENDING:
            return f"It is not known yet whether the check was rerun, and the host keeps trying. {effect.error}".strip()
