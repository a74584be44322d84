"""The database wrapper that closes the cursor with which a transaction begins."""

from django.db.backends.sqlite3 import base


class DatabaseWrapper(base.DatabaseWrapper):
    transaction_mode: str | None

    def _start_transaction_under_autocommit(self) -> None:
        """Django leaves this cursor open, so that after a timeout it falls to the garbage collector.

        Freeing it waits until its connection is idle. If the collector runs in the thread that has the write lock,
        that connection may be waiting for the same lock: it times out, leaves another cursor, and all writers stall.
        """
        with self.cursor() as cursor:
            cursor.execute(f"BEGIN {self.transaction_mode or ''}")
