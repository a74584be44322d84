"""The calls of one answer. The model wrote each before it saw any result, so an outward call may rest on nothing."""

from collections.abc import Callable

from executor.tools.publish.call import Publish
from executor.tools.tool import Result, Tool, fit_to_show
from executor.workspace.workspace import Workspace

FAILED = "an earlier call of the same answer failed (`{name}`). Read its result before you call this again."
UNFINISHED = "an earlier call of the same answer has not ended (`{name}`). See its result, then call this again."
JOB_RUNS = "job {job} still runs. `wait` for it, and call this again. If it is a server, only call this again."
JOB_FAILED = "job {job} has failed. Read its result before you call this again."
COMMITTING = "a commit is still being made, by `{command}`. Wait until that ends, or kill it, then call this again."
NOT_OUT = "what you published is not out yet, and may still fail. `report` `ready` waits for it, and this would not."


class Batch:
    """Runs calls in order, but no outward call after one that failed or has not ended."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._failure = ""  # why no later outward call is run
        self._jobs: set[int] = set()  # that its calls left running
        self._has_published = False
        self.unfinished: dict[str, str] = {}  # the names of an outside agent's own tools that are running, by call

    def run(self, tool: Tool, perform: Callable[[Tool], Result]) -> Result:
        if tool.makes_a_claim(self._workspace) and (reason := self._reason_to_hold(tool)):
            self._failure = reason
            return Result(fit_to_show(f"Not run: {reason}"), is_error=True)
        result = perform(tool)
        if result.is_error or result.shows_failure:
            self.note_failure(tool.name)
        self._jobs |= result.running_jobs
        self._has_published |= isinstance(tool, Publish)
        return result

    def note_failure(self, name: str) -> None:
        self._failure = self._failure or FAILED.format(name=name)

    def _reason_to_hold(self, tool: Tool) -> str:
        jobs = self._workspace.jobs
        if self._failure:
            return self._failure
        if self.unfinished:
            return UNFINISHED.format(name=min(self.unfinished.values()))
        for job, code in jobs.exit_codes().items():
            if code:  # also of an earlier answer's job, if it ended while the model wrote this answer
                return JOB_FAILED.format(job=job)
            if code is None and job in self._jobs:
                return JOB_RUNS.format(job=job)
        if tool.rests_on_commits():
            return COMMITTING.format(command=command) if (command := jobs.commit_under_way()) else ""
        return NOT_OUT if self._has_published and self._workspace.is_publishing() else ""
