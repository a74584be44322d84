from contextlib import ExitStack

import pytest

from executor.sandbox.layout import Layout
from executor.sandbox.start import open_sandbox
from superagent.config.schema import Execution
from superagent.work.lease import Lease
from superagent.work.models import Work


@pytest.fixture
def host(tmp_path):
    layout = Layout(home=tmp_path / "home", exchange=tmp_path / "exchange", origin=tmp_path / "origin.git")
    for directory in (layout.clone, layout.exchange, layout.origin):
        directory.mkdir(parents=True)
    return layout


@pytest.fixture
def sandboxes():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def start(host, sandboxes, tmp_path):
    """Start a sandbox, which lasts until `sandboxes` is closed."""

    def start(**execution):
        lease = Lease(Work(kind="turn", key="1"))
        options = {"execution": Execution(**execution), "variables": {}, "lock_file": tmp_path / "lock"}
        return sandboxes.enter_context(open_sandbox(host, lease=lease, **options))

    return start
