"""Keys that come in another form than the configured one, or were never configured."""

import pytest

from superagent.demo.standins.model import tool
from tests.support.executor.credentials import TOKEN, key
from tests.support.model_scripts import COMMIT
from tests.support.world import configure


@pytest.mark.slow
def test_configured_key_is_not_read_line_by_line_and_no_key_of_a_known_shape_is_posted(world):
    configured, found = key(), key()
    configure(f"[sources.widgets]\nprepare = 'echo \"$KEY\" > ~/key'\nprepare_env.KEY = '''{configured}'''")
    world.run(
        tool("read_file", path="~/key"),
        COMMIT,
        tool("publish", title=f"Stop using {TOKEN}", body=f"It was this:\n{found}"),
        tool("report", status="ready", summary=f"Revoke {TOKEN} now."),
    )
    assert "2\t[redacted]\n" in world.results[0]
    assert configured.splitlines()[1] not in world.worker_calls[-1].text
    [pull] = world.repository.pulls
    assert pull.title == "Stop using [redacted]"
    assert "It was this:" in pull.body
    assert found.splitlines()[1] not in pull.body
    assert "Revoke [redacted] now." in world.said[-1]
