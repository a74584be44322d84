"""`superagent doctor`: runs every probe and prints its findings."""

import click

from superagent.config.redaction import redact
from superagent.config.text import one_line
from superagent.core.ports.diagnostics import Grade
from superagent.ops.setup.doctor import all_probes

COLOURS = {Grade.OK: "green", Grade.WARNING: "yellow", Grade.FAILED: "red"}


def run() -> None:
    failures = 0
    for name, probe in all_probes().items():
        for result in probe():
            failures += result.grade is Grade.FAILED
            grade = click.style(f"{result.grade:8}", fg=COLOURS[result.grade])
            click.echo(f"{grade} {name}: {one_line(redact(result.detail), 1000)}")
    if failures:
        raise click.ClickException(f"Checks that failed: {failures}.")
