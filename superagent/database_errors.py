"""Telling a database that is locked, full, read-only or down from a statement that is wrong."""

import sqlite3

from django.db import Error, InterfaceError, OperationalError

SQLITE_OUTAGES = {sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN}
# The classes are the connection, resources and the system. The codes are a lock's timeout and the kinds of shutdown.
POSTGRES_OUTAGES = ("08", "53", "58", "55P03", "57P")
POSTGRES_READ_ONLY = "25006"


def is_outage(error: object) -> bool:
    if not isinstance(error, Error) or not (cause := error.__cause__):
        return False
    if isinstance(cause, sqlite3.Error):
        return _sqlite_code(cause) in SQLITE_OUTAGES or is_read_only(error)
    if state := getattr(cause, "sqlstate", None):
        return bool(state.startswith(POSTGRES_OUTAGES)) or is_read_only(error)
    return isinstance(error, InterfaceError | OperationalError)  # no answer came from the server


def is_read_only(error: BaseException) -> bool:
    cause = error.__cause__
    return _sqlite_code(cause) == sqlite3.SQLITE_READONLY or getattr(cause, "sqlstate", None) == POSTGRES_READ_ONLY


def first_line(error: BaseException) -> str:
    """PostgreSQL's further lines hold hints and the statement."""
    return str(error).partition("\n")[0].rstrip(".")


def _sqlite_code(error: object) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF  # the higher bits only add detail
