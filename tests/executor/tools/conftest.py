from types import SimpleNamespace

import pytest

from executor.tools.catalogue import TOOLS, perform
from executor.workspace.jobs import Jobs


@pytest.fixture
def call(db, start):
    sandbox = start()
    workspace = SimpleNamespace(sandbox=sandbox, jobs=Jobs(sandbox))
    return lambda name, **arguments: perform(TOOLS[name](**arguments), workspace).text
