import pytest

from tests.support.servers import Redis


@pytest.mark.parametrize("outage", [Redis.down, Redis.frozen])
def test_request_is_taken_without_redis_and_starts_when_it_is_back(world, redis_server, outage):
    issue = world.repository.open_issue(world.alice, "Typo")
    with outage(redis_server):
        assert issue.comment(world.alice, "@acme-agent please fix this").delivery.status == 200
    world.work("evals")
    assert world.ticket.mandate.trigger.text == "@acme-agent please fix this"
