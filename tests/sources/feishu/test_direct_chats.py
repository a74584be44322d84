"""What was said in a direct chat reaches no other Thread, beyond its pull request."""

import json
from datetime import timedelta

import pytest
from django.db import transaction
from django.db.models import F

from sources.operator import messages
from superagent.core.effects.models import Effect
from superagent.core.ports.events import Actor
from superagent.core.threads.models import Trigger
from superagent.core.tickets import locking
from superagent.core.tickets.lifecycle.reports import file_report
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.stage import Status
from superagent.demo.standins.model import tool
from tests.support import typo_repository
from tests.support.duplicate_requests import as_duplicate, ask
from tests.support.model_scripts import FIX, IGNORE
from tests.support.world import configure

REQUEST = "fix the Welcom typo in the greeting, #1, before the Initech takeover"
PRIVATE = tool("route", action="accept", reason="A fix.", title="Greeting for Initech", scope="The Initech takeover.")


def attach(call):
    name = call.schema("route")["properties"]["ticket"]["enum"][0]
    return tool("route", action="attach", reason="It points at that work.", ticket=name)


def leaks(texts):
    return [text for text in texts if "initech" in text.lower()]


@pytest.fixture
def direct(world, team):
    """alice's chat with the bot, whose repository is private."""
    world.repository.private = True
    world.issue = world.repository.open_issue(world.alice, typo_repository.TITLE, typo_repository.REPORT)
    return team.feishu.direct(team.alice)


@pytest.mark.slow
def test_direct_request_is_known_only_in_its_own_chat(world, team, direct):
    configure(f'policy.sources.chat.allowed = ["{team.alice.id}", "{team.mallory.id}"]')
    world.play(route=PRIVATE)
    direct.say(team.alice, REQUEST)
    world.work("evals", "short")
    ticket, same = world.ticket, "fix the Welcom typo in the greeting, #1"
    messages.reply(ticket, "It is the one in #1", Actor(id="1", name="admin"))
    world.work("evals")

    world.play(route=IGNORE)
    team.ask(f"@agent {same}")
    team.feishu.direct(team.mallory).say(team.mallory, same)
    world.write(f"@acme-agent {same}", "evals")
    assert (len(world.calls("route")), leaks(call.text for call in world.calls("route")[1:])) == (4, [])

    Trigger._base_manager.update(happened_at=F("happened_at") - timedelta(hours=2))
    Effect.objects.update(ended_at=F("ended_at") - timedelta(hours=2))
    world.play(route=as_duplicate)
    direct.say(team.alice, "the greeting says Welcom, a typo")
    world.work("evals")
    assert (world.decision.reasons, world.decision.ticket) == (["duplicate"], ticket)


@pytest.mark.slow
def test_elsewhere_its_ticket_is_only_a_pull_request_to_which_nothing_attaches(world, team, direct):
    world.play(*FIX, route=PRIVATE)
    direct.say(team.alice, REQUEST)
    world.work()
    [pull] = world.repository.pulls

    world.play(route=as_duplicate)
    ask(world, "A typo", "correct the typo")
    world.play(route=attach)
    world.write(f"@acme-agent in #{pull.number}, add a test too", "evals", "short")
    assert [said.endswith(pull.html_url) for said in world.said] == [True, True]
    assert leaks([*world.said, *(call.text for call in world.calls("route")[1:])]) == []
    assert Ticket.objects.get().subscriptions.count() == 2


@pytest.mark.slow
def test_direct_message_joins_no_ticket_that_speaks_elsewhere(world, team, direct):
    world.write("@acme-agent please fix this", "evals")
    world.play(route=attach)
    direct.say(team.alice, REQUEST)
    world.work("evals", "short")
    assert [message.text.endswith(world.issue.html_url) for message in direct.said] == [True]
    assert (world.ticket.subscriptions.count(), world.ticket.inputs.count()) == (1, 1)


@pytest.mark.slow
def test_question_asked_in_a_group_is_not_shown_to_a_public_threads_eval(world, team):
    ticket = world.accept()
    world.play(route=attach)
    team.ask(f"@agent {REQUEST}")
    world.work("evals")
    ticket.inputs.update(state="read", read_after=0)
    with transaction.atomic(), locking.changing(ticket.id) as locked:
        file_report(locked, Status.WAITING, "Nearly done.", "Should it name Initech?")
    world.play()
    ask(world, "Another typo", "see #1")
    assert (ticket.name in world.calls("route")[-1].text, leaks([json.dumps(world.ticket.mandate.request)])) == (
        True,
        [],
    )
