"""The first half of `superagent serve`: refuses what cannot work, takes the port, and starts the supervisor."""

import fcntl
import os
import signal
from collections.abc import Iterator
from contextlib import contextmanager

import click
from django.conf import settings

from superagent.cli.roles.private_redis import redis_command
from superagent.cli.roles.supervisor import FIRST_FREE_DESCRIPTOR, STOP_SIGNALS
from superagent.cli.roles.web_port import announce, listen
from superagent.config.schema import model_from_environment
from superagent.machine_settings import SUPERAGENT, require_writable


def run(host: str, port: int) -> None:
    """Ends by replacing this program with the supervisor, which needs none of the 70 MB that are loaded here."""
    model_from_environment()  # a misspelt SUPERAGENT_MODEL is refused now, not at the first request
    if settings.PRIVATE_REDIS_SOCKET:
        redis_command(settings.PRIVATE_REDIS_SOCKET)  # and so is a missing Redis
    # The socket stays open in this process, so webhooks wait instead of failing while the web role restarts.
    with _serve_lock(), listen(host, port) as listener:
        signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)  # until the new program can take them
        announce(host, listener)
        fd = fcntl.fcntl(listener, fcntl.F_DUPFD, FIRST_FREE_DESCRIPTOR)  # the copy is inherited
        os.execv(SUPERAGENT[0], [*SUPERAGENT, "serve", f"--host={host}", f"--port={port}", f"--fd={fd}"])


@contextmanager
def _serve_lock() -> Iterator[None]:
    home = settings.STATE_DIRECTORY
    require_writable(home)
    with (home / "serve.lock").open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise click.ClickException(f"SUPERAGENT_HOME: another `serve` is using {home}") from None
        os.set_inheritable(file.fileno(), True)
        yield
