"""Putting the commands of a step together."""

import hashlib
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from executor.environment.detection.detection_state import Folder


def quoted(*each: str | Path) -> str:
    return shlex.join(map(str, each))


def with_rescue(folder: Folder, command: str, rescue: Sequence[str], outcome: str) -> str:
    """Returns the command with a rescue script, which saves what it can, prints `outcome` and still fails the step.

    The rescue's lines are in a file, so that people and the worker are shown a command that they can read.
    """
    name = f"rescue-{hashlib.sha256(command.encode()).hexdigest()[:6]}.sh"
    script = folder.write(name, ["set -e", *rescue, quoted("echo", outcome), "exit 1"])
    return f"{command} || {quoted('bash', script)}"


def path_prefixer(folder: Folder, program: str, directory: str) -> Callable[[str], str]:
    """Returns a function that puts `directory` first on a command's PATH, if an earlier project has `program` too."""
    is_shadowed = bool(directory) and not folder.survey.claim(program, directory)
    return lambda command: f'export PATH={quoted(directory)}:"$PATH"; {command}' if command and is_shadowed else command
