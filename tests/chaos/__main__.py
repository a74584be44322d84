"""The command behind `scripts/chaos`."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import click

from tests.chaos.run import run

DATABASES = ["sqlite", "postgres"]


@click.command()
@click.argument("seeds", nargs=-1, type=int)
@click.option("--database", "databases", multiple=True, type=click.Choice(DATABASES), default=DATABASES)
@click.option("--short", is_flag=True, help="24 requests instead of 200, and fewer faults.")
@click.option("--disk", type=Path, required=True, hidden=True)  # a small file system, which the run will fill
def main(seeds, databases, short, disk):
    """Make a run for each seed (1 by default) on each database. Exits 1 unless all are clean."""
    failed = False
    for seed in seeds or [1]:
        for database in databases:
            click.echo(f"== Seed {seed} on {database}")
            # In /tmp for a socket's sake, and open to the user that PostgreSQL runs as.
            (directory := Path(tempfile.mkdtemp(prefix="chaos-", dir="/tmp"))).chmod(0o711)
            (disk / "state").mkdir(mode=0o700)
            (directory / "state").symlink_to(disk / "state")
            findings = run(directory, seed, on_postgres=database == "postgres", short=short)
            (directory / "state").unlink()
            subprocess.run(["mv", disk / "state", directory], check=True)
            if findings:
                failed = True
                click.echo("\n".join([*(f"FOUND: {each}" for each in findings), f"Logs and state: {directory}"]))
            else:
                click.echo("Clean.")
                shutil.rmtree(directory)
    raise SystemExit(failed)


main(prog_name="scripts/chaos")
