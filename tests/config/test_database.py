"""What is changed about Django's use of the two databases."""

import sqlite3
from contextlib import closing

import pytest
from django.db import OperationalError, connection

from superagent.config.prepared import insert
from superagent.work.models import Work

pytestmark = pytest.mark.django_db


@pytest.mark.skipif(connection.vendor != "sqlite", reason="only SQLite has one write lock")
def test_transaction_that_times_out_leaves_no_open_cursor_to_the_collector(tmp_path):
    path, cursors = tmp_path / "db.sqlite3", []

    def note(execute, sql, parameters, many, context):
        cursors.append(context["cursor"].cursor)
        return execute(sql, parameters, many, context)

    with closing(connection.copy()) as waiter, closing(sqlite3.connect(path)) as holder:
        waiter.settings_dict["NAME"], waiter.settings_dict["OPTIONS"]["timeout"] = str(path), 0
        waiter.connect()
        holder.execute("BEGIN IMMEDIATE")
        with waiter.execute_wrapper(note), pytest.raises(OperationalError, match="locked"):
            waiter.set_autocommit(False, force_begin_transaction_with_broken_autocommit=True)
        with pytest.raises(sqlite3.ProgrammingError, match="closed cursor"):
            cursors[-1].fetchone()


@pytest.mark.skipif(connection.vendor != "postgresql", reason="only PostgreSQL is asked to prepare")
def test_postgresql_prepares_the_statements_that_are_built_once_and_no_others():
    for key in "123":
        assert insert(Work(kind="eval", key=key, queue="evals"))
        assert Work.objects.filter(key=key).exists()
    with connection.cursor() as cursor:
        cursor.execute("SELECT statement FROM pg_prepared_statements WHERE statement LIKE '%work_work%'")
        assert {statement.split()[0] for (statement,) in cursor.fetchall()} == {"INSERT"}
