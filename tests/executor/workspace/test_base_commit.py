"""Where work on an issue starts."""

import pytest

from superagent.demo.standins.model import tool
from tests.support import typo_repository
from tests.support.model_scripts import FIX


@pytest.mark.slow
def test_empty_repository_is_a_clear_block_and_then_develop_is_the_base(world):
    repository = world.repository
    repository.bare.git("update-ref", "-d", "refs/heads/main")
    repository.default_branch = "develop"
    ticket = world.run(*FIX, route=tool("route", action="accept", reason="A fix.", title="修复错字", scope="The typo."))
    [said] = world.said
    assert ("no commit on `develop`" in said, ticket.stage, world.worker_calls) == (True, "person/blocked", [])
    repository.commit("develop", typo_repository.FILES)
    world.write("@acme-agent it has one now")
    [pull] = repository.pulls
    assert (pull.base, pull.head) == ("develop", f"superagent/修复错字-{ticket.id}")
