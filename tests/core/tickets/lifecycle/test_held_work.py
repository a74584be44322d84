"""What holds work back: a pause, spent rounds, a request's age, and a turn that cannot start."""

from datetime import timedelta

import pytest
from django.utils import timezone

from superagent.core import operator_actions
from superagent.core.threads.models import Trigger
from superagent.demo.standins.model import tool
from superagent.ops.health import needs_a_person, system_problems
from superagent.work import pause
from tests.support.github.pull_requests import fail_check, reread
from tests.support.model_scripts import ANSWER, FIX, READY, shell
from tests.support.world import in_thread


def test_pause_holds_evals_launches_and_effects_while_requests_are_stored(world):
    world.play(ANSWER)
    world.accept()
    pause.pause(by="alice")
    world.request()
    world.later()
    assert (len(world.model.calls), world.github.writes, Trigger.objects.count()) == (1, [], 2)
    assert "Work is paused, by alice." in [problem.what for problem in system_problems.problems()]
    pause.resume()
    world.work()
    assert (len(world.calls("work")), len(world.said)) == (2, 1)


def test_pause_holds_a_running_workers_inputs_and_its_result(world):
    def pause_and_comment(call):
        in_thread(lambda: pause.pause(by="alice"))
        world.issue.comment(world.alice, "A late remark")
        return shell("true")

    world.run(pause_and_comment, tool("reply", text="Working on it."), ANSWER)
    assert ("late remark" in world.worker_calls[-1].text, world.said) == (False, [])
    pause.resume()
    world.later()
    assert ("late remark" in world.worker_calls[-1].text, len(world.said)) == (True, 2)


@pytest.mark.slow
def test_ci_gets_three_silent_rounds_and_then_the_ticket_is_blocked_until_a_retry(world):
    world.run(*FIX, *[READY] * 5)
    [pull], repository = world.repository.pulls, world.repository

    def fail_on_a_new_head(number):
        repository.commit(pull.head, {"NOTES": f"{number}\n"}, author=world.alice)
        fail_check(world, f"tests {number}")

    repository.ci.run(repository.head("main"), "tests", "failure")
    fail_check(world)  # costs no round, as it fails on the base too
    world.work()
    for number in range(3):
        fail_on_a_new_head(number)
        world.work()
        reread(world)  # a failure that is seen again is no new round
    assert (world.ticket.stage, len(world.worker_calls), len(world.said)) == ("person/review", len(FIX) + 4, 1)

    fail_on_a_new_head(3)
    fail_check(world, "lint")
    world.work()
    assert (world.ticket.stage, len(world.worker_calls)) == ("person/blocked", len(FIX) + 4)
    assert "CI is still not satisfied after 3 rounds" in world.said[1]

    operator_actions.retry(world.ticket.id)
    world.work()
    assert (world.ticket.stage, len(world.said)) == ("person/review", 2)


def test_ticket_is_not_awaiting_review_while_it_is_awake_over_a_red_check(world):
    world.run(*FIX)
    fail_check(world)
    world.work("short")
    assert (world.ticket.stage, needs_a_person.needs()) == ("working/queued", [])


def test_request_that_is_a_day_old_when_first_seen_waits_for_a_person(world, monkeypatch):
    monkeypatch.setattr("superagent.core.threads.too_old.STALE_AFTER", timedelta(seconds=-1))
    world.request()
    world.work()
    [need] = needs_a_person.needs()
    assert (need.kind, "over a day old" in need.summary, world.model.calls) == ("unavailable", True, [])
    operator_actions.evaluate(need.trigger)
    world.work("evals")
    assert (world.decision.kind, needs_a_person.needs()) == ("accept", [])


def test_request_that_nobody_has_taken_up_joins_the_queue_after_an_hour(world, monkeypatch):
    world.accept()
    world.github.fail("GET", "/comments", 503, times=None)
    world.request()
    world.write("@acme-agent me too", "evals", by=world.mallory)
    assert not needs_a_person.needs()
    in_an_hour = timezone.now() + timedelta(minutes=61)
    monkeypatch.setattr("django.utils.timezone.now", lambda: in_an_hour)
    assert [(need.kind, need.summary) for need in needs_a_person.needs()] == [
        ("unanswered", "@acme-agent please fix this")
    ]
