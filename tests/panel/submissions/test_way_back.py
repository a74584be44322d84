"""Acting after the session has ended, and opening an address that leads nowhere."""

import pytest
from django.contrib.auth.models import User

from panel.accounts import setup_path, setup_token
from panel.submissions import unsent
from superagent.config import store
from superagent.core import operator_actions
from superagent.core.threads.models import Trigger
from superagent.ops.models import UnsentForm
from superagent.work.pause import is_paused
from tests.support.panel.factories import TicketFactory
from tests.support.panel.forms import Form
from tests.support.panel.sign_in import callback_from, github_table, hub
from tests.support.panel.signing_in import PASSWORD, end_sessions, sign_in
from tests.support.world import configure

__all__ = ["hub"]

NOT_DONE = "your last action was not done"


def send_late(browser, page, typed, **headers):
    """Returns the sign-in page to which the page's form leads once the session has ended."""
    form = Form(browser.get(page), next(iter(typed)))
    end_sessions()
    return form.send(typed, headers=headers, follow=True)


@pytest.mark.parametrize("has_referrer", [True, False])
def test_reply_is_back_in_its_box_and_was_not_sent(browser, has_referrer):
    page = f"/tickets/{TicketFactory(stage='person/answer').id}/"
    headers = {"Referer": f"http://testserver{page}"} if has_referrer else {}
    back = sign_in(browser, send_late(browser, page, {"text": "Use <b>this"}, **headers))
    assert (back.wsgi_request.path, back.text.count(NOT_DONE)) == (page, 1)
    assert Form(back, "text").values["text"] == "Use <b>this"
    assert not Trigger.objects.filter(thread__source="operator")
    assert (NOT_DONE in browser.get(page).text, UnsentForm.objects.count()) == (False, 0)


def test_reply_whose_box_is_gone_is_still_shown(browser):
    ticket = TicketFactory(stage="person/answer", question="Which one?")
    asked = send_late(browser, "/", {"text": "A long thought"}, Referer="http://testserver/")
    operator_actions.stop(ticket.id, by="bob")
    assert "A long thought" in sign_in(browser, asked).text


def test_settings_come_back_unsaved_and_without_their_secret(browser):
    typed = {"models.default.name": "another", "models.default.api_key": "sk-typed-too-late"}
    asked = send_late(browser, "/admin/models/", typed)
    assert "sk-typed" not in str(UnsentForm.objects.values().get())
    back = sign_in(browser, asked)
    assert (Form(back).values["models.default.name"], "sk-typed" in back.text) == ("another", False)
    assert "Type it again" in back.text
    assert store.current().models.default.name != "another"


def test_request_comes_back_after_a_sign_in_at_a_provider(browser, hub):
    configure(github_table(hub) + 'people = [{ name = "alice", role = "operator" }]')
    alice = hub.user("alice")
    browser.get(callback_from(hub, alice, browser))
    asked = send_late(browser, "/requests/", {"text": "Fix it"})
    back = browser.get(callback_from(hub, alice, browser, next=asked.context["next"]), follow=True)
    assert (Form(back, "text").values["text"].strip(), NOT_DONE in back.text) == ("Fix it", True)


def test_whoever_signs_in_next_gets_no_draft_of_another(browser):
    User.objects.create_superuser("bob", password=PASSWORD)
    assert "Fix it" not in sign_in(browser, send_late(browser, "/requests/", {"text": "Fix it"}), "bob").text


def test_form_of_another_tab_comes_back_after_a_new_sign_in(browser):
    form, other_sign_in = Form(browser.get("/requests/"), "text"), browser.get("/sign-in/?next=/tickets/")
    sign_in(browser)
    back = form.send({"text": "Fix it"}, follow=True)
    assert (NOT_DONE in back.text, Trigger.objects.count()) == (True, 0)
    assert Form(back, "text").send().url == f"/threads/{Trigger.objects.get().thread_id}/"
    assert sign_in(browser, other_sign_in).wsgi_request.path == "/tickets/"


@pytest.mark.parametrize("origin", ["https://example.test", "null"])
def test_form_of_another_site_is_refused_and_not_kept(browser, origin):
    forged = {"csrfmiddlewaretoken": "a" * 64, "text": "Fix it"}
    assert browser.post("/requests/", forged, headers={"Origin": origin}).status_code == 403
    assert not UnsentForm.objects.exists()


@pytest.mark.parametrize("page", ["https://example.test/", "http://testserver//example.test/", "//example.test/"])
def test_way_back_never_leads_to_another_site(client, db, page):
    assert client.post("/pause/", headers={"Referer": page}).url == "/sign-in/?next=/pause/"


def test_forms_of_strangers_cannot_fill_the_database(client, db, monkeypatch):
    monkeypatch.setattr(unsent, "MOST_FORMS", 2)
    for number in range(4):
        client.post(f"/tickets/{number}/reply/", {"text": "Hello"})
    assert UnsentForm.objects.count() == 2


def test_refresh_comes_back_to_its_page(client, db):
    headers = {"HX-Request": "true", "HX-Current-URL": "http://testserver/tickets/7/transcript/"}
    answer = client.get("/tickets/7/transcript/after/3/", headers=headers)
    assert answer["HX-Redirect"] == "/sign-in/?next=%2Ftickets%2F7%2Ftranscript%2F"


def test_address_of_a_button_leads_to_its_page(browser):
    pages = {"/pause/": "/", "/sign-out/": "/", "/tickets/7/stop/": "/tickets/7/"}
    assert {path: browser.get(path, headers={"Accept": "text/html"}).url for path in pages} == pages
    assert ("Go to the page" in browser.get("/pause/").text, is_paused()) == (True, False)


def test_empty_installation_and_used_link_say_what_to_do(client, db):
    for page in (client.get("/", follow=True).text, client.get("/setup/half/").text):
        assert ("one-time link" in page, 'type="password"' in page, setup_token() in page) == (True, False, False)
    link = setup_path()
    User.objects.create(username="ada", password="unhashed")
    assert "The first account exists already. Sign in" in client.get(link).text
