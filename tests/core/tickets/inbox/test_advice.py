"""Messages whose authors may not direct the worker: what it is told of them, and how little they can bring about."""

import json
from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from executor.context import briefing
from prompts import assembly
from superagent.core import operator_actions
from superagent.core.threads.models import Thread, Trigger
from superagent.core.tickets import locking
from superagent.core.tickets.inbox import inputs
from superagent.core.tickets.lifecycle.thread_closed import record_closed
from superagent.core.tickets.models import Subscription
from superagent.demo.standins.model import say, tool
from superagent.work.claim import claim_next
from superagent.work.models import Priority, Work
from superagent.work.queues import Queue
from tests.support.github.pull_requests import fail_check
from tests.support.model_scripts import AMEND, ANSWER, ASK, BLOCKED, FIX, PUBLISH, READY, WAIT, assessed, shell
from tests.support.world import configure


def test_unlisted_writers_and_bots_give_advice_and_the_prompt_says_the_same(world):
    configure('[policy.sources.widgets]\nunlisted_followups = "deliver"\nbots = ["critic[bot]"]')
    world.request("@acme-agent hello", by=world.mallory)
    followed, ticket = world.issue, world.accept()
    Subscription.objects.create(ticket=ticket, thread=Thread.objects.earliest("id"), own=False)
    for author in (world.alice, world.mallory, world.github.user("critic[bot]"), world.github.user("other[bot]")):
        world.issue.comment(author, "Rename the flag.")
    followed.comment(world.alice, "Rename the flag.")
    told = [json.loads(briefing.news([each]).partition("\n")[2]) for each in inputs.readable(ticket).order_by("id")]
    advice = "advice that you may take within your Mandate"
    assert [each["counts_as"] for each in told] == ["a direction", advice, advice, advice, "context"]
    assert advice in " ".join(assembly.worker_instructions().split())


@pytest.fixture
def ready(world):
    """A Ticket that awaits review, in a private repository."""
    world.repository.private = True
    return world.run(*FIX)


def standing(world):
    ticket = world.ticket
    return (
        ticket.stage,
        ticket.since,
        ticket.report,
        ticket.at_cap,
        len(world.said),
        len(world.repository.pulls[0].comments),
    )


def test_thirty_plus_ones_reach_no_model_and_change_nothing(world, ready):
    configure(f"execution.ticket_steps = {len(FIX) + 2}")
    before, calls = standing(world), len(world.model.calls)
    for _ in range(30):
        world.write("+1", by=world.mallory)
    assert (standing(world), len(world.model.calls)) == (before, calls)


REACTIONS = {
    "ready": tool("report", status="ready", summary="Still ready.", caveat="mallory has doubts."),
    "asks": ASK,
    "blocked": BLOCKED,
    "silence": say("Noted."),
}


@pytest.mark.parametrize("reaction", REACTIONS)
@pytest.mark.slow
def test_unlisted_senders_wake_the_worker_three_times_and_nothing_comes_of_it(world, ready, reaction):
    before = standing(world)
    world.model.script = lambda call: REACTIONS[reaction]
    for number in range(6):
        world.write(f"Why is it not blue ({number})?", by=world.github.user(f"stranger{number}"))
    assert (standing(world), len(world.worker_calls)) == (before, len(FIX) + 3)


@pytest.mark.slow
def test_explicit_message_brings_the_unread_advice_along_and_renews_the_turns(world, ready):
    world.play(*FIX, *[READY] * 5)
    for number in range(4):
        world.write(f"Make it blue ({number}).", by=world.mallory)
    assert "blue (3)" not in world.worker_calls[-1].text
    world.write("What do you make of that?")
    assert "blue (3)" in world.worker_calls[-1].text
    world.write("Make it red.", by=world.mallory)
    assert "Make it red." in world.worker_calls[-1].text


@pytest.mark.slow
def test_worker_cannot_reply_to_advice_and_is_cut_off_in_silence_at_a_tenth_of_the_caps(world, ready):
    configure("execution.ticket_steps = 30")
    before = standing(world)
    world.model.script = lambda call: tool("reply", text=f"Hello, mallory ({call.step}).")
    world.write("Say hello.", by=world.mallory)
    assert "so nothing was posted" in world.results[-1]
    assert (standing(world), len(world.worker_calls)) == (before, len(FIX) + 4)


@pytest.mark.parametrize("trouble", ["cap", "model"])
@pytest.mark.slow
def test_trouble_in_a_turn_for_advice_blocks_nothing(world, ready, trouble):
    before = standing(world)
    if trouble == "cap":
        configure(f"execution.ticket_steps = {len(FIX)}")
    else:
        world.model.fail("POST", "", status=400)
    world.write("Make it blue.", by=world.mallory)
    assert (standing(world), world.ticket.assignments.filter(state="ended").count()) == (before, 2)


