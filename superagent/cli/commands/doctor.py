"""`superagent doctor`: runs every probe and prints its findings."""

from collections.abc import Callable, Iterable, Iterator

import click
from django.db import Error as DatabaseError

from superagent.config.redaction import redact
from superagent.config.text import one_line
from superagent.core.ports.diagnostics import Grade, ProbeFinding
from superagent.database_errors import first_line, is_outage
from superagent.ops.setup.doctor import all_probes

COLOURS = {Grade.OK: "green", Grade.WARNING: "yellow", Grade.FAILED: "red"}


def run() -> None:
    failures = 0
    for name, probe in all_probes().items():
        for result in _findings(probe):
            failures += result.grade is Grade.FAILED
            grade = click.style(f"{result.grade:8}", fg=COLOURS[result.grade])
            click.echo(f"{grade} {name}: {one_line(redact(result.detail), 1000)}")
    if failures:
        raise click.ClickException(f"Checks that failed: {failures}.")


def _findings(probe: Callable[[], Iterable[ProbeFinding]]) -> Iterator[ProbeFinding]:
    try:
        yield from probe()
    except DatabaseError as error:
        if not is_outage(error):
            raise
        yield ProbeFinding(Grade.FAILED, f"It cannot be tried without the database: {first_line(error)}.")
