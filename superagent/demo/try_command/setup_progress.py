"""Printing how the repository's set-up goes, as it happens."""

from datetime import datetime

import click

from executor.environment.setup import commands
from executor.models import Setup
from executor.setup_plan import Environment
from superagent.config.text import one_line
from superagent.demo.printing import WIDTH, note, quote

LONGEST_NOTE = 600
LINES_OF_A_FAILURE = 12
ENDINGS = {
    Setup.State.READY: "Set up in {seconds} s.",
    Setup.State.PARTIAL: "Partly set up in {seconds} s. The worker is told what is missing. --prepare replaces set-up.",
    Setup.State.FAILED: "Set-up failed after {seconds} s.",
    Setup.State.INTERRUPTED: "Set-up was interrupted after {seconds} s.",
    Setup.State.NOTHING: "No project was found that could be set up. --prepare takes a command that does it.",
}


class SetupProgress:
    def __init__(self) -> None:
        self._ended_at: datetime | None = None  # the end of the last set-up that was shown in full
        self._commands: int | None = None  # the number shown so far; None until the running set-up is announced

    def show_news(self) -> None:
        setup = Setup.objects.exclude(state=Setup.State.UNTRIED).first()
        if not setup or (setup.ended_at and setup.ended_at == self._ended_at):
            return
        if self._commands is None:
            _show_detected(setup.environment)
        started = [line for line in setup.log.split("\n") if line.startswith("$ ")]
        for line in started[self._commands :]:
            click.secho(f"  {one_line(line, WIDTH)}", dim=True)
        self._commands = len(started)
        if setup.ended_at:
            _show_end(setup)
            self._ended_at, self._commands = setup.ended_at, None


def _show_detected(environment: Environment) -> None:
    for project in environment.projects:
        where = "the root" if project.directory == "." else f"{project.directory}/"
        tests = f"Its tests: {'; '.join(project.tests)}" if project.tests else "No tests were found."
        note(one_line(f"The project in {where} uses {project.manager}. {tests}", LONGEST_NOTE))
    for each in environment.notes:
        note(one_line(each, LONGEST_NOTE))


def _show_end(setup: Setup) -> None:
    for failure in setup.environment.failures:
        command = one_line(commands.as_typed(failure.directory, failure.command), WIDTH)
        note(f"This {commands.describe_exit(failure)}: {command}")
        quote("\n".join(failure.output.splitlines()[-LINES_OF_A_FAILURE:]))
    assert setup.started_at
    assert setup.ended_at
    note(ENDINGS[Setup.State(setup.state)].format(seconds=f"{(setup.ended_at - setup.started_at).total_seconds():.1f}"))
