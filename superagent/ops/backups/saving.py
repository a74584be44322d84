"""Making a backup, of one moment, while everything runs."""

import gzip
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import IO

from django.apps import apps
from django.contrib.sessions.models import Session
from django.db import connection, transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from superagent.config.secrets import key_fingerprint
from superagent.ops.backups.format import End, Header, Heading, line, tables
from superagent.ops.models import UnsentForm

ROWS_AT_ONCE = 200


def save(path: Path) -> int:
    """Write a backup that only its owner can read, and return the row count. An older file stays until it is whole."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".backup-") as directory:
        draft = Path(directory, "draft")
        draft.touch(0o600)
        with draft.open("wb") as file:
            rows = write(file)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    return rows


def write(file: IO[bytes]) -> int:
    made_at, migrations = timezone.now().isoformat(), MigrationLoader(None).graph.leaf_nodes()
    header = Header(version=version("superagent-server"), made_at=made_at, key=key_fingerprint(), migrations=migrations)
    rows = 0
    with gzip.GzipFile("", "wb", 6, file) as out, _snapshot():
        out.write(line(header))
        for table, model in tables(apps).items():
            # A session's key is stored plain, and would sign in whoever reads the file. A form may hold a typed secret.
            if model in {Session, UnsentForm}:
                continue
            columns = [field.attname for field in model._meta.concrete_fields]
            out.write(line(Heading(table=table, columns=columns)))
            for row in model._base_manager.order_by("pk").values_list(*columns).iterator(ROWS_AT_ONCE):
                out.write(line(row))
                rows += 1
        out.write(line(End(rows=rows)))
    return rows


@contextmanager
def _snapshot() -> Iterator[None]:
    """Read the database as of one moment, in a transaction that holds up no writer."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with transaction.atomic():
                cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
                yield
            return
        cursor.execute("BEGIN DEFERRED")  # Django's would be immediate, and take the one write lock
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
