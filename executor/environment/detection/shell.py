"""Putting the commands of a step together."""

import shlex
from pathlib import Path


def words(*each: str | Path) -> str:
    return shlex.join(map(str, each))


def or_else(command: str, rescue: str, outcome: str) -> str:
    """If the command fails, the rescue saves what it can. The step has failed all the same, and ends by saying so."""
    return f"{command} || {{ {rescue} && echo {shlex.quote(outcome)}; false; }}"


def first_on_path(directory: str | Path, command: str) -> str:
    """For a project whose programs have the same names as an earlier project's."""
    return f'export PATH={words(directory)}:"$PATH"; {command}' if command else ""
