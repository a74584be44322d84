"""`superagent backup` and `superagent restore`: their files, and what they print."""

import shutil
import sys
import tempfile
from pathlib import Path
from typing import IO

import click

from superagent.cli.commands.keys import list_lost
from superagent.config import store
from superagent.core.declined import Declined
from superagent.ops.backups import restoring, saving
from superagent.ops.backups.format import BadBackup


def backup(file: Path) -> None:
    if file == Path("-") and sys.stdout.isatty():
        raise click.ClickException("FILE: a backup is no text. Redirect standard output to a file.")
    try:
        rows = saving.write(sys.stdout.buffer) if file == Path("-") else saving.save(file)
    except OSError as error:
        raise click.ClickException(f"FILE: cannot write {file}: {error.strerror}") from error
    click.echo(f"Saved {rows:,} rows. Keep the secret key too: a restore needs it.", err=True)


def restore(file: IO[bytes], *, replace: bool, forget_secrets: bool) -> None:
    with tempfile.TemporaryFile() as copy:  # it is read twice, and may be a pipe
        shutil.copyfileobj(file, copy)
        try:
            header = restoring.restore(copy, replace=replace, forget_secrets=forget_secrets)
        except BadBackup as error:
            raise click.ClickException(f"Nothing was changed. FILE: {error}.") from error
        except Declined as error:
            raise click.ClickException(f"Nothing was changed. {error}") from error
    click.echo(f"Restored the state of {header.made_at}. Work is paused: look it over, then resume it in the panel.")
    if lost := store.current().lost_secrets:
        list_lost(lost)
