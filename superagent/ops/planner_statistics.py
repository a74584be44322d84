"""What SQLite's planner has to be told about the rows."""

from django.db import connection, transaction

from superagent.core.threads.models import Thread, Trigger

# The estimate: of a million rows a tenth have the same Source, and the next column tells them apart.
BY_SOURCE = "1000000 100000 1"


def estimate() -> None:
    """SQLite assumes that an indexed value has ten rows, so it would start many a query from all that a Source has.

    A fixed estimate keeps every plan the same at every size. PostgreSQL counts for itself.
    """
    if connection.vendor != "sqlite":
        return
    with connection.cursor() as cursor:
        if not (missing := _led_by_source() - _estimated()):
            return
        with transaction.atomic():
            cursor.execute("ANALYZE sqlite_master")  # makes the table of estimates
            cursor.executemany("INSERT INTO sqlite_stat1 VALUES (%s, %s, %s)", [(*each, BY_SOURCE) for each in missing])
            cursor.execute("ANALYZE sqlite_master")  # and reads it again


def _led_by_source() -> set[tuple[str, ...]]:
    return _rows(
        "SELECT tbl_name, entry.name FROM sqlite_master AS entry, pragma_index_info(entry.name) AS field "
        "WHERE type = 'index' AND tbl_name IN (%s, %s) AND seqno = 0 AND field.name = 'source_id'",
        Thread._meta.db_table,
        Trigger._meta.db_table,
    )


def _estimated() -> set[tuple[str, ...]]:
    has_table = _rows("SELECT name FROM sqlite_master WHERE name = 'sqlite_stat1'")
    return _rows("SELECT tbl, idx FROM sqlite_stat1") if has_table else set()


def _rows(query: str, *parameters: str) -> set[tuple[str, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(query, parameters)
        return set(cursor.fetchall())
