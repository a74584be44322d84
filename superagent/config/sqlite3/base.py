"""The database wrapper whose writers take fair turns, and which keeps the write-ahead log short."""

import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import Any

from django.db.backends.sqlite3 import base

from superagent.config.sqlite3.writer_queue import WriterQueue, queue_of

WRITE = re.compile(r"\s*(BEGIN (IMMEDIATE|EXCLUSIVE)|INSERT|UPDATE|DELETE|REPLACE)", re.IGNORECASE)
LOG_BYTES = 16 * 2**20
READERS_SECONDS = 1

_stuck_log_bytes: dict[str, int] = {}  # how long each database's log was when a reader last kept it from being emptied


class DatabaseWrapper(base.DatabaseWrapper):
    transaction_mode: str | None

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._file = ""
        self._turn: WriterQueue | None = None
        self._wait_seconds: float | None = None
        self.execute_wrappers.append(self._execute_in_turn)

    def init_connection_state(self) -> None:
        super().init_connection_state()
        _, _, self._file = self.connection.execute("PRAGMA database_list").fetchall()[0]

    @contextmanager
    def waiting_at_most(self, seconds: float) -> Iterator[None]:
        """Let the block's writes wait this long for their turn, in place of the usual timeout."""
        before = self._wait_seconds
        self._wait_seconds = seconds if before is None else min(seconds, before)
        try:
            yield
        finally:
            self._wait_seconds = before

    def commit(self) -> None:
        with self._ending_turn():
            super().commit()

    def rollback(self) -> None:
        with self._ending_turn():
            super().rollback()

    def close(self) -> None:
        with self._ending_turn():
            super().close()

    @property
    def _timeout(self) -> float:
        return float(self.settings_dict["OPTIONS"].get("timeout", 5))

    def _execute_in_turn(self, execute: Callable[..., Any], sql: str, *rest: Any) -> Any:
        if not self._turn and (not WRITE.match(sql) or not self._file or self.connection.in_transaction):
            return execute(sql, *rest)
        with self._ending_turn():
            if self._turn:
                return execute(sql, *rest)
            with self.wrap_database_errors:
                seconds_left = self._take_turn()
            self._shorten_log()
            # The wait for a program that knows no queue is part of the same timeout.
            with self._busy_timeout(seconds_left):
                return execute(sql, *rest)

    def _take_turn(self) -> float:
        """Wait for this connection's turn to write, and return how much of the timeout is left."""
        seconds, began = self._timeout if self._wait_seconds is None else self._wait_seconds, monotonic()
        try:
            queue = queue_of(self._file)
        except OSError as error:
            raise _driver_error(sqlite3.SQLITE_CANTOPEN, f"cannot open {error.filename}: {error.strerror}") from None
        if not queue.enter(seconds):
            raise _driver_error(sqlite3.SQLITE_BUSY, "database is locked")
        self._turn = queue
        return seconds - (monotonic() - began)

    @contextmanager
    def _ending_turn(self) -> Iterator[None]:
        try:
            yield
        finally:
            if (turn := self._turn) and not self._is_in_transaction():
                self._turn = None
                turn.leave()

    def _is_in_transaction(self) -> bool:
        with suppress(sqlite3.ProgrammingError):  # Django keeps a connection that was closed inside a transaction
            return bool(self.connection and self.connection.in_transaction)
        return False

    @contextmanager
    def _busy_timeout(self, seconds: float) -> Iterator[None]:
        if abs(seconds - self._timeout) < 0.25:
            yield
            return
        self.connection.execute(f"PRAGMA busy_timeout = {seconds * 1000:.0f}").close()
        try:
            yield
        finally:
            self.connection.execute(f"PRAGMA busy_timeout = {self._timeout * 1000:.0f}").close()

    def _shorten_log(self) -> None:
        """SQLite starts its log anew only at a moment when nobody reads it, and a long burst has no such moment."""
        with suppress(OSError, sqlite3.Error):
            size = Path(f"{self._file}-wal").stat().st_size
            if size < LOG_BYTES:
                _stuck_log_bytes.pop(self._file, None)
            elif size > _stuck_log_bytes.get(self._file, 0) + LOG_BYTES:
                _stuck_log_bytes[self._file] = size
                with self._busy_timeout(READERS_SECONDS):
                    self.connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").close()

    def _start_transaction_under_autocommit(self) -> None:
        """Django leaves this cursor open, so that after a timeout it falls to the garbage collector.

        Freeing it waits until its connection is idle. If the collector runs in the thread that has the write lock,
        that connection may be waiting for the same lock: it times out, leaves another cursor, and all writers stall.
        """
        with self.cursor() as cursor:
            cursor.execute(f"BEGIN {self.transaction_mode or ''}")


def _driver_error(code: int, message: str) -> sqlite3.OperationalError:
    error = sqlite3.OperationalError(message)
    error.sqlite_errorcode = code
    return error
