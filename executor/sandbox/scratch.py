"""A sandbox that belongs to no Ticket, for a trial."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from executor.sandbox.layout import Layout
from executor.sandbox.session import Sandbox
from executor.sandbox.start import open_sandbox
from superagent.config.schema import Execution
from superagent.work.lease import Lease


@contextmanager
def open_scratch(execution: Execution, lease: Lease, *, doors: int = 0) -> Iterator[Sandbox]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:  # a dying process may still write
        root = Path(directory)
        host = Layout(home=root / "home", exchange=root / "exchange", origin=root / "origin.git")
        for each in (host.clone, host.exchange, host.origin):
            each.mkdir(parents=True)
        with open_sandbox(
            host, execution=execution, variables={}, lock_file=root / "lock", lease=lease, doors=doors
        ) as sandbox:
            yield sandbox
