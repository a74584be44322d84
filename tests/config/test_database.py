"""What is changed about Django's use of the two databases."""

import sqlite3
from contextlib import closing

import pytest
from django.db import OperationalError, connection

from superagent.work.models import Work
from superagent.work.wake import wake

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


@pytest.mark.skipif(connection.vendor != "postgresql", reason="only PostgreSQL can prepare")
def test_postgresql_keeps_no_prepared_statement_that_a_pooler_could_lose():
    for key in "1234567":
        wake("eval", key)
        assert Work.objects.get(key=key).wakes == 1
        assert Work.objects.filter(key=key).exists()
    with connection.cursor() as cursor:
        cursor.execute("SELECT statement FROM pg_prepared_statements WHERE statement LIKE '%work_work%'")
        assert {statement.split()[0] for (statement,) in cursor.fetchall()} == set()
