"""Room on the disk that belongs to a SQLite database, so that it can write even while a sandbox has taken all else."""

import subprocess
from contextlib import suppress
from pathlib import Path

from django.db import connection

RESERVED_BYTES = 16 << 20


def reserve() -> None:
    """Give the write-ahead log its blocks ahead of time. A commit needs no others, and the log keeps its size."""
    if connection.vendor != "sqlite":
        return
    log = Path(f"{connection.settings_dict['NAME']}-wal")
    with suppress(OSError):
        if log.stat().st_blocks * 512 < RESERVED_BYTES:
            command = ["fallocate", "--keep-size", f"--length={RESERVED_BYTES}", "--", str(log)]
            subprocess.run(command, capture_output=True, check=False)
