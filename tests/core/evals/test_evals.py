"""One judgement of a Thread: what it accepts from a model, and what it does without one."""

import pytest

from superagent.core.evals.models import Decision
from superagent.core.tickets.models import Ticket
from superagent.demo.standins.model import say, tool, tools
from superagent.ops.health import needs_a_person
from superagent.work import broker, lease
from superagent.work.models import Work
from tests.support.model_scripts import ACCEPT, FIX
from tests.support.world import configure, in_thread


def test_model_is_offered_only_the_allowed_actions(world):
    world.request()
    world.work("evals")
    [call] = world.model.calls
    assert call.tools == ["route"]
    assert call.schema("route")["properties"]["action"]["enum"] == ["accept", "stop", "ignore", "decline"]


def test_requests_that_wait_together_are_one_batch_and_one_ticket(world):
    first = world.request()
    second = world.issue.comment(world.alice, "@acme-agent and keep the test passing")
    world.work("evals", "short")
    assert Decision.objects.get().triggers.count() == 2
    assert Ticket.objects.count() == 1
    assert first.reactions
    assert second.reactions


@pytest.mark.parametrize(
    "answer",
    [
        say("accept"),
        tool("route", "{not json"),
        tool("route", "[]"),
        tool("route", action="merge", reason="Why not."),
        tool("route", reason="No action."),
        tool("shell", command="true"),
        tools(ACCEPT, ACCEPT),
    ],
    ids=["prose", "not json", "no object", "not offered", "no action", "other tool", "twice"],
)
def test_malformed_answer_never_becomes_an_accept(world, answer):
    world.play(route=answer)
    world.request()
    world.work()
    assert not Decision.objects.exists()
    assert "refused" in Work.objects.get().error


@pytest.mark.slow
def test_failing_eval_is_tried_three_times_then_the_requester_is_told_once(world):
    world.model.fail("POST", "", 500, times=None, containing="please fix this")
    world.request()
    for _ in range(5):
        world.later()
    assert len(world.model.requests_to("POST", "", "please fix this")) == 3
    assert Decision.objects.get().kind == "unavailable"
    [said] = world.said
    assert "I can't start" in said
    [need] = needs_a_person.needs()
    assert (need.kind, "500" in need.summary) == ("unavailable", True)

    world.model.clear_faults()
    world.issue.comment(world.alice, "@acme-agent try again")
    world.work()
    assert [need.kind for need in needs_a_person.needs()] == ["review"]


def test_policy_change_during_an_eval_discards_its_answer(world):
    def remove_alice_then_accept(call):
        in_thread(configure, "policy.sources.widgets.allowed = []")
        return ACCEPT

    world.play(route=remove_alice_then_accept)
    world.request()
    world.work()
    decision = Decision.objects.get()
    assert (decision.kind, decision.policy_version_id) == ("ignore", 2)
    assert not Ticket.objects.exists()


def test_eval_waits_for_its_threads_lock(world, settings):
    world.request()
    lock = f"{settings.REDIS_PREFIX}lock:eval:{Work.objects.get(kind='eval').key}"
    broker.client().set(lock, "another holder")
    world.work()
    assert not world.model.calls
    broker.client().delete(lock)
    world.later("evals")
    assert Ticket.objects.count() == 1


def test_holder_that_lost_its_lease_and_its_lock_decides_nothing(world, monkeypatch):
    monkeypatch.setattr(lease, "LOOK_SECONDS", 600)  # as if frozen: it neither renews nor notices the loss

    def let_a_rival_decide_first(call):
        world.play(*FIX)
        in_thread(lambda: Work.objects.update(lease_until=None))
        broker.client().flushall()
        in_thread(world.work, "evals")
        return ACCEPT

    world.play(route=let_a_rival_decide_first)
    world.request()
    world.work("evals")
    assert len(world.model.calls) == 2
    assert (Decision.objects.count(), Ticket.objects.count()) == (1, 1)


def test_eval_waits_out_a_github_outage_without_spending_a_try(world):
    world.github.fail("GET", "/comments", 503, times=4)
    world.request()
    for _ in range(5):
        world.later("evals")
    assert Decision.objects.get().kind == "accept"


def test_source_that_is_switched_off_before_the_eval_starts_nothing(world):
    world.request()
    configure("sources.widgets.enabled = false")
    world.work()
    assert Decision.objects.get().reasons == ["source_disabled"]
    assert not world.model.calls
