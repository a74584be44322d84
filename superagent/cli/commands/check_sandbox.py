"""`superagent check-sandbox`: the executor's health check. It runs often, so it loads Django only after a failure."""

import click
import django

from executor.sandbox.bubblewrap import why_it_cannot_start


def run() -> None:
    if not (why := why_it_cannot_start()):
        click.echo("The sandbox starts.")
        return
    django.setup()
    from superagent.config import store
    from superagent.ops import database

    database.migrate()
    if store.current().execution.sandbox != "none":
        raise click.ClickException(f"The sandbox cannot start. {why}")
    click.echo('No sandbox is needed, as execution.sandbox is "none".')
