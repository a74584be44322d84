"""The tools that run commands and manage jobs."""

import time
from typing import Literal

from pydantic import Field

from executor.tools.tool import CloneTool, Result
from executor.workspace.jobs import Job
from executor.workspace.workspace import Workspace
from superagent.config.text import Text, shorten

# A wait this short is not worth cutting for a message, which is read right after it.
PATIENCE_SECONDS = 30


class Shell(CloneTool):
    """Run a bash command in the root of the clone, and get its exit code and output. Each call is a new shell, with
    no standard input. A command that still runs after 5 seconds becomes a job, and you are told when it ends. Start a
    server with `&`: it lives until your run ends, and later commands reach it on localhost."""

    name = "shell"
    command: Text

    def run(self, workspace: Workspace) -> Result:
        job = workspace.jobs.start(self.command)
        if job.code is not None:
            text = workspace.sandbox.with_notices(f"Exit code {job.code}.\n{job.output}")
            return Result(text, shows_failure=job.code != 0)
        advice = "`wait` for it with `job`, or do something else: you are told when it ends."
        text = f"Still running, as job {job.id}. {advice} Its output so far:\n{job.output}"
        return Result(text, running_jobs=frozenset({job.id}))


class JobAction(CloneTool):
    """`wait` until a job ends or someone writes to you, `read` its output so far, or `kill` it and all that it
    started. A job that you have waited for for 30 minutes is killed."""

    name = "job"
    id: int = Field(description="The number that `shell` gave it.")
    action: Literal["wait", "read", "kill"]

    def run(self, workspace: Workspace) -> Result:
        jobs = workspace.jobs
        match self.action:
            case "read":
                job = jobs.read(self.id)
            case "kill":
                job = jobs.kill(self.id)
            case "wait":
                deadline = time.monotonic() + PATIENCE_SECONDS
                job = jobs.wait(self.id, unless=lambda: time.monotonic() > deadline and self._has_news(workspace))
        if job.code is None:
            return Result(describe(job), running_jobs=frozenset({job.id}))
        is_as_meant = job.code == 0 or (job.killed and self.action == "kill")
        return Result(workspace.sandbox.with_notices(describe(job)), shows_failure=not is_as_meant)

    def _has_news(self, workspace: Workspace) -> bool:
        return workspace.has_news()


class SubAgentJobAction(JobAction):
    """`wait` until a job ends, `read` its output so far, or `kill` it and all that it started. A job that you have
    waited for for 30 minutes is killed."""

    def _has_news(self, workspace: Workspace) -> bool:
        """A sub-agent reads no messages, so an unread message would cut every one of its waits short."""
        return False


def describe(job: Job) -> str:
    if job.killed:
        state = "was killed."
    else:
        state = "is still running." if job.code is None else f"has ended. Exit code {job.code}."
    return f"Job {job.id} (`{shorten(job.command, 80)}`) {state}\n{job.output}"
