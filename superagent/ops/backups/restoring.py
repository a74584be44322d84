"""Restoring a backup. The whole file is verified before anything changes."""

from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import groupby, islice
from typing import IO, Any

import redis
from django.apps import apps
from django.apps.registry import Apps
from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Max, Model
from django.db.models.functions import Coalesce, Now
from django.utils import timezone

from executor.models import Setup
from executor.workspace import disk_cleanup
from superagent.config.models import Configuration
from superagent.config.secrets import key_fingerprint
from superagent.core.declined import Declined
from superagent.core.effects.keys import RESTORED_AT
from superagent.core.effects.models import Effect
from superagent.core.source_connection import store_state
from superagent.core.threads.models import Source
from superagent.core.tickets.models import Ticket
from superagent.ops import audit, database
from superagent.ops.backups.format import BadBackup, Header, Heading, read, tables
from superagent.ops.keys import key_files
from superagent.ops.keys.resealing import reseal
from superagent.work import readiness
from superagent.work.models import Work
from superagent.work.queues import Queue

ROWS_AT_ONCE = 200
BY = "restore"
ANOTHER_KEY = (
    "it was made with another secret key. Set SUPERAGENT_SECRET_KEY to that one, or copy the file secret_key from the "
    "old state directory. If that key is lost for good, give --forget-secrets to restore all but the secrets"
)


def restore(file: IO[bytes], *, replace: bool = False, forget_secrets: bool = False) -> Header:
    """Put the backup in the database's place, with its secrets under this installation's key. Work is left paused."""
    header = _verify(file)
    known = {key_fingerprint(key): key for key in (settings.SECRET_KEY, *key_files.all_keys().values())}
    if header.key not in known and not forget_secrets:
        raise BadBackup(ANOTHER_KEY)
    with database.alone():
        _load_and_migrate(file, header, replace=replace)
        if header.key != key_fingerprint():
            reseal(old=known.get(header.key, settings.SECRET_KEY), new=settings.SECRET_KEY)
        _reset_work_in_progress()
        audit.record(BY, "restore", header.made_at)
    return header


def _load_and_migrate(file: IO[bytes], header: Header, *, replace: bool) -> None:
    """Load the backup into the tables as its version had them, and then migrate."""
    database.migrate()
    if _is_in_use():
        raise Declined("This installation is running. Stop it first, and wait 20 s.")
    if not replace and Configuration.objects.exclude(document={}).exists():
        raise Declined("This installation is not empty. Back it up, then give --replace to put the file in its place.")
    graph = MigrationExecutor(connection).loader.graph
    if header.migrations != graph.leaf_nodes():
        _empty(apps)
        then = dict(header.migrations)
        MigrationExecutor(connection).migrate([(app, then.get(app)) for app, _ in graph.leaf_nodes()])
    state = MigrationExecutor(connection).loader.project_state(header.migrations)
    with transaction.atomic():
        _empty(state.apps)
        _load(read(file), state.apps)
        state.apps.get_model("work", "Pause").objects.get_or_create(id=1, defaults={"by": BY})
    database.migrate()


def _verify(file: IO[bytes]) -> Header:
    records = read(file)
    header = next(records)
    assert isinstance(header, Header)
    if not set(header.migrations) <= MigrationExecutor(connection).loader.graph.nodes.keys():
        raise BadBackup(f"a later version of Superagent made it ({header.version}). Upgrade first")
    deque(records, maxlen=0)
    return header


def _is_in_use() -> bool:
    with suppress(redis.RedisError):
        if len(readiness.silent_queues()) < len(Queue):
            return True
    return Work.objects.filter(lease_until__gt=Now()).exists()


def _empty(known: Apps) -> None:
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), list(tables(known)), reset_sequences=True))


def _load(records: Iterable[Header | Heading | list[Any]], known: Apps) -> None:
    models, heading = tables(known), None
    for is_row, group in groupby(records, key=lambda record: isinstance(record, list)):
        if not is_row:
            *_, heading = group
        while is_row and (rows := list(islice(group, ROWS_AT_ONCE))):
            assert isinstance(heading, Heading)
            _insert(models[heading.table], heading.columns, rows)
    with connection.cursor() as cursor:
        for statement in connection.ops.sequence_reset_sql(no_style(), list(models.values())):
            cursor.execute(statement)


def _insert(model: type[Model], columns: Sequence[str], rows: Iterable[Any]) -> None:
    """Insert the rows with plain SQL, since `bulk_create` would stamp each row with today's time."""
    by_name: dict[str, Any] = {field.attname: field for field in model._meta.concrete_fields}
    fields, quote = [by_name[name] for name in columns], connection.ops.quote_name
    names, places = ", ".join(quote(field.column) for field in fields), ", ".join(["%s"] * len(fields))
    values = [
        [field.get_db_prep_save(field.to_python(value), connection) for field, value in zip(fields, row, strict=True)]
        for row in rows
    ]
    with connection.cursor() as cursor:
        cursor.executemany(f"INSERT INTO {quote(model._meta.db_table)} ({names}) VALUES ({places})", values)


def _reset_work_in_progress() -> None:
    """Allow for what happened after the backup: requests may have been answered, and later Ticket numbers used."""
    # An Effect that has had an attempt is looked for before it is sent.
    Effect.objects.filter(state=Effect.State.PENDING, attempts=0).update(attempts=1)
    for source in Source.objects.values_list("name", flat=True):
        store_state(source, **{RESTORED_AT: timezone.now().isoformat()})
    Work.objects.update(lease_until=None, slot=None)
    Setup.objects.filter(state=Setup.State.RUNNING).update(state=Setup.State.INTERRUPTED)
    disk_cleanup.set_aside_after(Ticket.objects.aggregate(last=Coalesce(Max("id"), 0))["last"])
