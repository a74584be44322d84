"""The feishu role: a process for each Source that takes its events by the long connection, and none otherwise."""

import logging
import threading
import time

import click
from django.db import Error as DatabaseError
from django.db import close_old_connections

from sources.feishu.settings import long_connections
from superagent.cli.roles import supervisor
from superagent.cli.roles.supervisor import Child
from superagent.machine_settings import SUPERAGENT

log = logging.getLogger(__name__)

LOOK_SECONDS = 2


class LongConnections:
    """Keeps a process for each long connection. It follows the settings, so changing them needs no restart."""

    def __init__(self) -> None:
        self._wanted: dict[str, object] = {}
        self._held: dict[str, tuple[object, Child]] = {}
        # In a thread, so that a database which hangs does not hang the supervisor.
        threading.Thread(target=self._follow_settings, daemon=True).start()

    @property
    def children(self) -> list[Child]:
        return [child for _, child in self._held.values()]

    def keep_running(self) -> None:
        wanted = self._wanted
        outdated = [source for source, (settings, _) in self._held.items() if wanted.get(source) != settings]
        supervisor.stop([self._held.pop(source)[1] for source in outdated])
        for source in wanted.keys() - self._held.keys():
            command = [*SUPERAGENT, "feishu", f"--source={source}"]
            self._held[source] = wanted[source], Child(f"feishu {source}", command)
        for child in self.children:
            child.keep_running()

    def _follow_settings(self) -> None:
        while True:
            close_old_connections()
            try:
                self._wanted = long_connections()
            except DatabaseError as error:
                log.warning("The Feishu Sources could not be read, so their connections stay as they are: %s", error)
            time.sleep(LOOK_SECONDS)


def run(done: threading.Event) -> None:
    connections = LongConnections()
    try:
        while not done.wait(0.2):
            connections.keep_running()
    finally:
        supervisor.stop(connections.children)


def run_one(source: str) -> None:
    if source not in long_connections():
        raise click.ClickException(f'sources.{source}: no such Source is switched on with transport = "websocket"')
    from sources.feishu.long_connection.process import hold_connection

    hold_connection(source)
    raise click.ClickException(f"The long connection of {source} stayed down.")
