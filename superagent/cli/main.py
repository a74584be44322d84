"""The `superagent` command and its subcommands' options. Django's own commands are passed on to Django."""

import math
import os
import re
import sys
from functools import partial
from pathlib import Path
from typing import IO

import click
import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands
from django.db import InternalError, OperationalError

from superagent.core.quality.trial_limits import MOST_DAYS, MOST_USD, USUAL_DAYS, USUAL_USD
from superagent.core.rehearsals import limits as rehearsal_limits
from superagent.network.process import adopt_settings

FORGET_WARNING = (
    "This deletes every stored secret that the present key cannot read, and the right key will not bring it back. "
    "Is that key lost for good, and not just mistyped or missing from this shell?"
)

shown_option = partial(click.option, show_default=True)  # an option whose help shows its default
host_option = shown_option("--host", default="127.0.0.1", help="The address to listen on.")
port_option = shown_option("--port", default=8000, type=click.IntRange(0, 65535), help="0 picks a free one.")


@click.group(context_settings={"help_option_names": ["-h", "--help"]}, epilog="Django's own commands work too.")
@click.version_option(package_name="superagent-server", prog_name="superagent")
def cli() -> None:
    """A self-hosted coding agent for teams."""


def _start() -> None:
    django.setup()
    from superagent.config import store
    from superagent.ops import database
    from superagent.ops.keys import rotation

    click.get_current_context().with_resource(database.in_use())
    database.migrate()
    if rotation.finish():  # the settings hold the old key
        os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
    store.require_key()


@cli.command()
@host_option
@port_option
@click.option("--fd", type=int, hidden=True, help="The listening socket, once all is ready for the roles.")
def serve(host: str, port: int, fd: int | None) -> None:
    """Run every role on this machine."""
    if fd is not None:
        from superagent.cli.roles.all_roles import supervise

        supervise(fd)
        return
    _start()
    from superagent.cli.roles.serve import run

    run(host, port)


@cli.command()
@host_option
@port_option
@click.option("--fd", type=int, hidden=True, help="A listening socket, from `serve`.")
def web(host: str, port: int, fd: int | None) -> None:
    """Run only the webhooks, the panel and the API."""
    _start()
    from superagent.cli.roles.web import run

    run(host, port, fd)


@cli.command()
def worker() -> None:
    """Run only Evals and short tasks."""
    _start()
    from superagent.cli.roles.worker_and_executor import run_worker

    run_worker()


@cli.command()
def executor() -> None:
    """Run only turns, in their sandboxes."""
    _start()
    from superagent.cli.roles.worker_and_executor import run_executor

    run_executor()


@cli.command()
@click.option("--with-feishu", is_flag=True, hidden=True, help="Be the feishu role too, which saves `serve` a process.")
def scheduler(with_feishu: bool) -> None:
    """Run only the scheduler, which wakes workers for delayed or dropped work."""
    _start()
    from superagent.cli.roles.scheduler import run

    run(with_feishu=with_feishu)


@cli.command()
@click.option("--source", hidden=True, help="Hold this Source's connection in this very process.")
def feishu(source: str | None) -> None:
    """Run only the long connections to Feishu."""
    _start()
    from superagent.cli.roles.feishu import run, run_one
    from superagent.cli.roles.supervisor import stop_signal

    if source:
        run_one(source)
    else:
        run(stop_signal())


@cli.command()
@click.option("--once", is_flag=True, help="Exit at the end, with 0 only if the pull request was opened.")
@click.option("--port", default=0, type=click.IntRange(0, 65535), help="The panel's port. Default: a free one.")
def demo(once: bool, port: int) -> None:
    """Run the real stack against local stand-ins."""
    from superagent.demo.run import run

    run(once=once, port=port)


@cli.group()
def config() -> None:
    """Change or show the configuration."""


@config.command()
@click.argument("file", type=click.Path(path_type=Path, allow_dash=True))
def apply(file: Path) -> None:
    """Apply a TOML file (- for standard input), all or nothing. What it omits stays as it is."""
    _start()
    from superagent.ops.configuration import config_change, config_file

    try:
        changes = config_file.read(file)
        applied = config_change.apply(changes, author="config apply", directory=file.parent)
    except config_file.BadConfiguration as error:
        raise click.ClickException(f"Nothing was changed.\n{error}") from error
    if not changes:
        click.echo("Note: the file holds no setting, so everything stays as it is.", err=True)
    click.echo(f"Applied. The Policy is at version {applied.policy_version}.")


@config.command()
def export() -> None:
    """Print the configuration as TOML, without its secrets."""
    _start()
    from superagent.ops.configuration.export import as_toml

    click.echo(as_toml().encode(), nl=False)  # UTF-8 whatever the locale, as `apply` reads it


@cli.command()
@click.argument("source")
def sync(source: str) -> None:
    """Sync a Source's allowed list now."""
    _start()
    from superagent.config.redaction import redact
    from superagent.core import allowed_list_sync
    from superagent.core.declined import Declined
    from superagent.core.ports.failures import OutsideError

    try:
        click.echo(f"Synced. People allowed through the group: {allowed_list_sync.sync(source)}.")
    except (Declined, OutsideError) as error:
        raise click.ClickException(f"Nothing was changed. {redact(str(error))}") from error


@cli.command()
@click.argument("source")
@shown_option("--days", default=USUAL_DAYS, type=click.IntRange(1, MOST_DAYS), help="How far back to read.")
@shown_option("--max-usd", default=USUAL_USD, type=click.FloatRange(0, MOST_USD), help="The spend limit.")
def backtest(source: str, days: int, max_usd: float) -> None:
    """Show what the Policy would have done with a repository's recent history. It starts no work."""
    _start()
    from superagent.cli.commands.backtest import run

    run(source, days, max_usd)


