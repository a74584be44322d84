"""*Start now* makes the issue's own Ticket, under an operator's authority, or says why it does not."""

from datetime import UTC, datetime, timedelta

import pytest
from django.contrib.auth.models import User
from playwright.sync_api import expect

from sources.operator import messages
from superagent.core.ports.events import Actor
from superagent.core.quality import start_now
from superagent.core.quality.models import Review
from superagent.core.tickets.models import Ticket
from superagent.demo.standins.model import tool
from superagent.ops.health import needs_a_person
from tests.support import typo_repository
from tests.support.feishu_team import Team
from tests.support.model_scripts import ACCEPT, ASK, COMMIT, IGNORE, READY, about
from tests.support.panel.browser import aside, assert_accessible, open_page
from tests.support.repository_history import backtest, listen
from tests.support.world import configure, reactions


@pytest.fixture
def ada(client, world):
    """An operator. On GitHub, her name is someone else's."""
    client.force_login(User.objects.create(username="ada", password="unhashed", is_staff=True))
    return client


@pytest.fixture
def case(world):
    """The address of a would-accept."""
    world.report_unasked(mode="observe")
    return f"/decisions/review/{world.decision.id}/"


@pytest.mark.slow
def test_work_is_answered_on_the_issue_and_the_operator_stays_private(world, case, post):
    start = f"decisions/{world.decision.id}/start/"
    private = about("The budget is secret.", "reply", text="The secret budget is noted.")
    world.play(ASK, private, COMMIT, tool("publish", title="Fix it for @ada", body="As @ada wished."), READY)
    first, again = (post(start).json() for _ in range(2))
    assert (first["id"], first["thread"], first["admission"]) == (again["id"], "acme/widgets#1", "explicit")
    world.work()
    ticket = Ticket.objects.get()
    assert (ticket.mandate.strength, ticket.thread.name, ticket.stage) == (
        "explicit",
        "acme/widgets#1",
        "person/answer",
    )
    assert (reactions(world.issue), "Which one" in world.said[0], "@" in world.said[0]) == (["eyes"], True, False)
    assert ("token:" not in world.worker_calls[0].text, Review.objects.get().verdict) == (True, "right")
    messages.reply(ticket, "The budget is secret.", Actor(id="1", name="ada"))
    world.work()
    (pull,) = world.repository.pulls
    assert (pull.html_url in world.said[-1], f"Started by the team, from {world.issue.html_url}" in pull.body) == (
        True,
        True,
    )
    assert "secret" not in " ".join([*world.said, pull.body])
    assert post(f"decisions/{ticket.decisions.first().id}/start/").status_code == 409


def test_mention_joins_it_and_a_stop_ends_it(world, ada, case):
    ada.post(f"{case}start/")
    world.work("evals")
    configure('policy.mode = "off"\npolicy.sources.widgets.allowed = ["alice", "bo"]')
    world.write("@acme-agent please fix this", "evals")
    ticket = Ticket.objects.get()
    assert (ticket.inputs.filter(explicit=True).count(), ticket.objections) == (2, [])
    for page in [case, f"/threads/{ticket.thread_id}/", "/decisions/review/"]:
        assert f'href="/tickets/{ticket.id}/"' in ada.get(page).text, page
    world.write("@acme-agent stop", "evals")
    assert Ticket.objects.get().outcome == "stopped"


def test_backtested_issue_is_started_and_stopped_by_a_clock_that_is_behind(world, ada):
    listen(world)
    url, world.github.webhook_url = world.github.webhook_url, None
    issue = world.repository.open_issue(world.alice, typo_repository.TITLE, typo_repository.REPORT)
    backtest()
    world.github.webhook_url = url
    start_now.start(world.decision, by="ada")
    world.work("evals")
    issue.comment(world.alice, "@acme-agent stop", at=datetime.now(UTC) - timedelta(seconds=20))
    world.work("evals")
    assert Ticket.objects.values_list("thread__name", "outcome").get() == ("acme/widgets#1", "stopped")


