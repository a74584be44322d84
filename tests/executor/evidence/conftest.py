import pytest

from tests.support.executor.evidence import Checker
from tests.support.executor.web_servers import OUTSIDE
from tests.support.world import configure


@pytest.fixture
def check(world):
    return Checker(world)


@pytest.fixture
def counter(world, site):
    """A server whose `connections` count the runs of its `command`, from any sandbox."""
    server = site(OUTSIDE)
    configure(f'sources.widgets.allowed_hosts = ["{server.address}"]')
    server.command = f"curl -s http://{server.address}/ >/dev/null"
    return server