@cli.command()
@shown_option("--max-usd", default=2.0, type=click.FloatRange(0, 1e6), help="The most to spend.")
@shown_option(
    "--max-tokens",
    default=1_000_000,
    type=click.IntRange(0),
    help="The most to use. Only this bounds a model of unknown price.",
)
@click.option("--only", default="", metavar="TEXT", help="Only the cases with this in their id, like zh/ or /assess/.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures and every case as JSON.")
def score(max_usd: float, max_tokens: int, only: str, as_json: bool) -> None:
    """Score the model for Evals on the starter set. Starts no work.

    Exits with 0 if every case was answered, however well.
    """
    if math.isnan(max_usd):
        raise click.BadParameter("must be a number", param_hint="--max-usd")
    _start()
    from superagent.cli.commands.score import run

    run(max_usd=max_usd, max_tokens=max_tokens, only=only, as_json=as_json)


@cli.command("try")
@click.argument("path", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("request")
@shown_option("--max-usd", default=5.0, type=click.FloatRange(0, 1e6), help="The worker's limit.")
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


@cli.command()
@click.argument("target", metavar="PATH_OR_SOURCE")
@shown_option(
    "--last",
    default=rehearsal_limits.USUAL_CASES,
    type=click.IntRange(1, rehearsal_limits.MOST_CASES),
    help="How many provable fixes to take, from the latest.",
)
@click.option(
    "--max-usd",
    type=click.FloatRange(0, MOST_USD),
    help=f"The spend limit. Default: {rehearsal_limits.USUAL_USD}, or what an unfinished rehearsal had.",
)
@click.option("--new", "afresh", is_flag=True, help="Begin another rehearsal, even if an equal one is unfinished.")
@click.option("--json", "as_json", is_flag=True, help="Print the figures and every case as JSON.")
@click.option("--prepare", default="", metavar="COMMAND", help="For a path: sets it up, in place of what is detected.")
@click.option(
    "--verify", default="", metavar="COMMAND", help="For a path: runs its tests, if no detected command does."
)
def rehearse(
    target: str, last: int, max_usd: float | None, afresh: bool, as_json: bool, prepare: str, verify: str
) -> None:
    """Measure a model on a repository's own past fixes.

    A worker gets each fix's request and the repository as it stood, and the fix's own tests judge its commit. Nothing
    is written to the repository or to GitHub. An unfinished rehearsal goes on. Exits with 0 if it ran, whatever the
    score.
    """
    _start()
    from superagent.cli.commands.rehearse import run

    settings = {key: each.strip() for key, each in {"prepare": prepare, "verify": verify}.items() if each.strip()}
    run(target, settings, {"last": last, "max_usd": max_usd, "afresh": afresh}, as_json=as_json)


@cli.command()
def doctor() -> None:
    """Try each part of the set-up, and say how to mend what fails."""
    _start()
    from superagent.cli.commands.doctor import run

    run()


@cli.command("check-sandbox")
def check_sandbox() -> None:
    """Exit with 0 if a sandbox can start here. Otherwise say why it cannot."""
    from superagent.cli.commands.check_sandbox import run

    run()


@cli.command()
@click.argument("file", type=click.Path(path_type=Path, dir_okay=False, allow_dash=True))
def backup(file: Path) -> None:
    """Save all stored state to a file (- for standard output), while everything runs."""
    _start()
    from superagent.cli.commands import backups

    backups.backup(file)


@cli.command()
@click.argument("file", type=click.File("rb"))
@click.option("--replace", is_flag=True, help="Discard what this installation holds now.")
@click.option("--forget-secrets", is_flag=True, help="If the backup's secret key is lost, restore all but its secrets.")
def restore(file: IO[bytes], replace: bool, forget_secrets: bool) -> None:
    """Restore a backup (- for standard input) from either database. It needs its secret key, and ends paused."""
    django.setup()
    from superagent.cli.commands import backups

    backups.restore(file, replace=replace, forget_secrets=forget_secrets)


@cli.group()
def key() -> None:
    """Replace the secret key, or go on without a lost one. Stop every role first."""


@key.command()
def rotate() -> None:
    """Encrypt every stored secret under a new secret key, all or nothing.

    A generated key is replaced in its file. With SUPERAGENT_SECRET_KEY set, the new key is printed for you to set.
    """
    django.setup()
    from superagent.cli.commands import keys

    keys.rotate()


@key.command("forget-secrets")
@click.confirmation_option(prompt=FORGET_WARNING, help="Do not ask first.")
def forget_secrets() -> None:
    """Forget the stored secrets that this key cannot read, and list them. Only for a key that is lost for good."""
    django.setup()
    from superagent.cli.commands import keys

    keys.forget_secrets()


@cli.command()
def status() -> None:
    """Print what needs a person, and what is wrong."""
    _start()
    from superagent.cli.commands.status import run

    run()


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
        adopt_settings()
        if _is_djangos(sys.argv[1:2]):
            execute_from_command_line()
        else:
            cli(prog_name="superagent")
    except ImproperlyConfigured as error:
        sys.exit(f"Error: {error}")
    except (OperationalError, InternalError) as error:  # a read-only PostgreSQL raises the second
        where = "DATABASE_URL" if os.environ.get("DATABASE_URL") else "SUPERAGENT_HOME"
        sys.exit(f"Error: {where}: the database cannot be used: {error}")


def _is_djangos(words: list[str]) -> bool:
    if not words or words[0].startswith("-") or words[0] in cli.commands:
        return False
    django.setup()
    return words[0] == "help" or words[0] in get_commands()
