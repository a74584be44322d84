"""The same work, asked for in Threads that do not refer to each other."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from sources.operator import messages
from superagent.core.evals import duplicates
from superagent.core.ports.events import Actor
from superagent.core.tickets.models import Ticket
from superagent.demo.standins.model import tool
from superagent.work.models import Work
from tests.support import typo_repository
from tests.support.configurations import SECRETS_SOURCE
from tests.support.duplicate_requests import as_duplicate, ask, similar
from tests.support.model_scripts import ANSWER, FIX, IGNORE, assessed
from tests.support.world import configure

OPERATOR = Actor(id="1", name="olga")
PRIVATE = tool("route", action="accept", reason="A fix.", title="Fix the greeting", scope="Before the merger.")


def ask_in_private(world, text):
    messages.request("widgets", text, OPERATOR)
    world.work("evals", "short")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            "The CSV export of orders is empty when a date filter is set",
            "Exporting filtered orders gives an empty file",
        ),
        ("刷新结算页后，优惠券被抵扣了两次", "结算页的优惠券重复抵扣，麻烦看看"),
        ("Uploading a HEIC avatar answers 500", "用HEIC照片当头像会报500"),
    ],
    ids=["English", "Chinese", "across"],
)
def test_same_bug_in_other_words_stays_one_ticket_and_its_requester_is_pointed_to_it(world, first, second):
    world.play(route=as_duplicate)
    ask(world, first, "please fix this")
    ticket, address = world.ticket, world.issue.html_url
    ask(world, "Dark mode 深色模式", "please fix this")
    ask(world, second, "please fix this")
    assert [similar(call) for call in world.calls("route")] == [[], [], [ticket.name]]
    assert (world.decision.reasons, world.decision.ticket, Ticket.objects.count()) == (["duplicate"], ticket, 2)
    assert [said.endswith(address) for said in world.said] == [True]
    assert (ticket.subscriptions.count(), ticket.inputs.count()) == (1, 1)


def test_inferred_duplicate_is_ignored_in_silence(world):
    ticket = world.accept()
    world.play(assess=assessed(duplicate_of=ticket.name))
    world.report_unasked("evals", "short")
    assert (world.decision.reasons, world.said, Ticket.objects.count()) == (["duplicate"], [], 1)


def test_only_the_model_makes_a_duplicate_and_the_worker_is_not_told_of_candidates(world):
    first, second = world.accept(), world.accept()
    assert (similar(world.calls("route")[1]), second != first) == ([first.name], True)
    assert first.name not in json.dumps(second.mandate.request)


@pytest.mark.parametrize("action", ["attach", "stop"])
def test_similarity_gives_no_hold_on_a_ticket(world, action):
    ticket = world.accept()
    world.play(route=tool("route", action=action, reason="It looks the same.", ticket=ticket.name))
    world.request()
    world.work("evals")
    assert similar(world.calls("route")[1]) == [ticket.name]
    assert "was not offered" in Work.objects.get(kind="eval").error
    assert (Ticket.objects.get().is_open, ticket.subscriptions.count()) == (True, 1)


@pytest.mark.slow
def test_ended_ticket_and_another_repositorys_are_no_candidates(world):
    configure(SECRETS_SOURCE)
    world.run(ANSWER)
    ask(world, typo_repository.TITLE, typo_repository.REPORT, world.github.create_repository("acme/secrets"))
    world.accept()
    assert [similar(call) for call in world.calls("route")] == [[], [], []]


@pytest.mark.parametrize("private", [True, False])
def test_private_requests_ticket_is_a_candidate_only_in_a_private_repository(world, private):
    world.repository.private = private
    world.play(route=PRIVATE)
    ask_in_private(world, f"{typo_repository.TITLE}. {typo_repository.REPORT}")
    world.play(route=as_duplicate)
    ask(world, typo_repository.TITLE, typo_repository.REPORT)
    assert ("merger" in world.calls("route")[1].text, len(world.said)) == (private, private)
    assert Ticket.objects.count() == (1 if private else 2)


def test_private_ticket_cannot_be_named_into_a_public_thread(world):
    world.play(route=PRIVATE)
    ask_in_private(world, typo_repository.REPORT)
    world.play(route=tool("route", action="accept", reason="A guess.", duplicate_of=str(world.ticket.id)))
    ask(world, typo_repository.TITLE, typo_repository.REPORT)
    assert ("was not offered" in Work.objects.get(kind="eval").error, world.said) == (True, [])


@pytest.mark.slow
def test_in_public_a_private_requests_ticket_is_known_only_by_its_pull_request(world):
    world.play(*FIX, route=PRIVATE)
    ask_in_private(world, "Polish the greeting before the merger with Globex")
    world.work()
    world.play(route=IGNORE)
    ask(world, "Merger with Globex?", "polish this")
    world.play(route=as_duplicate)
    ask(world, "A typo", "correct the typo")
    _, probing, asking = world.calls("route")
    assert (similar(probing), "merger" in asking.text.lower()) == ([], False)
    assert [said.endswith(world.repository.pulls[0].html_url) for said in world.said] == [True]


def test_private_requester_is_pointed_to_public_work(world):
    world.accept()
    world.play(route=as_duplicate)
    ask_in_private(world, typo_repository.REPORT)
    [said] = world.decision.thread.channel().read(1)
    assert (said.text.endswith(world.issue.html_url), Ticket.objects.count()) == (True, 1)


@pytest.mark.slow
def test_only_the_newest_open_tickets_are_compared_in_a_fixed_number_of_queries(world, monkeypatch):
    monkeypatch.setattr(duplicates, "MOST_COMPARED", 6)
    tickets = [world.accept() for _ in range(7)]
    workplace = tickets[0].mandate.place_of_work
    assert similar(world.calls("route")[-1]) == [ticket.name for ticket in tickets[5:0:-1]]
    with CaptureQueriesContext(connection) as queries:
        found = duplicates.similar_tickets([typo_repository.REPORT], workplace, set)
    assert (found, len(queries)) == ([ticket.id for ticket in tickets[:0:-1]], 3)
