import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from superagent.work.lease import Lease


@contextmanager
def exclusive(path: Path, lease: Lease) -> Iterator[IO[bytes]]:
    """Wait for a file lock while the lease holds. It lasts until the last process that has the file closes it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                lease.sleep(0.05)
        yield file
