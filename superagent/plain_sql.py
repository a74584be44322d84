"""Statements that every webhook runs. The ORM takes longer to build one than the database takes to run it."""

from functools import cache
from typing import Any

from django.db import DEFAULT_DB_ALIAS, connections, models


def rows(sql: str, *parameters: str | int) -> list[tuple[Any, ...]]:
    with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
        cursor.execute(sql, parameters)
        return list(cursor.fetchall())


def insert(row: models.Model) -> bool:
    """Store a new row and set its key, unless a unique constraint has it already. Returns whether it was stored."""
    connection, (fields, sql) = connections[DEFAULT_DB_ALIAS], _insertion(type(row))
    values = [each.get_db_prep_save(each.pre_save(row, True), connection) for each in fields]
    with connection.cursor() as cursor:
        is_sqlite = connection.vendor == "sqlite"  # which has had RETURNING only since 3.35
        cursor.execute(sql if is_sqlite else f"{sql} RETURNING {row._meta.pk.column}", values)
        if not cursor.rowcount:
            return False
        row.pk = row.pk or (cursor.lastrowid if is_sqlite else cursor.fetchone()[0])
    row._state.adding = False
    return True


@cache
def _insertion(model: type[models.Model]) -> tuple[list["models.Field[Any, Any]"], str]:
    stored = (each for each in model._meta.get_fields() if isinstance(each, models.Field) and not each.many_to_many)
    fields = [each for each in stored if not isinstance(each, models.AutoField)]
    columns, places = ", ".join(f'"{each.column}"' for each in fields), ", ".join(["%s"] * len(fields))
    return fields, f"INSERT INTO {model._meta.db_table} ({columns}) VALUES ({places}) ON CONFLICT DO NOTHING"
