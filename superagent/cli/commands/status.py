"""`superagent status`: what needs a person, then what is wrong with the system."""

import click
from django.utils.timesince import timesince

from superagent.config.text import one_line
from superagent.ops.health import needs_a_person, system_problems
from superagent.ops.health.reply_hints import without_reply_hint

LONGEST_LINE = 300


def run() -> None:
    needs = needs_a_person.needs()
    click.secho(f"Needs a person: {len(needs)}" if needs else "Nothing needs a person.", bold=True)
    for need in needs:
        ticket = f", Ticket {need.ticket}" if need.ticket else ""
        _show(f"{need.label}: {need.title} ({need.thread.name}{ticket}, {timesince(need.since, depth=1)})")
        red = f"Failing checks: {', '.join(need.red_checks)}" if need.red_checks else ""
        report = need.report
        words = f"{without_reply_hint(report.summary, report.summary)} {report.detail}" if report else need.summary
        _show(words.strip(), red, need.url, indent=4)
    if problems := system_problems.problems():
        click.secho(f"\nProblems: {len(problems)}", bold=True)
    for problem in problems:
        _show(problem.what)
        _show(problem.remedy, indent=4)


def _show(*lines: str, indent: int = 2) -> None:
    for line in filter(None, lines):
        click.echo(" " * indent + one_line(line, LONGEST_LINE))
