"""Who a sender is: the agent itself, another agent, nobody, or not the person whose name they bear."""

import pytest

from superagent.core.evals.models import Decision
from superagent.core.threads.models import Candidate, Trigger
from superagent.core.tickets.models import Ticket
from superagent.demo.standins.model import tool
from tests.support import typo_repository
from tests.support.model_scripts import IGNORE
from tests.support.world import configure

REQUEST = "@acme-agent please fix this"


def admissions():
    return list(Candidate.objects.order_by("pk").values_list("admission", flat=True))


def test_agents_own_comment_comes_back_and_starts_nothing(world):
    configure('sources.widgets.receive_all = ["comments"]\npolicy.sources.widgets.allowed = ["alice", "acme-agent"]')
    world.run(tool("report", status="ready", summary="Write @acme-agent to ask for more."))
    assert "the agent's own message" in world.issue.comments[-1].delivery.answer
    assert (Trigger.objects.count(), len(world.worker_calls)) == (1, 1)


@pytest.mark.slow
def test_agent_that_keeps_answering_ours_starts_three_tickets_and_no_more(world):
    configure('policy.mode = "auto"\npolicy.sources.widgets.bots = ["rival[bot]"]')
    world.play(tool("report", status="ready", summary="Over to you, @rival."))
    world.issue = world.repository.open_issue(world.alice, typo_repository.TITLE, typo_repository.REPORT)
    for _ in range(4):
        world.issue.comment(world.github.user("rival[bot]"), f"@acme-agent {typo_repository.REPORT}")
        world.work()
    assert (Ticket.objects.count(), len(world.said)) == (3, 3)
    assert Decision.objects.latest("id").reasons == ["bot_rounds"]


@pytest.mark.slow
def test_agent_that_keeps_writing_to_an_open_ticket_wakes_it_three_times(world):
    configure('policy.sources.widgets.bots = ["rival[bot]"]')
    world.run(*[tool("report", status="waiting", summary="Waiting for the other agent.")] * 5)
    for _ in range(4):
        world.issue.comment(world.github.user("rival[bot]"), REQUEST)
        world.work()
    assert (len(world.worker_calls), Ticket.objects.get().stage) == (1 + 3, "person/blocked")


def test_app_with_a_listed_persons_name_is_not_that_person(world):
    world.play(route=IGNORE)
    world.request(by=world.github.user("alice[bot]"))
    world.issue.comment(world.alice, REQUEST)
    world.work("evals")
    assert admissions() == ["refused", "explicit"]


def test_permission_follows_a_renamed_account_and_not_its_old_login(world):
    world.play(route=IGNORE)
    world.request()
    world.work("evals")
    world.github.rename(world.alice, "alicia")
    world.issue.comment(world.github.user("alice"), REQUEST)
    world.issue.comment(world.alice, REQUEST)
    world.work("evals")
    assert admissions() == ["explicit", "refused", "explicit"]


def test_deleted_account_is_never_listed_and_its_empty_issue_can_be_worked_on(world):
    configure('policy.sources.widgets.allowed = ["alice", "ghost"]')
    ghost = world.github.user("ghost")
    issue = world.repository.open_issue(ghost, typo_repository.TITLE, labels=["superagent"])
    issue.comment(ghost, REQUEST)
    issue.comment(world.alice, REQUEST)
    world.work("evals")
    assert admissions() == ["refused", "refused", "explicit"]
    assert world.ticket.mandate.trigger.actor_name == "alice"
