"""What an Eval sees beyond its Thread, and what it may do with that: attach, or point to a duplicate."""

import pytest

from superagent.core.threads.models import Correlation
from superagent.core.tickets.models import Ticket
from superagent.demo.standins.model import tool
from superagent.ops.health import needs_a_person
from superagent.work.models import Work
from tests.support import typo_repository
from tests.support.configurations import SECRETS_SOURCE
from tests.support.model_scripts import ANSWER, assessed
from tests.support.world import configure, reactions


def attach(name):
    return tool("route", action="attach", reason="It points at that work.", ticket=name)


def test_attached_thread_becomes_the_tickets_own_and_gets_the_result_too(world):
    ticket, first = world.accept(), world.issue
    world.play(ANSWER, route=attach(ticket.name))
    request = world.request("@acme-agent cover this in #1 as well")
    world.work()
    assert (world.decision.kind, world.decision.ticket, Ticket.objects.count()) == ("attach", ticket, 1)
    assert "cover this in #1" in world.worker_calls[0].text
    assert (reactions(request), len(world.said)) == (["eyes"], 1)
    assert first.comments[-1].user == world.github.agent


def test_attach_resumes_an_ended_ticket_and_a_stop_in_the_new_thread_reaches_it(world):
    ticket = world.run(ANSWER)
    world.play(route=attach(ticket.name))
    world.request(f"@acme-agent more of {ticket.name}, please")
    world.work("evals")
    assert Ticket.objects.get().stage == "working/queued"
    world.issue.comment(world.alice, "@acme-agent stop")
    assert Ticket.objects.get().outcome == "stopped"


@pytest.mark.slow
@pytest.mark.parametrize("name", [None, "", "made-up-99"], ids=["not pointed at", "no name", "unknown"])
def test_attach_to_a_ticket_that_was_not_offered_is_refused(world, name):
    ticket = world.accept()
    world.play(route=attach(ticket.name if name is None else name))
    world.request("@acme-agent fix this" if name is None else "@acme-agent see #1")
    world.work("evals")
    assert "refused" in Work.objects.get(kind="eval").error
    assert ticket.subscriptions.count() == 1


def test_requester_of_a_duplicate_is_pointed_to_the_work_once(world):
    ticket, first = world.accept(), world.issue
    world.play(route=tool("route", action="accept", reason="The same.", duplicate_of=ticket.name))
    world.request("@acme-agent fix what #1 describes")
    world.work("evals", "short")
    [said] = world.said
    assert said.endswith(first.html_url)
    assert (world.decision.reasons, ticket.subscriptions.count(), needs_a_person.needs()) == (["duplicate"], 1, [])


def test_inferred_duplicate_is_ignored_in_silence(world, monkeypatch):
    ticket = world.accept()
    monkeypatch.setattr(typo_repository, "REPORT", f"{typo_repository.REPORT} As in #1.")
    world.play(assess=assessed(duplicate_of=ticket.name))
    world.report_unasked("evals", "short")
    assert (world.decision.reasons, world.said, Ticket.objects.count()) == (["duplicate"], [], 1)


def test_correlation_adds_context_both_ways_and_routes_nothing(world):
    other = world.repository.open_issue(world.alice, "Background", "The customers are Welsh.")
    world.request("@acme-agent fix this, see #1")
    world.work("evals")
    assert "Welsh" in world.calls("route")[0].text
    ticket = world.ticket
    other.comment(world.alice, "@acme-agent and this one")
    world.work("evals")
    assert ticket.name in world.calls("route")[1].text
    assert (world.ticket != ticket, ticket.inputs.count()) == (True, 1)


def test_refused_message_makes_no_correlation(world):
    world.request("@acme-agent see #7", by=world.mallory)
    world.work()
    assert not Correlation.objects.exists()


@pytest.mark.parametrize("private", [True, False])
def test_work_for_a_public_repository_sees_no_private_thread_or_ticket(world, private):
    configure(SECRETS_SOURCE)
    elsewhere = world.github.create_repository("acme/secrets", typo_repository.FILES, private=private)
    world.play(route=tool("route", action="accept", reason="A fix.", title="Hide the merger", scope="The merger."))
    elsewhere.open_issue(world.alice, "The merger", "@acme-agent hide the merger, as in acme/widgets#1")
    world.work("evals")
    world.request(f"@acme-agent see acme/secrets#1 and ticket {world.ticket.id}")
    world.work("evals")
    assert ("merger" in world.calls("route")[1].text) is not private


def test_ticket_of_another_repository_cannot_be_attached_to(world):
    configure(SECRETS_SOURCE)
    ticket = world.accept()
    world.play(route=attach(ticket.name))
    world.github.create_repository("acme/secrets").open_issue(world.alice, "More", "@acme-agent see acme/widgets#1")
    world.work("evals")
    assert "'attach' was not offered" in Work.objects.get(kind="eval").error
