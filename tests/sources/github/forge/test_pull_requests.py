"""What becomes of a Ticket when people merge, close or reopen its pull request."""

import pytest

from superagent.core.tickets.models import Ticket
from superagent.demo.standins.model import say, tool
from tests.support.model_scripts import AMEND, FIX, PUBLISH, READY


@pytest.fixture
def pull(world):
    world.run(*FIX)
    return world.repository.pulls[0]


def announce(world, deliveries):
    world.github.deliver(deliveries)
    world.work()
    return world.ticket


def test_merge_ends_the_ticket_and_thanks_after_it_get_no_comment(world, pull):
    assert announce(world, pull.merge(world.alice)).outcome == "merged"
    assert len(world.worker_calls) == len(FIX)
    world.play(*FIX, say("Nothing to do."), say("Nothing to do."))
    pull.comment(world.alice, "That saved my day!")
    world.work()
    assert (Ticket.objects.get().outcome, len(world.said), len(pull.comments)) == ("merged", 1, 1)


def test_closing_ends_the_ticket_and_reopening_resumes_it_in_silence(world, pull):
    assert announce(world, pull.set_state("closed", world.alice)).outcome == "closed"
    assert announce(world, pull.set_state("open", world.alice)).stage == "person/review"
    assert (len(world.worker_calls), len(world.said), pull.comments) == (len(FIX), 1, [])


@pytest.mark.slow
def test_closing_whose_event_is_lost_is_noticed_before_the_next_push(world, pull):
    def close_unannounced(call):
        pull.set_state("closed", world.alice)
        return AMEND

    world.play(*FIX, close_unannounced, PUBLISH, READY)
    world.repository.ci.run(pull.head_sha, "tests", "failure")
    world.work()
    assert (world.repository.pulls, world.repository.head(pull.head)) == ([pull], pull.head_sha)
    assert (world.ticket.outcome, len(world.said)) == ("closed", 1)


def test_late_event_only_prompts_a_fresh_read(world, pull):
    closed, reopened = pull.set_state("closed", world.alice), pull.set_state("open", world.alice)
    assert announce(world, reopened + closed).stage == "person/review"
    pull.merge(world.alice)
    assert announce(world, reopened).outcome == "merged"


def test_more_changes_after_the_merge_become_a_new_ticket(world, pull):
    merged = announce(world, pull.merge(world.alice))
    world.play(*FIX, tool("hand_back", reason="The fix is merged."), tool("report", status="dropped", summary="Done."))
    pull.comment(world.alice, "@acme-agent add a goodbye too")
    world.work("turns")
    world.work("evals", "short")
    merged.refresh_from_db()
    assert (merged.outcome, world.ticket.is_open, len(pull.comments)) == ("merged", True, 1)
    [request] = world.ticket.mandate.request["requests"]
    assert (request["text"], request["handed_back"]) == ("@acme-agent add a goodbye too", "The fix is merged.")
