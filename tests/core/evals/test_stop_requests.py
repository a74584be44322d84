"""A stop, in each of its forms."""

import threading
from datetime import timedelta

import pytest
from django.utils import timezone

from superagent.core import operator_actions
from superagent.core.effects.models import Effect
from superagent.core.evals.models import Decision
from superagent.core.evals.stop_requests import is_bare_stop
from superagent.core.tickets.models import Ticket
from superagent.demo.standins.model import tool
from superagent.ops.health import needs_a_person
from superagent.work import pause
from tests.support.model_scripts import ACCEPT, ANSWER, FIX, IGNORE, STOP, WAIT, shell
from tests.support.processes import with_argument
from tests.support.waiting import until
from tests.support.world import configure, reactions

BARE = "@acme-agent stop"
WORDED = "@acme-agent never mind, leave it"
CONFIRMED = ["+1"]


def is_stopped(ticket):
    ticket = Ticket.objects.get(id=ticket.id)
    return (ticket.outcome, ticket.mandate.status) == ("stopped", "withdrawn")


@pytest.mark.parametrize("text", ["stop", " STOP! ", ", stop.", "停止", "：停止。", "ｓｔｏｐ", "stop\r\n"])
def test_the_one_word_is_a_bare_stop(text):
    assert is_bare_stop(text)


@pytest.mark.parametrize(
    "text", ["", "stop?", "don't stop", "stop the leak", "stopped", "不要停止", "> stop", "`stop`"]
)
def test_anything_more_needs_a_model(text):
    assert not is_bare_stop(text)


def test_bare_stop_needs_no_model_and_works_during_a_pause(world):
    ticket = world.accept()
    pause.pause(by="alice")
    stop = world.issue.comment(world.alice, BARE)
    assert is_stopped(ticket)
    pause.resume()
    world.work()
    assert len(world.model.calls) == 1
    assert (reactions(stop), world.said, needs_a_person.needs()) == (CONFIRMED, [], [])


@pytest.mark.slow
def test_stop_kills_the_running_command_and_nothing_follows(world, sleeper):
    def stop_once_it_runs():
        until(lambda: with_argument(sleeper))
        world.issue.comment(world.alice, BARE)

    stopper = threading.Thread(target=stop_once_it_runs)
    stopper.start()
    ticket = world.run(tool("acknowledge", text="On it."), shell(f"sleep {sleeper}"), *FIX)
    stopper.join()
    world.later()
    assert is_stopped(ticket)
    assert (len(world.worker_calls), world.said, world.repository.pulls) == (2, [], [])
    until(lambda: not with_argument(sleeper))


def test_stop_cancels_a_result_that_is_not_out_yet(world):
    world.github.fail("POST", r"/issues/\d+/comments$")
    world.run(ANSWER)
    world.write(BARE)
    world.later()
    assert (Effect.objects.get(purpose="result").state, world.said) == ("cancelled", [])


def test_worded_stop_gets_a_check_that_can_only_stop_or_ignore(world):
    world.play(stop_check=STOP)
    ticket = world.accept()
    stop = world.write(WORDED, "evals", "short")
    [check] = world.calls("stop_check")
    assert check.schema("route")["properties"]["action"]["enum"] == ["stop", "ignore"]
    assert (is_stopped(ticket), reactions(stop)) == (True, CONFIRMED)


def test_stop_check_runs_when_the_days_money_is_spent(world):
    world.play(stop_check=STOP)
    ticket = world.accept()
    configure("execution.daily_tokens = 1")
    world.write(WORDED, "evals")
    assert is_stopped(ticket)


def test_stop_check_cannot_accept_and_its_failure_leaves_the_message_with_the_ticket(world):
    world.play(stop_check=ACCEPT)
    ticket = world.accept()
    world.write("@acme-agent and the footer", "evals")
    world.later("evals")
    world.later("evals")
    assert (world.decision.kind, Ticket.objects.get().is_open) == ("unavailable", True)
    assert ticket.inputs.filter(state="unread", owned=True).count() == 1


@pytest.mark.parametrize("toml", ["", 'policy.sources.widgets.bots = ["mallory"]'], ids=["stranger", "listed bot"])
def test_only_an_explicit_message_stops(world, toml):
    configure(f'policy.sources.widgets.unlisted_followups = "deliver"\n{toml}')
    world.play(stop_check=STOP)
    ticket = world.accept()
    world.write(BARE, "evals", by=world.mallory)
    world.write(WORDED, "evals", by=world.mallory)
    assert not is_stopped(ticket)
    assert not world.calls("stop_check")


