import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from superagent.work.lease import Lease


@contextmanager
def exclusive(path: Path, lease: Lease) -> Iterator[IO[bytes]]:
    """Wait for a file lock while the lease holds. It lasts until the last process that has the file closes it."""
    while True:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            if _take(file, path):
                lease.check()
                yield file
                return
        lease.sleep(0.05)


@contextmanager
def if_free(path: Path) -> Iterator[bool]:
    """Hold the lock unless someone else does. Says whether it is held."""
    with path.open("ab") as file:
        yield _take(file, path)


def _take(file: IO[bytes], path: Path) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        # Its last holder may have removed it, with its directory.
        return os.path.samestat(os.fstat(file.fileno()), path.stat())
    except (BlockingIOError, FileNotFoundError):
        return False
