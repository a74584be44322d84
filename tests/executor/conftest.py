import os
from contextlib import ExitStack

import pytest

from executor.sandbox.layout import Layout
from executor.sandbox.start import open_sandbox
from superagent.config.schema import Execution
from superagent.work.lease import RowlessLease
from tests.support.executor.agents import DSH_ENVIRONMENT
from tests.support.executor.web_servers import Site
from tests.support.executor.workers import WORKERS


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

    def start(proxy=None, **execution):
        lease = RowlessLease("turn")
        options = {"execution": Execution(**execution), "variables": {}, "lock_file": tmp_path / "lock"}
        return sandboxes.enter_context(open_sandbox(host, lease=lease, proxy=proxy, **options))

    return start


@pytest.fixture
def dsh(monkeypatch):
    """The real DeepSeek Harness, on the PATH."""
    assert (DSH_ENVIRONMENT / "bin" / "dsh").exists(), "scripts/test -m dsh installs it"
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{DSH_ENVIRONMENT / 'bin'}")


@pytest.fixture(params=["builtin", "acp", pytest.param("dsh", marks=pytest.mark.dsh)])
def worker(request, world):
    """The world, set up for each Executor in turn."""
    if request.param == "dsh":
        request.getfixturevalue("dsh")
    return WORKERS[request.param](world)


@pytest.fixture
def site():
    """Start a web server on this address of the machine's loopback."""
    with ExitStack() as stack:
        yield lambda host: stack.enter_context(Site(host))
