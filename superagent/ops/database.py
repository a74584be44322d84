"""Getting the database ready for a process that is about to use it."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.db.migrations.executor import MigrationExecutor

from superagent.config import store
from superagent.core.declined import Declined
from superagent.ops import planner_statistics

ADVISORY_LOCK = 0x5355_5045  # any number, the same in every process
IN_USE_LOCK = ADVISORY_LOCK + 1
IN_USE = "This installation is running. Stop every role, let other commands end, and try again."


def prepare() -> None:
    """Migrate the database. Raises WrongKey if the secret key cannot read the stored secrets."""
    migrate()
    store.require_key()


@contextmanager
def in_use() -> Iterator[None]:
    """Count this process as using the installation. This waits while another is `alone` with it."""
    if connection.vendor == "postgresql":
        # Every connection takes the lock, so that it is back after the server has restarted.
        connection_created.connect(_share_lock)
        try:
            with closing(connections.create_connection(connection.alias)) as lasting:
                lasting.ensure_connection()
                yield
        finally:
            connection_created.disconnect(_share_lock)
        return
    with os.fdopen(_open_in_use_lock()) as file:
        fcntl.flock(file, fcntl.LOCK_SH)
        yield


@contextmanager
def alone() -> Iterator[None]:
    """Keep every role and command from starting meanwhile. Raises Declined if one is running."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_try_advisory_lock(%s)", [IN_USE_LOCK])
            if not cursor.fetchone()[0]:
                raise Declined(IN_USE)
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [IN_USE_LOCK])
        return
    with os.fdopen(_open_in_use_lock()) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Declined(IN_USE) from None
        yield


def _share_lock(connection: BaseDatabaseWrapper, **_: object) -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock_shared(%s)", [IN_USE_LOCK])


def _open_in_use_lock() -> int:
    return os.open(settings.STATE_DIRECTORY / "in-use.lock", os.O_RDONLY | os.O_CREAT, 0o644)


def migrate() -> None:
    """Run any pending migrations, one process at a time."""
    with _migration_lock():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", interactive=False, verbosity=0)
        planner_statistics.estimate()


@contextmanager
def _migration_lock() -> Iterator[None]:
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
            try:
                yield
            finally:
                cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])
    else:
        # Opened for reading, so that `status` works on a volume that has become read-only.
        file = os.open(settings.STATE_DIRECTORY / "migrate.lock", os.O_RDONLY | os.O_CREAT, 0o644)
        try:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
        finally:
            os.close(file)
