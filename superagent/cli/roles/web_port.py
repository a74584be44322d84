"""The web role's socket, and telling people where it is."""

import socket

import click
from django.conf import settings

from panel.accounts import setup_path


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        raise click.ClickException(f"--host, --port: cannot listen on {host}:{port}: {error.strerror}") from error


def announce(host: str, listener: socket.socket) -> None:
    shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    local = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}"
    click.echo(f"Superagent is listening on {local}/")
    if path := setup_path():
        click.echo(f"Create the first account with this one-time link: {settings.PUBLIC_URL or local}{path}")
