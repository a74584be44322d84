"""This takes the last release out of git's history and runs it as a real installation."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from tests.support import processes

COMMIT = "e3b3a9b"
CHECKOUT = Path(__file__).parents[3]
PACKAGES = ["superagent", "policy", "prompts", "sources", "executor", "panel"]


def unpack(directory):
    """Returns the variables with which a process imports the release, and not the checkout that is installed."""
    archive = subprocess.run(["git", "-C", CHECKOUT, "archive", COMMIT, *PACKAGES], capture_output=True)
    if archive.returncode and not os.environ.get("CI"):
        pytest.skip(f"this checkout's history does not have {COMMIT}")
    assert not archive.returncode, archive.stderr
    directory.mkdir()
    subprocess.run(["tar", "-x", "-C", directory], input=archive.stdout, check=True)
    return {"PYTHONPATH": str(directory)}


def evaluate(stack, code):
    """What the code prints in one of the installation's processes."""
    return stack.run("shell", "--no-imports", "--command", code)


def assert_runs_from(stack, directory):
    listing = f"for name in {PACKAGES}: print(__import__(name).__path__[0])"
    assert evaluate(stack, listing).splitlines() == [str(directory / name) for name in PACKAGES]
    roles = [pid for pid in processes.descendants(stack.process.pid) if "superagent" in processes.arguments(pid)]
    assert roles
    assert set(roles) <= set(processes.mentioning(f"PYTHONPATH={directory}"))


def rows_of(stack):
    """Each table's rows, as the database's own driver reads them."""
    if url := stack.environment.get("DATABASE_URL"):
        connection, listing = psycopg.connect(url), "SELECT tablename FROM pg_tables WHERE schemaname = 'public'"
    else:
        connection = sqlite3.connect(stack.home / "db.sqlite3")
        listing = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
    found = {}
    with closing(connection):
        for (table,) in connection.execute(listing).fetchall():
            cursor = connection.execute(f'SELECT * FROM "{table}"')
            columns = [column[0] for column in cursor.description]
            found[table] = [dict(zip(columns, row, strict=True)) for row in cursor]
    return found
