"""A form that is sent again by a reload, Back or a double click."""

import copy
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.contrib.auth.models import User
from django.test import Client
from knox.models import AuthToken

from superagent.core.threads.models import Trigger
from superagent.ops.models import AuditEntry
from superagent.work import pause
from tests.support.panel.factories import TicketFactory
from tests.support.panel.forms import Form, save
from tests.support.panel.signing_in import PASSWORD, sign_in
from tests.support.world import in_thread


def test_reload_makes_no_second_token_and_a_new_form_does(browser):
    form = Form(browser.get("/admin/tokens/"), "name")
    made, again = form.send({"name": "ci"}).context["made"], form.send({"name": "ci"}, follow=True).text
    assert (AuthToken.objects.count(), made in again, "was made already" in again) == (1, False, True)
    assert save(browser, "/admin/tokens/", {"name": "ci"}, having="name").context["made"]


def test_token_form_without_a_key_works_once(admin_client):
    answers = [admin_client.post("/admin/tokens/", {"name": "ci", "role": "2"}).status_code for _ in range(2)]
    assert (answers, AuthToken.objects.count()) == ([200, 400], 1)


def test_repeated_request_leads_to_the_first_and_an_edited_one_is_new(browser):
    form = Form(browser.get("/requests/"), "text")
    first, again, edited = (form.send({"text": text}).url for text in ("Fix it", "Fix it", "Fix that"))
    assert (first == again != edited, Trigger.objects.count()) == (True, 2)
    assert AuditEntry.objects.filter(action="requests").count() == 2


def test_repeated_reply_is_sent_once(browser):
    form = Form(browser.get(f"/tickets/{TicketFactory(stage='person/answer').id}/"), "text")
    pages = [form.send({"text": "The usual"}, follow=True).text for _ in range(2)]
    assert (Trigger.objects.filter(thread__source="operator").count(), "sent already" in pages[1]) == (1, True)


@pytest.mark.parametrize(
    ("page", "typed"),
    [
        ("/admin/execution/", {"execution.max_workers": "5"}),
        ("/admin/people/", {"username": "bob", "password1": PASSWORD, "password2": PASSWORD}),
    ],
)
def test_repeated_save_is_no_conflict_with_itself(browser, page, typed):
    form = Form(browser.get(page), next(iter(typed)))
    assert [form.send(typed).url for _ in range(2)] == [page, page]


def test_old_button_is_not_pressed_again_by_going_back(browser):
    form = Form(browser.get("/"), "form_key")
    browser.post("/pause/", form.values)
    assert pause.is_paused()
    pause.resume()
    browser.post("/pause/", form.values)
    assert not pause.is_paused()


def test_refused_form_is_tried_again(browser):
    form = Form(browser.get("/admin/execution/"))
    assert [form.send({"execution.max_workers": "99"}).status_code for _ in range(2)] == [400, 400]


@pytest.mark.slow
@pytest.mark.django_db(transaction=True)
def test_clicks_at_the_same_moment_make_one_request(browser):
    values = Form(browser.get("/requests/"), "text").values | {"text": "Fix it"}

    def click():
        client = Client()
        client.cookies = copy.deepcopy(browser.cookies)
        return client.post("/requests/", values).url

    with ThreadPoolExecutor(4) as pool:
        pages = set(pool.map(in_thread, [click] * 4))
    assert pages == {f"/threads/{Trigger.objects.get().thread_id}/"}


def test_person_who_is_switched_off_and_on_signs_in_again(browser):
    bob, theirs = User.objects.create_user("bob", password=PASSWORD), Client()
    sign_in(theirs, name="bob")
    for active in (None, "on"):
        save(browser, f"/admin/people/{bob.pk}/", {"active": active}, having="role")
    assert (theirs.get("/password/").status_code, browser.get("/password/").status_code) == (302, 200)
    assert sign_in(theirs, name="bob").context["user"] == bob
