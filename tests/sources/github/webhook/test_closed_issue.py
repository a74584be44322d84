"""Someone else closes the issue that a Ticket works on."""

import pytest

from superagent.demo.standins.model import tool
from superagent.ops.health import needs_a_person
from tests.support import typo_repository
from tests.support.github.polls import ago, poll, start_polling
from tests.support.model_scripts import ASK, BLOCKED, FIX, WAIT

DROP = tool("report", status="dropped", summary="The issue was closed.")


def ask(world):
    world.issue = world.repository.open_issue(world.alice, typo_repository.TITLE, typo_repository.REPORT)
    world.issue.comment(world.alice, "@acme-agent please fix this", at=ago(minutes=1))


def close(world):
    world.github.deliver(closing := world.issue.set_state("closed", world.alice))
    return closing


@pytest.mark.parametrize("route", ["webhook", "poll"])
def test_work_that_has_not_started_is_dropped_in_silence(world, route):
    ask(world)
    world.work("evals")
    world.write("And the other greeting.", "evals")
    if route == "poll":
        start_polling(world)
    close(world)
    world.work("short")
    world.work()
    assert (world.ticket.outcome, world.worker_calls, world.said, needs_a_person.needs()) == ("dropped", [], [], [])


@pytest.mark.slow
def test_close_during_the_eval_is_not_missed(world):
    ask(world)
    close(world)
    world.work("short")
    world.work("evals")
    world.later("short")
    assert world.ticket.outcome == "dropped"


@pytest.mark.slow
def test_late_event_about_an_issue_that_is_open_again_changes_nothing(world):
    world.accept()
    late = world.issue.set_state("closed", world.alice)
    world.issue.set_state("open", world.alice)
    world.github.deliver(late)
    world.work("short")
    assert world.ticket.is_open


@pytest.mark.slow
def test_request_on_an_issue_that_was_closed_already_is_worked_on(world):
    world.issue = world.repository.open_issue(world.alice, typo_repository.TITLE, typo_repository.REPORT)
    late = world.issue.set_state("closed", world.alice)
    world.issue.closed_at = "2020-01-01T00:00:00Z"
    world.write("@acme-agent please fix this", "evals")
    world.github.deliver(late)
    world.work("short")
    assert (world.ticket.is_open, world.ticket.inputs.count()) == (True, 1)


@pytest.mark.slow
@pytest.mark.parametrize(("steps", "outcome"), [((WAIT,), "dropped"), (FIX, "")], ids=["idle", "published"])
def test_worker_that_has_started_is_told_once_and_says_one_thing_in_all(world, steps, outcome):
    world.play(*steps, DROP)
    ask(world)
    world.work()
    closing = close(world)
    world.work()
    world.github.deliver(closing)
    world.work()
    assert "acme/widgets#1 was closed" in world.worker_calls[-1].text
    assert (len(world.worker_calls), len(world.said), world.ticket.outcome) == (len(steps) + 1, 1, outcome)
    assert [pull.state for pull in world.repository.pulls] == ["open"] * (steps == FIX)


@pytest.mark.slow
@pytest.mark.parametrize("report", [ASK, BLOCKED], ids=["asking", "blocked"])
def test_ticket_that_waits_for_a_person_no_longer_does(world, report):
    world.play(report)
    ask(world)
    world.work()
    close(world)
    world.work()
    assert (world.ticket.outcome, len(world.worker_calls), needs_a_person.needs()) == ("dropped", 1, [])


@pytest.mark.slow
def test_issue_that_its_own_merge_closes_wakes_nobody(world):
    start_polling(world, webhooks=True)
    world.run(*FIX)
    world.repository.pulls[0].merge(world.alice)  # whose event is lost
    close(world)
    world.work()
    poll(world)
    assert (world.ticket.outcome, len(world.worker_calls)) == ("merged", len(FIX))
