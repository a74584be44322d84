"""The list of the worker's tools, and running a call."""

from collections.abc import Callable
from dataclasses import replace

from executor.sandbox.session import OperationFailed
from executor.tools.ci_checks import ReadChecks, RerunCheck
from executor.tools.files import EditFile, ReadFile, WriteFile
from executor.tools.lessons import Remember
from executor.tools.publish.call import Publish
from executor.tools.review import Review
from executor.tools.shell import JobAction, Shell
from executor.tools.skills import LoadSkill
from executor.tools.speech import Acknowledge, HandBack, Reply, Report, ResolveReviewThread
from executor.tools.threads import Follow, ReadThread, SearchThreads, Unfollow
from executor.tools.tool import Result, Tool, ToolError, error_result, fit_to_show
from executor.workspace.ready_clone import TicketWorkspace
from superagent.core.declined import Declined
from superagent.core.ports.failures import OutsideError

# The tools that only the host can run. An outside agent gets these, and has its own for commands and files.
_ON_THE_HOST: tuple[type[Tool], ...] = (
    *(Publish, Acknowledge, Reply, Review, ResolveReviewThread, Report),
    *(HandBack, Follow, Unfollow, ReadThread, SearchThreads, ReadChecks, RerunCheck, LoadSkill, Remember),
)
_IN_THE_SANDBOX: tuple[type[Tool], ...] = (Shell, JobAction, ReadFile, WriteFile, EditFile)
HOSTS_TOOLS = {tool.name: tool for tool in _ON_THE_HOST}
TOOLS = {tool.name: tool for tool in _IN_THE_SANDBOX} | HOSTS_TOOLS


def perform(call: Tool, workspace: TicketWorkspace) -> Result:
    return guarded(lambda: call.run(workspace))


def guarded(run: Callable[[], Result]) -> Result:
    """Run a call. Its result, or its error, is fit to store and to show to a model."""
    try:
        result = run()
    except (ToolError, OperationFailed, Declined, OutsideError) as error:
        return error_result(error)
    return replace(result, text=fit_to_show(result.text))
