"""`superagent key rotate` and `superagent key forget-secrets`: what they print."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from superagent.core.declined import Declined
from superagent.ops.keys import forgetting, key_files, rotation

AFTERWARDS = "Everyone signs in again. Make a new backup now: earlier ones need the old key"


def rotate() -> None:
    with _all_or_nothing():
        new = rotation.rotate()
    if file := key_files.in_use():
        click.echo(f"The secrets are encrypted under a new key, in {file}. Keep a copy of it somewhere safe.")
        click.echo(f"{AFTERWARDS}, which is kept in {key_files.old_key_file()}.")
        return
    click.echo(new)
    click.echo(
        "The secrets are encrypted under this new key. Set SUPERAGENT_SECRET_KEY to it for every role.", err=True
    )
    click.echo(f"{AFTERWARDS}.", err=True)


def forget_secrets() -> None:
    with _all_or_nothing():
        lost = forgetting.forget_unreadable()
    if not lost:
        click.echo("This key reads every stored secret, so none was forgotten.")
        return
    list_lost(lost)
    click.echo("Everything else is kept. Work is paused, and resumes once none of them is missing.")


def list_lost(keys: list[str]) -> None:
    click.echo("Enter these secrets again, in the admin or with `superagent config apply`:")
    for key in keys:
        click.echo(f"  {key}")


@contextmanager
def _all_or_nothing() -> Iterator[None]:
    try:
        yield
    except (Declined, OSError) as error:
        raise click.ClickException(f"Nothing was changed. {error}") from error
