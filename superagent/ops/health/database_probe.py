"""Whether the database can be written, found by a real write that is then rolled back."""

import shutil
import threading
import time
import uuid
from pathlib import Path

from django.apps import apps
from django.db import Error as DatabaseError
from django.db import connection, transaction

from superagent.config.request_body import MEGABYTE
from superagent.database_errors import first_line
from superagent.work import database_outage

FRESH_SECONDS = 5
LOCK_SECONDS = 3
LITTLE_ROOM_MB = 256
# SQLite's log keeps its size, so it takes writes on a full disk until it must be copied into the database.
NO_ROOM_MB = 4

_probing = threading.Lock()
_latest: tuple[float, str] | None = None


def why_unwritable() -> str:
    """Returns the database's own words, or "" if all is well. However many ask, a process rarely writes."""
    global _latest
    with _probing:
        if not _latest or time.monotonic() - _latest[0] > FRESH_SECONDS:
            why = _probe()
            _latest = time.monotonic(), why
        return _latest[1]


def free_megabytes() -> int | None:
    """Returns the room on SQLite's volume. PostgreSQL does not tell of its own."""
    if connection.vendor != "sqlite":
        return None
    try:
        return shutil.disk_usage(Path(connection.settings_dict["NAME"]).parent).free // MEGABYTE
    except OSError:
        return None


def _probe() -> str:
    # A new table needs new room, where an overwrite would succeed on a full disk.
    table = f"write_probe_{uuid.uuid4().hex}"
    try:
        if connection.vendor == "sqlite":
            with connection.waiting_at_most(LOCK_SECONDS):  # type: ignore[attr-defined]
                _try(f"CREATE TABLE {table} AS SELECT zeroblob({MEGABYTE // 2})")  # more than the cache holds
        else:
            tables = ", ".join(connection.ops.quote_name(each._meta.db_table) for each in apps.get_models())
            _try(
                f"SET LOCAL lock_timeout = {LOCK_SECONDS * 1000:.0f}",
                f"CREATE TEMPORARY TABLE {table} AS SELECT generate_series(1, 2000)",
                f"LOCK {tables} IN ROW EXCLUSIVE MODE",  # as every write does
            )
    except DatabaseError as error:
        database_outage.report(error)
        return first_line(error)
    free = free_megabytes()
    return "database or disk is full" if free is not None and free < NO_ROOM_MB else ""


def _try(*statements: str) -> None:
    with transaction.atomic(), connection.cursor() as cursor:
        for statement in statements:
            cursor.execute(statement)
        transaction.set_rollback(True)
