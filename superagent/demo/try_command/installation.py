"""The user's own installation, from which `try` borrows models and registries. Nothing is changed there."""

import json
import os
from contextlib import closing
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured
from django.db import Error as DatabaseError
from django.db.utils import ConnectionHandler

from superagent import machine_settings
from superagent.config.secrets import unseal

TABLE = "config_configuration"


class Unreadable(Exception):
    pass


class UsersInstallation:
    """The installation that the environment variables name at the moment when this object is made."""

    def __init__(self) -> None:
        self._home = machine_settings.state_path()
        self._database = machine_settings.database(self._home)
        self._key = os.environ.get("SUPERAGENT_SECRET_KEY")

    def tables(self, section: str) -> dict[str, dict[str, Any]]:
        """Returns the configuration's tables in this section, with secrets in plain text; none without a database."""
        try:
            tables = self._document().get(section, {})
            return {name: {key: self._plain(value) for key, value in table.items()} for name, table in tables.items()}
        except (DatabaseError, OSError) as error:
            raise Unreadable(" ".join(str(error).split())) from error
        except ImproperlyConfigured as error:
            raise Unreadable("SUPERAGENT_SECRET_KEY: this key cannot read its secrets.") from error

    def _document(self) -> dict[str, Any]:
        database = self._database
        if database["ENGINE"].endswith("sqlite3"):
            if not (file := Path(database["NAME"]).resolve()).exists():
                return {}
            # Even a reader creates SQLite's WAL files. Without a WAL nobody has the database open, so none is needed.
            mode = "mode=ro" if Path(f"{file}-wal").exists() else "immutable=1"
            database = database | {"NAME": f"{file.as_uri()}?{mode}", "OPTIONS": {}}
        with closing(ConnectionHandler({"default": database})["default"]) as connection, connection.cursor() as cursor:
            if TABLE not in connection.introspection.table_names(cursor):
                return {}
            cursor.execute(f"SELECT CAST(document AS TEXT) FROM {TABLE}")
            return dict(json.loads(row[0])) if (row := cursor.fetchone()) else {}

    def _plain(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return unseal(value["sealed"], self._key or (self._home / "secret_key").read_text().strip())
