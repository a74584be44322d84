"""The database and the sizes that a benchmark runs with, and the installations that it gets."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from superagent.demo.stack import Stack
from tests.support.servers import Postgres


@dataclass(frozen=True)
class Testbed:
    postgres: Postgres | None  # None means SQLite
    quick: bool  # small sizes, which show only that the benchmark still runs

    @contextmanager
    def stack(self, **variables: str) -> Iterator[Stack]:
        """Yields an installation that has a database of its own and is not running yet."""
        variables |= {"DATABASE_URL": self.postgres.new_database()} if self.postgres else {}
        with tempfile.TemporaryDirectory() as directory, Stack(Path(directory), variables) as stack:
            yield stack