def test_worker_cannot_declare_that_it_was_stopped(world):
    ticket = world.run(tool("report", status="stopped", summary="alice told me to stop."), WAIT)
    assert world.results[0].startswith("Error")
    assert ticket.mandate.is_active


def test_stop_covers_a_request_that_waits_for_its_eval(world):
    world.request()
    world.write(BARE)
    assert (world.model.calls, needs_a_person.needs()) == ([], [])
    assert not Ticket.objects.exists()


def test_stop_covers_a_request_whose_eval_is_running(world):
    def stop_then_accept(call):
        world.issue.comment(world.alice, BARE)
        return ACCEPT

    world.play(route=stop_then_accept)
    world.request()
    world.work()
    assert sorted(Decision.objects.values_list("kind", flat=True)) == ["ignore", "stop"]
    assert not Ticket.objects.exists()


def test_stop_covers_an_earlier_request_that_arrives_after_it(world):
    issue = world.repository.open_issue(world.alice, "Typo")
    late = issue.add_comment(world.alice, "@acme-agent please fix this")
    issue.comment(world.alice, BARE)
    world.github.deliver([late.delivery])
    world.work()
    assert (world.decision.reasons, world.model.calls) == (["stopped"], [])


def test_stop_that_arrives_late_spares_work_that_was_asked_for_after_it(world):
    issue = world.repository.open_issue(world.alice, "Typo")
    late = issue.add_comment(world.alice, BARE)
    issue.comment(world.alice, "@acme-agent please fix this")
    world.work("evals")
    world.github.deliver([late.delivery])
    assert (world.decision.kind, world.ticket.is_open) == ("stop", True)


def test_stopped_ticket_is_never_resumed_and_a_new_request_gets_a_new_one(world):
    stopped = world.accept()
    world.write(BARE, "evals")
    world.write("@acme-agent do it after all", "evals")
    assert is_stopped(stopped)
    assert world.ticket != stopped
    assert "attach" not in world.calls("route")[-1].schema("route")["properties"]["action"]["enum"]


@pytest.mark.slow
def test_stop_on_the_pull_request_stops_its_ticket(world):
    ticket = world.run(*FIX)
    world.repository.pulls[0].comment(world.alice, BARE)
    assert is_stopped(ticket)


@pytest.mark.slow
def test_stop_on_the_pull_request_covers_an_earlier_request_on_the_issue(world):
    world.run(*FIX)
    late = world.issue.add_comment(world.alice, "@acme-agent and the footer")
    world.repository.pulls[0].comment(world.alice, "@acme-agent stop")
    world.github.deliver([late.delivery])
    world.work("evals")
    assert (Ticket.objects.count(), world.decision.reasons) == (1, ["stopped"])


def test_operators_stop_covers_an_earlier_request_that_arrives_late_and_no_later_one(world):
    ticket = world.accept()
    late = world.issue.add_comment(world.alice, "@acme-agent and hurry", at=timezone.now() - timedelta(seconds=2))
    operator_actions.stop(ticket.id, by="an operator")
    world.github.deliver([late.delivery])
    world.work("evals")
    assert (Ticket.objects.count(), world.decision.reasons) == (1, ["stopped"])
    world.write("@acme-agent do it after all", "evals")
    assert Ticket.objects.count() == 2


def test_stop_under_a_pointer_to_a_duplicate_says_where_the_work_is(world):
    ticket = world.accept()
    world.play(route=tool("route", action="accept", reason="The same.", duplicate_of=ticket.name))
    world.request("@acme-agent fix this, like #1")
    world.work("evals", "short")
    world.write("@acme-agent stop", "evals", "short")
    assert world.said[1].endswith(f"To stop the work, say so at {ticket.thread.url}")
    assert world.ticket.is_open


def test_later_request_whose_answer_a_stop_cancels_gets_an_eval(world):
    world.play(ANSWER, stop_check=lambda call: STOP if "call it off" in call.text else IGNORE)
    world.accept()
    world.issue.comment(world.alice, "@acme-agent call it off")
    world.write("@acme-agent what does greet.sh do?", "turns")
    world.work("evals")
    first, second = Ticket.objects.order_by("id")
    assert (first.outcome, second.mandate.trigger.text) == ("stopped", "@acme-agent what does greet.sh do?")
