"""Who is blamed when the process that holds some work dies."""

import uuid
from datetime import timedelta

import pytest
from django.db.models.functions import Now

from executor.environment import setup_status
from executor.models import Setup
from superagent.core.evals.run import evaluate_thread
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.turn import turns
from superagent.work import broker, witnesses
from superagent.work.claim import claim_next
from superagent.work.models import Priority, Work
from superagent.work.queues import Queue


@pytest.fixture(autouse=True)
def _every_claim_asks_for_a_witness(monkeypatch):
    monkeypatch.setattr(witnesses, "ANNOUNCE_SECONDS", 0)


def other_role_lives(queue):
    claim_next(Queue.SHORT if queue is Queue.TURNS else Queue.TURNS)


def holders_die(*, alone):
    """Their leases run out. If the rest went down too, its signs of life have run out before that."""
    Work.objects.filter(lease_until__gt=Now()).update(lease_until=Now() - timedelta(seconds=1))
    if not alone:
        broker.client().flushall()
        witnesses._PROCESS = uuid.uuid4().hex


def begin_turns(world):
    """Begin every turn that may run now, and return their Tickets."""
    world.work("short")
    other_role_lives(Queue.TURNS)
    return list(filter(None, map(turns.begin, list(iter(lambda: claim_next(Queue.TURNS), None)))))


@pytest.mark.slow
def test_tickets_that_merely_ran_when_everything_went_down_go_on(world):
    world.accept()
    world.accept()
    for _ in range(5):
        assert len(begin_turns(world)) == 2
        holders_die(alone=False)
    world.work()
    assert [each.stage for each in Ticket.objects.all()] == ["person/review"] * 2


def test_ticket_that_kills_its_executor_fails_without_its_neighbour(world):
    killer, neighbour = world.accept(), world.accept()
    for _ in range(3):
        assert killer in begin_turns(world)
        holders_die(alone=True)
    world.work()
    stages = [Ticket.objects.get(id=each.id).stage for each in (killer, neighbour)]
    assert stages == ["person/failed", "person/review"]


def test_suspect_that_died_a_third_time_is_failed_before_its_neighbour_runs(world):
    world.accept()
    world.accept()
    for _ in range(3):
        running = begin_turns(world)
        holders_die(alone=True)
    Work.objects.filter(kind="turn").exclude(key=running[0].id).update(priority=Priority.PERSON)
    assert (len(running), begin_turns(world)) == (1, [])
    assert Ticket.objects.get(id=running[0].id).stage == "person/failed"


def test_ticket_that_brings_everything_down_each_time_fails_in_the_end(world):
    world.accept()
    for _ in range(40):
        if not begin_turns(world):
            break
        holders_die(alone=False)
    assert world.ticket.stage == "person/failed"


@pytest.mark.parametrize(("alone", "decision"), [(False, "accept"), (True, "unavailable")])
def test_only_an_eval_whose_worker_died_alone_uses_up_its_tries(world, monkeypatch, alone, decision):
    def die(*_, **__):
        raise SystemExit

    world.request()
    with monkeypatch.context() as patch:
        patch.setattr("executor.llm.metered_calls.Llm.ask", die)
        for _ in range(3):
            other_role_lives(Queue.EVALS)
            with pytest.raises(SystemExit):
                evaluate_thread(claim_next(Queue.EVALS))
            holders_die(alone=alone)
    world.work("evals")
    assert world.decision.kind == decision


@pytest.mark.parametrize(("alone", "state"), [(False, "nothing"), (True, "failed")])
def test_only_a_test_run_whose_executor_died_alone_is_given_up(world, alone, state):
    world.work("short")
    setup_status.request_test_run("widgets")
    for _ in range(3):
        other_role_lives(Queue.TURNS)
        assert claim_next(Queue.TURNS)
        holders_die(alone=alone)
    world.work("turns")
    assert Setup.objects.get().state == state
