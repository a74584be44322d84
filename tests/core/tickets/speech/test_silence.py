"""Moments at which one more comment would only be noise."""

import pytest

from superagent.ops.health import needs_a_person
from tests.support.model_scripts import ASK, FIX, STOP, WAIT
from tests.support.world import configure


def merge(world, **routing):
    world.run(*FIX, **routing)
    world.github.deliver(world.repository.pulls[0].merge(world.alice))
    world.work()


@pytest.mark.slow
@pytest.mark.parametrize("trouble", ["cap", "model"])
def test_thanks_after_the_merge_gets_no_comment_even_if_the_worker_cannot_run(world, trouble):
    merge(world)
    if trouble == "cap":
        configure("execution.ticket_steps = 3")
    else:
        world.model.fail("POST", "", 400)
    world.write("That saved my day!")
    assert (world.said[1:], world.ticket.outcome) == ([], "merged")


@pytest.mark.slow
def test_stop_after_the_merge_leaves_the_ticket_merged(world):
    merge(world, stop_check=STOP)
    world.write("@acme-agent you can stop now, thanks", "evals")
    assert (world.ticket.outcome, world.ticket.mandate.status) == ("merged", "withdrawn")


@pytest.mark.slow
def test_closed_ticket_ends_again_after_a_remark(world):
    world.run(*FIX, WAIT)
    pull = world.repository.pulls[0]
    world.github.deliver(pull.set_state("closed", world.alice))
    world.work()
    pull.comment(world.alice, "We went another way.")
    world.work()
    assert (world.ticket.outcome, len(world.worker_calls)) == ("closed", 4)


def test_question_is_not_repeated_for_a_remark_that_was_written_before_it(world):
    def remark_then_ask(call):
        world.issue.comment(world.alice, "By the way, no hurry.")
        return ASK

    assert world.run(remark_then_ask, ASK).stage == "person/answer"
    assert (len(world.worker_calls), len(world.said)) == (2, 1)


def test_question_mentions_the_requester_and_not_a_colleague_who_agreed(world):
    configure('policy.sources.widgets.allowed = ["alice", "bob"]')
    world.play(ASK)
    world.accept()
    world.write("I see this too.", by=world.github.user("bob"))
    assert "@alice Which one" in world.said[0]


def test_unasked_work_that_fails_on_the_host_is_for_the_panel_alone(world):
    world.report_unasked("evals")
    world.model.fail("POST", "", 400)
    world.work()
    assert (world.said, [need.kind for need in needs_a_person.needs()]) == ([], ["failed"])
