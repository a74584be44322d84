"""Fuzzes each target in a process of its own, one after the other, and prints a line for each."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from tests.fuzz.harness import TARGETS


@click.command()
@click.argument("targets", nargs=-1, type=click.Choice(TARGETS))
@click.option("--seconds", default=60, help="Processor time for each target.")
@click.option("--keep", type=click.Path(path_type=Path), help="Where logs, corpora and findings go.")
def main(targets, seconds, keep):
    """Fuzz the named targets, or all of them, for crashes and for slow inputs."""
    keep, is_clean = keep or Path(tempfile.mkdtemp(prefix="superagent-fuzz-")), True
    for name in targets or TARGETS:
        (directory := keep / name).mkdir(parents=True, exist_ok=True)
        with (directory / "log").open("w") as log:
            command = [sys.executable, "-m", "tests.fuzz.fuzzer", name, str(seconds), str(directory)]
            done = subprocess.run(command, stdout=subprocess.PIPE, stderr=log, text=True, check=False)
        edges = re.findall(r"cov: (\d+)", (directory / "log").read_text(errors="replace"))
        summary = done.stdout.strip() or "the process died"
        click.echo(f"{name}: {edges[-1] if edges else 0} edges covered, {summary}")
        is_clean &= done.returncode == 0
    click.echo(f"The logs and findings are in {keep}.")
    sys.exit(0 if is_clean else 1)


main(prog_name="scripts/fuzz")
