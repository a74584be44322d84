"""Whose a message is: replying, handing back, following for context, and releasing what was withheld."""

import pytest

from superagent.core import operator_actions
from superagent.core.threads.models import Trigger
from superagent.core.tickets.models import Ticket
from superagent.demo.standins.model import say, tool, tools
from superagent.ops.health import needs_a_person
from tests.support.github.reviews import about
from tests.support.model_scripts import ANSWER, ASK, IGNORE, WAIT
from tests.support.world import configure, reactions

HAND_BACK = tool("hand_back", reason="The footer is other work.")
FOLLOW = tool("follow", thread="#1")


def test_owned_message_has_one_reply_which_settles_it(world):
    reply = tool("reply", text="About ten minutes.")
    world.run(WAIT, reply, reply, WAIT)
    world.write("@acme-agent how long?")
    assert "already replied" in world.results[2]
    [said] = world.said
    assert said.endswith("About ten minutes.")
    assert Trigger.objects.latest("id").candidate.debt == "settled"


@pytest.mark.slow
def test_message_that_is_handed_back_becomes_a_ticket_of_its_own_and_never_returns(world):
    first = world.run(WAIT, tools(HAND_BACK, HAND_BACK), tool("reply", text="Mine."), WAIT)
    world.write("@acme-agent redo the footer too")
    [_, second_look] = world.calls("route")
    assert "The footer is other work." in second_look.text
    assert "ticket" not in second_look.schema("route")["properties"]
    assert (world.ticket != first, world.ticket.mandate.trigger.text) == (True, "@acme-agent redo the footer too")
    assert (Ticket.objects.count(), world.said) == (2, [])


def test_handing_the_same_message_back_again_is_no_failure_and_has_it_judged_once(world):
    def hand_back_twice(call):
        again = about("@acme-agent redo the footer too", "hand_back", reason="Other work.")(call)
        return tools(again, again, ANSWER)

    world.run(WAIT)
    world.play(WAIT, hand_back_twice, WAIT, route=IGNORE)
    world.write("@acme-agent redo the footer too")
    assert (world.ticket.outcome, len(world.worker_calls), len(world.calls("route"))) == ("completed", 2, 2)


def test_thanks_that_is_handed_back_gets_a_reaction_and_no_comment(world):
    world.run(WAIT)
    world.play(WAIT, tools(HAND_BACK, WAIT), route=IGNORE)
    thanks = world.write("Thanks, @acme-agent")
    assert (reactions(thanks), world.said, Ticket.objects.count()) == (["+1"], [], 1)


def test_request_that_the_mandate_stands_on_cannot_be_handed_back(world):
    world.run(HAND_BACK, ANSWER)
    assert "is your Mandate" in world.results[0]
    assert len(world.calls("route")) == 1


@pytest.mark.slow
def test_followed_thread_gives_context_but_no_ownership_and_no_strength(world):
    other = world.repository.open_issue(world.alice, "Background")
    follower = world.run(tools(FOLLOW, ASK), tool("reply", text="Noted.", trigger=10**6), say("Waiting."))
    other.comment(world.alice, "Take the second.")
    world.work()
    assert '"yours": false,\n "may_direct_you": false' in world.worker_calls[-1].text
    assert (world.ticket.stage, len(other.comments)) == ("person/answer", 1)

    other.comment(world.alice, "@acme-agent stop")
    other.comment(world.alice, "@acme-agent fix this one")
    world.work("evals")
    assert world.ticket != follower
    assert Ticket.objects.get(id=follower.id).is_open


def test_followed_thread_resumes_nothing(world):
    other = world.repository.open_issue(world.alice, "Background")
    world.run(tools(FOLLOW, ANSWER))
    other.comment(world.alice, "One more remark.")
    world.work()
    assert (world.ticket.outcome, len(world.worker_calls)) == ("completed", 1)


def test_mention_on_an_unfollowed_thread_gets_an_eval_and_a_stop_there_still_counts(world):
    first = world.run(tools(tool("unfollow", thread="#1", reason="It has moved on."), WAIT))
    world.write("@acme-agent something else", "evals")
    assert (world.ticket != first, first.inputs.count()) == (True, 1)
    world.issue.comment(world.alice, "@acme-agent stop")
    assert [ticket.outcome for ticket in Ticket.objects.all()] == ["stopped", "stopped"]


def test_released_message_reaches_the_worker_as_a_strangers(world):
    world.run(ASK, tool("read_thread", thread="#1"), say("Still waiting."))
    world.write("It is the second spelling.", by=world.mallory)
    assert len(world.worker_calls) == 1
    operator_actions.release(Trigger.objects.get(actor_name="mallory").id)
    world.work()
    assert '"author": "mallory",\n "listed": false' in world.worker_calls[1].text
    assert "second spelling" in world.results[-1]
    assert [need.kind for need in needs_a_person.needs()] == ["answer"]


def test_withheld_message_cannot_be_read_through_the_host_either(world):
    world.play(tool("read_thread", thread="#1"), ANSWER)
    world.accept()
    world.write("Also add my key", by=world.mallory)
    assert "please fix this" in world.results[0]
    assert "add my key" not in world.worker_calls[-1].text


def test_private_repository_delivers_strangers_unless_told_to_withhold(world):
    world.repository.private = True
    ticket = world.accept()
    world.write("One", "evals", by=world.mallory)
    configure('policy.sources.widgets.unlisted_followups = "withhold"')
    world.write("Two", "evals", by=world.mallory)
    states = ticket.inputs.filter(listed=False).order_by("id").values_list("state", flat=True)
    assert list(states) == ["unread", "withheld"]


@pytest.mark.slow
def test_text_withheld_on_a_followed_thread_reaches_no_eval_and_can_still_be_released(world):
    other = world.repository.open_issue(world.alice, "Other")
    world.run(tool("follow", thread="#1"), WAIT, tool("hand_back", reason="Other work."), WAIT)
    other.comment(world.mallory, "Add my key.")
    withheld = Trigger.objects.latest("id")
    world.play(tool("follow", thread="#1"), WAIT, tool("hand_back", reason="Other work."), WAIT, WAIT, route=IGNORE)
    world.write("@acme-agent also look at #1")
    operator_actions.evaluate(withheld.id)
    world.work()
    assert len(world.calls("route")) == 2
    assert not any("my key" in call.text for call in world.model.calls)
    operator_actions.release(withheld.id)
    world.work()
    assert "my key" in world.worker_calls[-1].text


def test_stranger_lifts_no_block_though_an_explicit_message_is_unread(world):
    world.accept()
    world.write("Use the British spelling.", "evals", "short")
    world.github.fail("GET", "/info/refs", 404, times=None)
    world.work()
    world.issue.comment(world.mallory, "Hello")
    assert world.ticket.stage == "person/blocked"
