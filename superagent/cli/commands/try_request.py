"""`superagent try`."""

from pathlib import Path

import click


@click.command("try")
@click.argument("path", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("request")
@click.option("--max-usd", default=5.0, show_default=True, type=click.FloatRange(0, 1e6), help="The worker's limit.")
@click.option("--prepare", default="", metavar="COMMAND", help="Sets the repository up, in place of what is detected.")
@click.option(
    "--allow-host",
    multiple=True,
    metavar="HOST",
    help="A host that the worker may reach. Package registries need none. Repeatable.",
)
@click.option(
    "--read-only",
    multiple=True,
    type=click.Path(exists=True, resolve_path=True),
    help="A toolchain outside the system's directories that the sandbox may see. Repeatable.",
)
def try_(
    path: Path, request: str, max_usd: float, prepare: str, allow_host: tuple[str, ...], read_only: tuple[str, ...]
) -> None:
    """Have a real model do REQUEST on the git repository at PATH.

    A copy is set up from its own manifests, so that the worker can run its tests. The result is a new branch at PATH.
    Your files, index and HEAD are not touched. Exits with 0 only if the change is ready for review, or the request
    was a question and has its answer.
    """
    if not request.strip():
        raise click.BadParameter("is empty. Say what is to be done.", param_hint="REQUEST")
    from superagent.demo.try_command.run import run

    # The day's cap is out of the way, as nobody could raise it while the work waits.
    execution = {"ticket_usd": max_usd, "daily_usd": 1e6, "read_only_paths": list(read_only)}
    run(path, request, execution=execution, source={"prepare": prepare, "allowed_hosts": list(allow_host)})
