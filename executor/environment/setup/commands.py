"""Running one of a project's commands, and describing the command and its exit."""

import shlex

from executor.sandbox.session import OperationFailed, Sandbox
from executor.setup_plan import CommandResult
from superagent.config.redaction import redact

KEPT_CHARACTERS = 4000
NOT_STARTED = 126  # a shell's exit code for a command that it cannot run


def run(sandbox: Sandbox, directory: str, command: str, seconds: float) -> CommandResult:
    if seconds <= 0:
        return CommandResult(directory=directory, command=command, code=None, output="")
    try:
        done = sandbox.run(command, timeout_seconds=seconds, cwd=sandbox.layout.clone / directory)
    except OperationFailed as error:
        return CommandResult(directory=directory, command=command, code=NOT_STARTED, output=str(error))
    # The output is redacted first: a cut could leave part of a secret.
    output = redact(sandbox.with_notices(done.output))[-KEPT_CHARACTERS:].strip()
    return CommandResult(directory=directory, command=command, code=done.code, output=output)


def as_typed(directory: str, command: str) -> str:
    """Returns the command as a person would type it in the root of the clone."""
    return command if directory == "." else f"cd {shlex.quote(directory)} && {command}"


def describe_exit(result: CommandResult) -> str:
    return "ran out of time" if result.code is None else f"exited with {result.code}"
