"""Runs the benchmarks and prints a Markdown table."""

import tempfile
from contextlib import ExitStack
from importlib import import_module

import click

from benchmarks.testbed import Testbed
from tests.support.servers import Postgres

# Each benchmark is a module here whose `measure(testbed)` yields Figures.
BENCHMARKS = [
    "webhooks",
    "deadlines",
    "latency",
    "request_in_a_flood",
    "comment_cost",
    "environment",
    "verification",
    "scale",
    "slots",
    "memory",
]
DATABASES = ["sqlite", "postgres"]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(BENCHMARKS))
@click.option("--database", "databases", multiple=True, type=click.Choice(DATABASES), default=DATABASES)
@click.option("--quick", is_flag=True, help="Small sizes, to see that everything runs. The figures mean nothing.")
def main(names: tuple[str, ...], databases: tuple[str, ...], quick: bool) -> None:
    """Measure the named benchmarks, or all of them. Use a machine that does nothing else."""
    click.echo("| Figure | Database | Measured | Baseline | Result | Target | |\n|---|---|---|---|---|---|---|")
    for database in databases:
        with ExitStack() as running:
            postgres = None
            if database == "postgres":
                directory = running.enter_context(tempfile.TemporaryDirectory(dir="/tmp"))
                postgres = running.enter_context(Postgres(directory, durable=True))
            for name in names or BENCHMARKS:
                for each in import_module(f"benchmarks.{name}").measure(Testbed(postgres, quick)):
                    cells = [each.name, database, each.measured, each.baseline, f"{each.value:.3g}", each.target]
                    click.echo(f"| {' | '.join(cells)} | {'met' if each.is_met else 'missed'} |")


main(prog_name="scripts/bench")
