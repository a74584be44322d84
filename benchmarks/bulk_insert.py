"""Filling a table with one statement, on SQLite or PostgreSQL. Every value here is a piece of SQL."""

import json
import re

from django.db import connection
from django.db.models import Field, Model, UUIDField

from superagent.config.causes import Cause

# How to drop, and to make again, each index of a table that no constraint stands on.
_INDEXES = {
    "sqlite": "SELECT 'DROP INDEX ' || name, sql FROM sqlite_master WHERE tbl_name = %s AND sql LIKE 'CREATE INDEX%%'",
    "postgresql": (
        "SELECT 'DROP INDEX ' || indexname, indexdef FROM pg_indexes "
        "WHERE tablename = %s AND indexdef LIKE 'CREATE INDEX%%'"
    ),
}


def value(constant: object) -> str:
    match constant:
        case None:
            return "NULL"
        case str():
            return "'" + constant.replace("'", "''") + "'"
        case list() | dict():
            return value(json.dumps(constant))
    return str(constant)


def text(template: str | list[object] | dict[str, object]) -> str:
    """Returns the SQL of a string, in which whatever stands in <angle brackets> is computed for each row."""
    parts = re.split("<(.*?)>", template if isinstance(template, str) else json.dumps(template))
    return "(" + " || ".join(f"({part})" if odd % 2 else value(part) for odd, part in enumerate(parts)) + ")"


def pick(index: str, *options: str) -> str:
    """Returns the SQL that gives the option at `index`, which starts again from the first after the last."""
    cases = " ".join(f"WHEN {number} THEN {option}" for number, option in enumerate(options))
    return f"CASE ({index}) % {len(options)} {cases} END"


def choose(index: str, *constants: object) -> str:
    return pick(index, *map(value, constants))


def either(condition: str, then: str, otherwise: str) -> str:
    return f"CASE WHEN {condition} THEN {then} ELSE {otherwise} END"


def moment(seconds: str) -> str:
    """Returns the SQL of the time that is this many seconds after the start of 1970."""
    return f"datetime({seconds}, 'unixepoch')" if connection.vendor == "sqlite" else f"to_timestamp({seconds})"


def day(seconds: str) -> str:
    return f"date({moment(seconds)})"


def numbers(last: int) -> str:
    """Returns the SQL of a table whose column `i` counts from 1 to `last`."""
    if connection.vendor == "sqlite":
        return f"(WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < {last}) SELECT i FROM up)"
    return f"generate_series(1, {last}) AS i"


def computed_once(query: str) -> str:
    """Wrap a query so that the planner does not repeat a column's expression wherever the column is used."""
    return f"({query} LIMIT {2**62} OFFSET 0)"


def insert(model: type[Model], rows: str, /, **columns: str) -> None:
    """Insert one row for each of `rows`, which is what follows FROM. A field that is not named gets its default."""
    fields = model._meta.concrete_fields
    selected = [_typed(columns.pop(field.name, None) or _default(field), field) for field in fields]
    assert not columns, f"{model.__name__} has no {', '.join(columns)}"
    names = ", ".join(connection.ops.quote_name(field.column) for field in fields)
    table = model._meta.db_table
    with connection.cursor() as cursor:
        # An index is much quicker to build afterwards than to keep up row by row.
        cursor.execute(_INDEXES[connection.vendor], [table])
        indexes = cursor.fetchall()
        for drop, _ in indexes:
            cursor.execute(drop)
        cursor.execute(f"INSERT INTO {table} ({names}) SELECT {', '.join(selected)} FROM {rows}")
        for _, create in indexes:
            cursor.execute(create)


def _default(field: Field) -> str:
    if isinstance(field, UUIDField):
        return "lower(hex(randomblob(16)))" if connection.vendor == "sqlite" else "gen_random_uuid()"
    default = field.get_default()
    return value(default.clauses if isinstance(default, Cause) else default)


def _typed(expression: str, field: Field) -> str:
    return expression if connection.vendor == "sqlite" else f"CAST({expression} AS {field.cast_db_type(connection)})"
