"""The backup's format, gzipped JSON lines: a header, each table's heading and a list per row, and the rows' count."""

import base64
import gzip
import json
import zlib
from collections.abc import Iterator
from datetime import date
from typing import IO, Any, Literal
from uuid import UUID

from django.apps.registry import Apps
from django.db.models import Model
from pydantic import BaseModel, ValidationError

from superagent.config.causes import Cause

FORMAT = 1
# Far more than any row that the limits on input let in.
LONGEST_LINE = 128 * 2**20


class BadBackup(Exception):
    pass


class Header(BaseModel):
    superagent_backup: int = FORMAT
    version: str
    made_at: str
    key: str  # the fingerprint of the secret key
    migrations: list[tuple[str, str]]  # each app's latest migration


class Heading(BaseModel):
    table: str
    columns: list[str]


class End(BaseModel):
    end: Literal[True] = True
    rows: int


def tables(apps: Apps) -> dict[str, type[Model]]:
    found = {model._meta.db_table: model for model in apps.get_models(include_auto_created=True)}
    return dict(sorted(found.items()))


def line(record: BaseModel | tuple[Any, ...]) -> bytes:
    if isinstance(record, BaseModel):
        plain: object = record.model_dump()
    else:
        plain = [value.clauses if isinstance(value, Cause) else value for value in record]
    return json.dumps(plain, default=_as_text, separators=(",", ":")).encode() + b"\n"


def _as_text(value: object) -> str:
    """Returns the value as its field's `to_python` reads it. Django's own encoder would cut times to milliseconds."""
    match value:
        case date():
            return value.isoformat()
        case bytes() | memoryview():
            return base64.b64encode(value).decode()
        case UUID():
            return str(value)
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")


def read(file: IO[bytes]) -> Iterator[Header | Heading | list[Any]]:
    """Yields the file's records from its start. A damaged or cut file raises BadBackup, at the latest at its end."""
    file.seek(0)
    try:
        with gzip.open(file) as text:
            records = map(json.loads, iter(lambda: text.readline(LONGEST_LINE), b""))
            first = next(records, None)
            if not isinstance(first, dict) or "superagent_backup" not in first:
                raise BadBackup("it is not a backup of Superagent")
            if first["superagent_backup"] != FORMAT:
                raise BadBackup("a later version of Superagent made it. Upgrade first")
            yield Header.model_validate(first)
            yield from _body(records)
    except gzip.BadGzipFile as error:
        raise BadBackup(f"it is not a backup of Superagent, or is damaged ({error})") from error
    except (EOFError, zlib.error, ValueError, ValidationError, RecursionError) as error:
        raise BadBackup(f"it is damaged or cut short ({str(error).splitlines()[0]})") from error


def _body(records: Iterator[Any]) -> Iterator[Heading | list[Any]]:
    rows, promised = 0, None
    for record in records:
        if isinstance(record, list):
            rows += 1
            yield record
        elif isinstance(record, dict) and "end" in record:
            promised = End.model_validate(record).rows
        else:
            yield Heading.model_validate(record)
    if promised != rows:
        raise BadBackup("it is damaged or cut short (rows are missing)")
