import pytest

from tests.support.environment.registry_fixtures import serve
from tests.support.past_fixes import MENDING
from tests.support.world import configure

__all__ = ["serve"]


@pytest.fixture
def team(world):
    """A world whose Source runs unittest, and whose worker mends what it is asked to."""
    configure('sources.widgets.verify = ["python3 -m unittest"]')
    world.model.script = MENDING
    return world