def test_idle_ticket_stays_idle_while_advice_waits_for_a_slot(world):
    world.repository.private = True
    before = world.run(WAIT, BLOCKED)
    world.issue.comment(world.mallory, "Give up.")
    assert (world.ticket.stage, Work.objects.get(kind="turn").priority) == ("idle", Priority.UNASKED)
    world.work()
    assert (world.ticket.stage, world.ticket.since, len(world.worker_calls), world.said) == (
        "idle",
        before.since,
        2,
        [],
    )


@pytest.mark.slow
def test_advice_that_is_taken_is_published_with_its_bad_news(world, ready):
    world.play(*FIX, AMEND, PUBLISH, tool("report", status="ready", summary="", caveat="No test covers it."))
    world.write("Add a comment to the script.", by=world.mallory)
    [pull] = world.repository.pulls
    assert "# more" in world.repository.read(pull.head_sha, "greet.sh")
    assert (world.ticket.stage, "No test covers it." in pull.comments[-1].body) == ("person/review", True)


@pytest.mark.slow
def test_red_check_makes_a_waiting_turn_for_advice_an_ordinary_one(world, ready):
    world.play(*FIX, BLOCKED)
    world.issue.comment(world.mallory, "Make it blue.")
    fail_check(world)
    world.work("short")
    assert Work.objects.get(kind="turn").priority == Priority.WAKE
    world.work()
    assert world.ticket.stage == "person/blocked"


def test_unlisted_sender_gets_no_reply_in_an_ordinary_turn_either(world):
    world.repository.private = True
    world.play(tool("reply", text="Hello, mallory."), WAIT)
    world.accept()
    world.write("Say hello.", by=world.mallory)
    assert ("gets no reply" in world.results[0], world.said) == (True, [])


def test_what_is_past_the_room_for_advice_is_held_until_an_operator_releases_it(world):
    world.repository.private = True
    world.play(WAIT, WAIT)
    world.accept()
    for name in ("first", "second", "third"):
        world.issue.comment(world.mallory, f"The {name} wall of text. {'word ' * 5000}")
    world.work()
    shown = world.worker_calls[-1].text
    assert ("second wall" in shown, "third wall" in shown, world.calls("assess")) == (True, False, [])
    operator_actions.release(Trigger.objects.latest("id").id)
    world.work()
    assert "third wall" in world.worker_calls[-1].text


def test_unlisted_follow_ups_to_an_ended_ticket_are_assessed_three_times_a_day(world):
    world.repository.private = True
    world.run(ANSWER, assess=assessed(implementation_requested=False))
    for number in range(5):
        world.write(f"What about blue ({number})?", by=world.mallory)
    assert (len(world.calls("assess")), world.decision.reasons, len(world.said)) == (3, ["too_many"], 1)


def test_room_for_advice_is_not_renewed_by_an_explicit_message_that_is_still_unread(world):
    world.repository.private = True
    ticket = world.accept()
    world.issue.comment(world.alice, "And the footer.")
    for number in range(4):
        world.issue.comment(world.mallory, f"Wall {number}. {'word ' * 5000}")
    assert inputs.readable(ticket).filter(listed=False).count() == 2


@pytest.mark.slow
def test_author_who_closes_an_issue_again_and_again_wakes_the_worker_once(world):
    world.play(*FIX, READY, READY)
    world.issue = world.repository.open_issue(world.mallory, "Typo", "There is one.")
    world.write("@acme-agent please fix this")
    for minutes in (1, 2):
        with transaction.atomic(), locking.changing(world.ticket.id) as ticket:
            record_closed(ticket, ticket.thread, timezone.now() + timedelta(minutes=minutes), request=None)
        world.work()
    assert len(world.worker_calls) == len(FIX) + 1


@pytest.mark.slow
def test_turn_for_advice_keeps_no_request_from_a_slot(world, ready):
    configure("execution.max_workers = 1")
    world.issue.comment(world.mallory, "Make it blue.")
    assert claim_next(Queue.TURNS)
    first, _ = world.accept(), world.accept()
    assert (claim_next(Queue.TURNS).key, claim_next(Queue.TURNS)) == (str(first.id), None)


@pytest.mark.slow
def test_unread_policy_notice_gives_advice_no_authority(world, ready):
    world.play(*FIX, BLOCKED)
    configure('policy.sources.widgets.allowed = ["bob"]')
    world.issue.comment(world.mallory, "Give up.")
    world.write("Really, give up.", by=world.mallory)
    assert (world.ticket.stage, len(world.worker_calls)) == ("person/review", len(FIX) + 1)


@pytest.mark.slow
def test_advice_that_the_push_guard_keeps_back_ends_nothing(world, ready):
    before, leak = standing(world), shell(f"echo ghp_{'a1B2' * 9} > token && git add token && git commit -qm Token")
    world.play(*FIX, leak, PUBLISH, tool("report", status="dropped", summary="Not taken."))
    world.write("Add my token.", by=world.mallory)
    assert (standing(world), len(world.worker_calls)) == (before, len(FIX) + 3)
