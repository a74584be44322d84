"""Ways to keep the test's own database from being written, each for the length of a block."""

import sqlite3
from contextlib import closing, contextmanager

import psycopg
from django.conf import settings
from django.db import connection


def _postgres():
    url = f"postgresql://superagent@/{connection.settings_dict['NAME']}?host={settings.POSTGRES_DIRECTORY}"
    return psycopg.connect(url, autocommit=True)


@contextmanager
def _until_reconnected(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
    try:
        yield
    finally:
        connection.close()


@contextmanager
def locked():
    """Someone's shell holds the lock, and this thread's connection has little patience."""
    if connection.vendor == "postgresql":
        with closing(_postgres()) as shell, _until_reconnected("SET lock_timeout = 50"):
            shell.execute("BEGIN")
            shell.execute(f"LOCK {', '.join(connection.introspection.table_names())} IN EXCLUSIVE MODE")
            yield
    else:
        with closing(sqlite3.connect(connection.settings_dict["NAME"])) as shell, connection.waiting_at_most(0.05):
            shell.execute("BEGIN IMMEDIATE")
            yield


@contextmanager
def read_only():

    options, name = connection.settings_dict["OPTIONS"], connection.settings_dict["NAME"]
    if connection.vendor == "postgresql":
        options["options"] = "-c default_transaction_read_only=on"
    else:
        connection.settings_dict["NAME"] = f"file:{name}?mode=ro"
    connection.close()
    try:
        yield
    finally:
        options.pop("options", None)
        connection.settings_dict["NAME"] = name
        connection.close()
