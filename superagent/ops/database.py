"""Getting the database ready for a process that is about to use it."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from superagent.config import store
from superagent.ops import planner_statistics

ADVISORY_LOCK = 0x5355_5045  # any number, the same in every process


def prepare() -> None:
    """Migrate the database. Raises ImproperlyConfigured if the secret key cannot read the stored secrets."""
    migrate()
    _ = store.current().secrets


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
        with (settings.STATE_DIRECTORY / "migrate.lock").open("ab") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
