"""`superagent serve`: every role on one machine."""

import fcntl
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import click
from django.conf import settings
from django.db import connections

from superagent.cli import supervisor
from superagent.cli.listening import announce, listen
from superagent.cli.private_redis import redis_command
from superagent.cli.supervisor import Child
from superagent.config.schema import model_from_environment
from superagent.environment import SUPERAGENT


def run(host: str, port: int) -> None:
    model_from_environment()  # a misspelt SUPERAGENT_MODEL is refused now, not at the first request
    socket = settings.PRIVATE_REDIS_SOCKET
    # The socket stays open here, so webhooks wait instead of failing while the web role restarts.
    with _only_one(), listen(host, port) as listener:
        servers = [Child("redis", redis_command(socket))] if socket else []
        fd = listener.fileno()
        roles = [
            Child("web", [*SUPERAGENT, "web", f"--fd={fd}"], pass_fds=[fd]),
            *(Child(role, [*SUPERAGENT, role]) for role in ("worker", "executor", "scheduler")),
        ]
        done = threading.Event()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:  # nohup means it
                signal.signal(number, lambda *_: done.set())
        announce(host, listener)
        connections.close_all()
        try:
            while not done.is_set():
                for child in (*servers, *roles):
                    child.keep_running()
                done.wait(0.2)
        finally:
            supervisor.stop(roles)
            supervisor.stop(servers)


@contextmanager
def _only_one() -> Iterator[None]:
    with (settings.STATE_DIRECTORY / "serve.lock").open("ab") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise click.ClickException(
                f"SUPERAGENT_HOME: another `serve` is using {settings.STATE_DIRECTORY}"
            ) from None
        yield