def test_issue_that_has_a_ticket_shows_it_and_gets_no_second(world, ada, case):
    world.write("@acme-agent please fix this", "evals")
    page = ada.get(case).text
    assert (f'href="/tickets/{world.ticket.id}/"' in page, "Start now" in page) == (True, False)
    assert "A Ticket is working on this already." in ada.post(f"{case}start/", follow=True).text
    world.work("evals")
    assert (Ticket.objects.count(), Review.objects.count()) == (1, 0)


def test_closed_issue_is_shown_as_closed_and_starts_nothing(world, ada, case):
    world.issue.set_state("closed", world.alice)  # its webhook is lost
    ada.post(f"{case}start/")
    world.work()
    assert (Ticket.objects.count(), world.said, reactions(world.issue)) == (0, [], [])
    assert "its conversation is closed" in needs_a_person.needs()[0].summary
    ada.get(case)
    world.work()
    page = ada.get(case).text
    assert (">Closed<" in page, "The work was not started" in page, "Evaluate again" in page) == (True, True, False)
    world.work()
    world.github.deliver(world.issue.set_state("open", world.alice))
    world.work()
    assert (">Still open<" in (page := ada.get(case).text), "Evaluate again" in page) == (True, True)


def test_start_that_routing_turns_down_is_told_and_can_be_insisted_on(world, ada, case):
    world.play(route=IGNORE)
    ada.post(f"{case}start/")
    world.work()
    assert (Ticket.objects.count(), world.said, reactions(world.issue)) == (0, [], [])
    for page in ["/", "/decisions/review/", case]:
        assert "It only says thanks." in ada.get(page).text, page
    assert "Start it all the same" in ada.get(case).text
    for _ in range(2):
        ada.post(f"/triggers/{Review.objects.get().started_id}/evaluate/")
    world.work("evals")
    assert (Ticket.objects.get().title, len(world.calls("route"))) == (typo_repository.TITLE, 1)
    assert not needs_a_person.needs()


def test_start_is_not_lost_with_the_thanks_that_come_before_its_eval(world, ada, case):
    world.play(route=lambda call: ACCEPT if '"author": "an operator"' in call.text else IGNORE)
    ada.post(f"{case}start/")
    world.write("@acme-agent that would be kind of you", "evals")
    assert (Ticket.objects.get().mandate.trigger.actor_name, len(world.calls("route"))) == ("ada", 2)


def test_work_that_was_seen_in_a_chat_is_answered_there(world, feishu):
    team = Team(feishu).install(world.url)
    team.set(chats=[{"id": team.group.id, "receive": "all"}])
    world.play(ASK)
    team.ask(typo_repository.REPORT)
    world.work()
    start_now.start(world.decision, by="ada")
    world.work()
    (question,) = team.said
    assert ("Which one do you want?" in question, "ada" in question, world.ticket.thread.source_id) == (
        True,
        False,
        "chat",
    )
    assert [each.text for each in world.ticket.mandate.snapshot.conversation] == [typo_repository.REPORT]


@pytest.mark.slow
def test_case_follows_its_issue_and_the_click_without_a_reload(world, admin_user, case):
    world.play(route=IGNORE)
    world.issue.set_state("closed", world.alice)
    with open_page(world.url, admin_user, viewport={"width": 360, "height": 700}) as page:
        page.goto(case)
        aside(world.work, "short")
        expect(page.locator("#work")).to_contain_text("Its conversation is closed")
        expect(page.get_by_text("Start now")).to_have_count(0)
        world.issue.set_state("open", world.alice)
        page.reload()
        aside(world.work, "short")
        page.get_by_text("Start now").click()
        page.get_by_role("button", name="Ask the agent to do it").dblclick()
        expect(page.locator("#last")).to_contain_text("waits for its Eval")
        aside(world.work, "evals")
        expect(page.locator("#last")).to_contain_text("It only says thanks.")
        page.locator("#last a").click()
        page.get_by_role("button", name="Start it all the same").click()
        expect(page.locator("#started")).to_contain_text("waits for its Eval")
        aside(world.work, "evals")
        expect(page.locator("#started a")).to_have_text(typo_repository.TITLE)
        assert_accessible(page)
