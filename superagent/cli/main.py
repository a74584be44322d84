"""`superagent`, and `manage.py`."""

import os
import re
import sys
from pathlib import Path

import click
import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands
from django.db import OperationalError

host_option = click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
port_option = click.option(
    "--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 picks a free one."
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]}, epilog="Django's own commands work too.")
@click.version_option(package_name="superagent-server", prog_name="superagent")
def cli() -> None:
    """A self-hosted coding agent for teams."""


def _start() -> None:
    django.setup()
    from superagent.ops.database import prepare

    prepare()


@cli.command()
@host_option
@port_option
def serve(host: str, port: int) -> None:
    """Run every role on this machine."""
    _start()
    from superagent.cli.serve import run

    run(host, port)


@cli.command()
@host_option
@port_option
@click.option("--fd", type=int, hidden=True, help="A listening socket, from `serve`.")
def web(host: str, port: int, fd: int | None) -> None:
    """Run only the webhooks, the panel and the API."""
    _start()
    from superagent.cli.web import run

    run(host, port, fd)


@cli.command()
def worker() -> None:
    """Run only Evals and short tasks."""
    _start()
    from superagent.cli.workers import run_worker

    run_worker()


@cli.command()
def executor() -> None:
    """Run only turns, in their sandboxes."""
    _start()
    from superagent.cli.workers import run_executor

    run_executor()


@cli.command()
def scheduler() -> None:
    """Run only the sweep."""
    _start()
    from superagent.cli.workers import run_scheduler

    run_scheduler()


@cli.command()
@click.option("--once", is_flag=True, help="Exit at the end, with 0 only if the pull request was opened.")
@click.option("--port", default=0, type=click.IntRange(0, 65535), help="The panel's port. Default: a free one.")
def demo(once: bool, port: int) -> None:
    """Run the real stack against local stand-ins."""
    from superagent.demo.run import run

    run(once=once, port=port)


@cli.group()
def config() -> None:
    """Change the configuration."""


@config.command()
@click.argument("file", type=click.Path(path_type=Path, allow_dash=True))
def apply(file: Path) -> None:
    """Apply a TOML file (- for standard input), all or nothing. What it omits stays as it is."""
    _start()
    from superagent.ops import config_file, configuration

    try:
        changes = config_file.read(file)
        applied = configuration.apply(changes, author="config apply", directory=file.parent)
    except config_file.BadConfiguration as error:
        raise click.ClickException(f"Nothing was changed.\n{error}") from error
    if not changes:
        click.echo("Note: the file holds no setting, so everything stays as it is.", err=True)
    for key in applied.dormant:
        click.echo(f"Note: {key} is stored, but this version does not act on it.", err=True)
    click.echo(f"Applied. The Policy is at version {applied.policy_version}.")


@cli.group()
def token() -> None:
    """Manage API tokens."""


@token.command()
@click.argument("name")
def create(name: str) -> None:
    """Print a new operator API token. It cannot be shown again."""
    if not re.fullmatch(r"\S.{0,99}", name) or not name.isprintable():
        raise click.BadParameter("must be 1 to 100 printable characters", param_hint="NAME")
    _start()
    from panel.accounts import create_token

    click.echo(create_token(name))


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "superagent.settings"
    try:
        if _is_djangos(sys.argv[1:2]):
            execute_from_command_line()
        else:
            cli(prog_name="superagent")
    except ImproperlyConfigured as error:
        sys.exit(f"Error: {error}")
    except OperationalError as error:
        where = "DATABASE_URL" if os.environ.get("DATABASE_URL") else "SUPERAGENT_HOME"
        sys.exit(f"Error: {where}: the database cannot be used: {error}")


def _is_djangos(words: list[str]) -> bool:
    if not words or words[0].startswith("-") or words[0] in cli.commands:
        return False
    django.setup()
    return words[0] == "help" or words[0] in get_commands()
