from executor.tools.tool import Result, Tool
from executor.workspace import Workspace
from superagent.config.text import Text

LIMIT_SECONDS = 1800


class Shell(Tool):
    """Run a bash command in the root of the clone, and get its exit code and output. Each call is a new shell, with
    no standard input. What you start in the background keeps running until your run ends."""

    name = "shell"
    command: Text

    def run(self, workspace: Workspace) -> Result:
        done = workspace.sandbox.run(self.command, timeout_seconds=LIMIT_SECONDS)
        ending = f"Killed after {LIMIT_SECONDS // 60} minutes." if done.code is None else f"Exit code {done.code}."
        return Result(f"{ending}\n{done.output}")
