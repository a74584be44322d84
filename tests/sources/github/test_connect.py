"""An account whose login is left out of the configuration, or is not its token's."""

import pytest

from superagent.core.threads.models import Delivery
from tests.support.model_scripts import ASK
from tests.support.system_problems import problems
from tests.support.world import configure


@pytest.mark.slow
def test_request_that_arrives_before_the_login_is_known_is_not_lost(world):
    configure('github.main.login = ""')
    assert world.request().delivery.status == 200
    world.work()
    assert world.ticket.stage == "person/review"
    assert not Delivery.objects.exclude(payload=None).exists()


@pytest.mark.slow
def test_bad_token_becomes_one_problem_and_recovers_when_it_is_replaced(world):
    configure('[github.main]\nlogin = ""\ntoken = "ghp_revoked_long_ago"')
    world.request()
    for _ in range(3):
        world.later()
    [problem] = problems()
    assert ("the token of the account main" in problem.what, "valid token" in problem.remedy) == (True, True)
    configure(f'github.main.token = "{world.github.token}"')
    world.work()
    assert world.ticket.stage == "person/review"


def test_agent_that_writes_with_a_listed_persons_token_neither_answers_nor_repeats_itself(world):
    configure('github.main.login = "helper"\npolicy.sources.widgets.allowed = ["acme-agent"]')
    world.github.drop("POST", "/comments$", after=True)
    world.play(ASK, ASK)
    world.request("@helper please fix this", by=world.github.agent)
    world.work()
    world.later()
    assert (len(world.worker_calls), len(world.issue.comments)) == (1, 2)
    assert world.ticket.stage == "person/answer"
