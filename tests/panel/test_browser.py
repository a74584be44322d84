"""The pages in a real browser. Each test fails on a console error."""

import pytest
from playwright.sync_api import expect

from superagent.core import operator_actions
from superagent.demo.standins.model import tool
from superagent.work import pause
from tests.support.model_scripts import ASK, BLOCKED, COMMIT, PUBLISH
from tests.support.panel import factories as make
from tests.support.panel.browser import aside, assert_accessible, open_page

pytestmark = pytest.mark.slow

MARKUP = "<img src=x onerror=alert(1)>"


def test_operator_asks_answers_a_question_and_follows_the_work_to_its_pull_request(world, admin_user):
    world.play(ASK, COMMIT, PUBLISH, tool("report", status="ready", summary=MARKUP))
    with open_page(world.url, admin_user) as page:
        page.goto("/")
        page.get_by_role("link", name="New request").click()
        page.get_by_label("What should the agent do").fill(f"Fix the greeting {MARKUP}")
        page.get_by_role("button", name="Ask the agent").click()
        expect(page.get_by_role("heading", level=1)).to_contain_text(MARKUP)
        aside(world.work)
        expect(page.get_by_text("Which one do you want?")).to_be_visible()

        page.get_by_role("link", name="Overview").click()
        page.get_by_label("Your reply").press_sequentially("The usual")
        aside(lambda: pause.pause(by="bob"))
        expect(page.get_by_text("Work is paused, by bob.")).to_be_visible()  # the page has refreshed
        page.keyboard.type(" one.")
        assert_accessible(page)
        page.get_by_role("button", name="Resume").click()  # which loads the page anew
        expect(page.get_by_role("button", name="Pause all work")).to_be_visible()
        expect(page.get_by_label("Your reply")).to_have_value("The usual one.")
        page.get_by_label("Your reply").press("Control+Enter")
        expect(page.get_by_text("Your reply was sent.")).to_be_visible()

        page.get_by_role("link", name="Tickets", exact=True).click()
        page.get_by_role("link", name="Fix the typo").click()
        expect(page.get_by_text("The usual one.")).to_be_visible()
        expect(page.get_by_label("Your reply")).to_have_value("")
        page.get_by_role("link", name="Transcript").click()
        page.locator(".step.call summary").first.click()
        aside(world.work)
        expect(page.get_by_text("Awaiting review")).to_be_visible()
        expect(page.locator(".step.call b")).to_have_text(["Report", "Run a command", "Publish the commits", "Report"])
        expect(page.locator(".step.call pre").first).to_be_visible()  # it has stayed open
        page.get_by_role("link", name="Changes").click()
        expect(page.locator(".diff .added")).to_contain_text("Welcome")

        page.get_by_role("link", name="Overview").click()
        row = page.locator(".need")
        expect(row).to_contain_text(MARKUP)
        review = row.get_by_role("link", name="Review the pull request")
        expect(review).to_have_attribute("href", world.repository.pulls[0].html_url)


def test_blocked_ticket_is_retried_and_then_stopped_by_keyboard(world, admin_user):
    world.run(BLOCKED, BLOCKED)
    with open_page(world.url, admin_user) as page:
        page.goto("/")
        page.get_by_role("button", name="Retry").press("Enter")
        expect(page.get_by_text("The Ticket goes on.")).to_be_visible()
        expect(page.locator(".need")).to_have_count(0)
        aside(world.work)

        page.locator(".need summary").press("Enter")
        aside(lambda: pause.pause(by="bob"))
        expect(page.get_by_text("Work is paused, by bob.")).to_be_visible()  # it is still open, and has the focus
        assert_accessible(page)
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        expect(page.get_by_text("The Ticket is stopped.")).to_be_visible()
    assert (len(world.worker_calls), world.ticket.outcome) == (2, "stopped")


def test_search_says_why_and_an_admin_lets_the_sender_in(world, admin_user):
    comment = world.request(by=world.mallory)
    world.work("evals")
    with open_page(world.url, admin_user) as page:
        page.goto("/tickets/")
        page.keyboard.press("/")
        page.keyboard.insert_text(comment.html_url)
        page.keyboard.press("Enter")
        expect(page.get_by_text("The sender was not on the allowed list.")).to_be_visible()
        assert_accessible(page)
        page.get_by_role("button", name="Allow mallory").click()
        page.get_by_role("button", name="Evaluate again").click()
        expect(page.get_by_text("waits for its Eval")).to_be_visible()
        aside(world.work, "evals")
        expect(page.get_by_text("Accepted")).to_be_visible()


def test_draft_outlives_its_row_and_a_lost_connection_is_shown(transactional_db, live_server, redis_server, admin_user):
    make.install()
    ticket = make.TicketFactory(stage="person/answer", question="Which one?")
    with open_page(live_server.url, admin_user, expected_errors=["ERR_INTERNET_DISCONNECTED", "htmx:"]) as page:
        page.goto("/")
        page.get_by_label("Your reply").fill("A long thought")
        aside(lambda: operator_actions.stop(ticket.id, by="bob"))
        expect(page.locator("#drafts").get_by_label("Your reply")).to_have_value("A long thought")
        expect(page.get_by_label("Your reply")).to_be_focused()

        page.context.set_offline(True)
        expect(page.get_by_text("The server does not answer")).to_be_visible()
        page.context.set_offline(False)
        expect(page.get_by_text("The server does not answer")).to_be_hidden()
