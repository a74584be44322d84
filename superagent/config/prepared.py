"""Statements that are built once. The ORM takes longer to build a small one than a database takes to run it.

They are for what runs at every webhook. Their SQL still comes from the models, so it cannot drift from them.
"""

from collections.abc import Callable
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any, Generic, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, InterfaceError, OperationalError, connections, models
from django.db.models.query import FlatValuesListIterable, ModelIterable

P = ParamSpec("P")
R = TypeVar("R")


def _cursor(connection: Any, sql: str) -> AbstractContextManager[Any]:
    """On PostgreSQL a statement keeps a cursor of its own, for as long as the connection lasts.

    Unlike Django's, it sends the values apart from the SQL, so the server plans once, and psycopg looks up the types
    once. Django's log of queries cannot see what such a cursor ran.
    """
    if connection.vendor != "postgresql" or connection.queries_logged:
        return closing(connection.cursor())
    connection.close_if_health_check_failed()
    if not connection.connection:
        connection.ensure_connection()
    kept = vars(connection).setdefault("prepared_cursors", {})
    if sql not in kept or kept[sql].connection is not connection.connection:
        with connection.wrap_database_errors:
            kept[sql] = connection.Database.Cursor(connection.connection)
    return nullcontext(connection._prepare_cursor(kept[sql]))


class _Blank(models.Expression):
    """Stands in a query for the argument at this position."""

    def __init__(self, position: int) -> None:
        super().__init__(output_field=models.TextField())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


class _Compiled:
    def __init__(self, queryset: Any) -> None:
        compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self.sql, self.parameters = compiler.as_sql()
        self._converters = compiler.get_converters([column for column, _sql, _alias in compiler.select])
        self._model, self._shape = queryset.model, queryset._iterable_class
        fields = compiler.select[: len(compiler.select) - len(compiler.annotation_col_map)]
        self._names = [column.target.attname for column, _sql, _alias in fields] if self._shape is ModelIterable else []
        self._annotations = compiler.annotation_col_map

    def result(self, row: list[Any], connection: object) -> Any:
        for position, (converters, column) in self._converters.items():
            for convert in converters:
                row[position] = convert(row[position], column, connection)
        if self._shape is not ModelIterable:
            return row[0] if self._shape is FlatValuesListIterable else tuple(row)
        instance = self._model.from_db(DEFAULT_DB_ALIAS, self._names, row[: len(self._names)])
        for name, position in self._annotations.items():
            setattr(instance, name, row[position])
        return instance


@dataclass(frozen=True)
class Query(Generic[R]):
    compiled: _Compiled
    parameters: list[object]

    def all(self) -> list[R]:
        connection = connections[DEFAULT_DB_ALIAS]
        if connection.connection and not (connection.health_check_done or connection.in_atomic_block):
            # A read can be repeated, so it stands in for Django's test of an old connection, and saves a round trip.
            connection.health_check_done = True
            try:
                return self._run(connection)
            except (InterfaceError, OperationalError):
                connection.health_check_done = False
        return self._run(connection)

    def first(self) -> R | None:
        return next(iter(self.all()), None)

    def _run(self, connection: Any) -> list[R]:
        with _cursor(connection, self.compiled.sql) as cursor:
            cursor.execute(self.compiled.sql, self.parameters)
            return [self.compiled.result(list(row), connection) for row in cursor.fetchall()]


def prepared(build: Callable[P, models.QuerySet[Any, R]]) -> Callable[P, Query[R]]:
    """For a function that builds a queryset: of one model's instances, or a `values_list`.

    It runs once, with blanks for its arguments, so it may only put them in filters. They are positional, and are
    strings or integers.
    """

    @lru_cache(maxsize=32)
    def compile_for(count: int) -> _Compiled:
        with_blanks: Callable[..., object] = build
        return _Compiled(with_blanks(*map(_Blank, range(count))))

    def fill(*arguments: P.args, **named: P.kwargs) -> Query[R]:
        assert not named
        compiled = compile_for(len(arguments))
        return Query(compiled, [arguments[p.position] if isinstance(p, _Blank) else p for p in compiled.parameters])

    return fill


def insert(row: models.Model, *, unless: Query[Any] | None = None, on_conflict: str = "") -> bool:
    """Store a new row in one statement, without `save` or its signals. False if nothing was written.

    Nothing is if `unless` finds a row. `on_conflict` is the SQL after those two words; if it updates another row,
    this one's id means nothing. Fields that have a `db_default` get that.
    """
    connection = connections[DEFAULT_DB_ALIAS]
    # With RETURNING, SQLite would keep its one write lock until this thread's next turn to run.
    returns = connection.vendor != "sqlite"
    sql, fields = _insert(type(row), unless.compiled.sql if unless else "", on_conflict, returns)
    values = [field.get_db_prep_save(field.pre_save(row, True), connection) for field in fields]
    with _cursor(connection, sql) as cursor:
        cursor.execute(sql, values + (unless.parameters if unless else []))
        if not cursor.rowcount:
            return False
        if row.pk is None:
            row.pk = cursor.fetchone()[0] if returns else cursor.lastrowid
    row._state.adding, row._state.db = False, DEFAULT_DB_ALIAS
    return True


@cache
def _insert(model: type[models.Model], unless: str, on_conflict: str, returns: bool) -> tuple[str, list[Any]]:
    meta: Any = model._meta
    quote = connections[DEFAULT_DB_ALIAS].ops.quote_name
    fields = [field for field in meta.concrete_fields if field is not meta.auto_field and not field.has_db_default()]
    columns, blanks = ", ".join(quote(field.column) for field in fields), ", ".join(["%s"] * len(fields))
    values = f"SELECT {blanks} WHERE NOT EXISTS ({unless})" if unless else f"VALUES ({blanks})"
    conflict = f" ON CONFLICT {on_conflict}" if on_conflict else ""
    returning = f" RETURNING {quote(meta.pk.column)}" if returns else ""
    return f"INSERT INTO {quote(meta.db_table)} ({columns}) {values}{conflict}{returning}", fields
