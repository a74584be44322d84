"""Putting the commands of a step together."""

import hashlib
import shlex
from collections.abc import Sequence
from pathlib import Path

from executor.environment.detection.survey import Folder


def words(*each: str | Path) -> str:
    return shlex.join(map(str, each))


def rescued(folder: Folder, command: str, rescue: Sequence[str], outcome: str) -> str:
    """If the command fails, the rescue's lines save what they can. The step has failed all the same, and says so last.

    They are in a file, so that people and the worker are shown a command that they can read.
    """
    name = f"rescue-{hashlib.sha256(command.encode()).hexdigest()[:6]}.sh"
    script = folder.write(name, ["set -e", *rescue, words("echo", outcome), "exit 1"])
    return f"{command} || {words('bash', script)}"


def first_on_path(directory: str | Path, command: str) -> str:
    """For a project whose programs have the same names as an earlier project's."""
    return f'export PATH={words(directory)}:"$PATH"; {command}' if command else ""
