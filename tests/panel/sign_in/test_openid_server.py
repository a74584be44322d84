"""Signing in through a real OpenID Connect server."""

import pytest
import requests
from django.contrib.auth.models import User
from django.test import Client
from playwright.sync_api import expect

from tests.support.panel.browser import aside, assert_accessible, open_page
from tests.support.panel.sign_in import CLIENT_SECRET, openid_server, openid_table, standing
from tests.support.world import configure

pytestmark = pytest.mark.slow

ACCOUNTS = {
    "u-1": {"email": "alice@example.com", "email_verified": True},
    "u-2": {"preferred_username": "bob", "groups": ["Web team"]},
    "u-3": {"preferred_username": "alice", "email": "alice@example.com", "email_verified": False, "groups": ["Sales"]},
}


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


@pytest.mark.django_db(transaction=True)
def test_browser_signs_in_and_is_refused_as_a_stranger_and_once_switched_off(live_server, ada):
    def arrive_as(sub):
        page = admin.context.browser.new_context(base_url=live_server.url).new_page()
        page.goto("/tickets/")
        assert_accessible(page)
        press(page, "Sign in with Acme", "link")
        page.get_by_label("Account").fill(sub)
        press(page, "Continue")
        return page

    with (
        openid_server(live_server.url, ACCOUNTS) as issuer,
        open_page(live_server.url, ada) as admin,
    ):
        admin.goto("/admin/sign-in/")
        press(admin, "OpenID Connect", "link")
        typed = {"Issuer": issuer, "Client ID": "superagent", "Client secret": CLIENT_SECRET}
        for label, value in (typed | {"Name on the button": "Acme", "Extra scopes": "groups"}).items():
            admin.get_by_label(label, exact=True).fill(value)
        admin.locator("#name").fill("company")
        for title, name in {"People": "Alice@example.com", "Groups": "Web team"}.items():
            rows = admin.get_by_role("group", name=title, exact=True)
            rows.get_by_text("Add one").click()
            rows.get_by_label("Name").fill(name)
        rows.get_by_label("Role").select_option("operator")
        press(admin, "Save")
        expect(admin.get_by_text(f"{live_server.url}/sign-in/company/callback/")).to_be_visible()

        stranger = arrive_as("u-3")
        expect(stranger.get_by_role("alert")).to_contain_text("Your account has no access here.")
        assert aside(User.objects.count) == 1

        alice, bob = arrive_as("u-1"), arrive_as("u-2")
        for page, may_ask in [(alice, 0), (bob, 1)]:
            expect(page).to_have_url("/tickets/")
            expect(page.get_by_role("link", name="New request")).to_have_count(may_ask)

        for page, name in [(alice, "alice (company)"), (bob, "bob (company)")]:
            admin.goto("/admin/people/")
            press(admin, name, "link")
            admin.get_by_label("Can sign in").uncheck()
            press(admin, "Save")
            expect(admin.get_by_role("alert")).to_contain_text("Saved.")
            page.goto("/tickets/")
            press(page, "Sign in with Acme", "link")  # the provider still knows them
            expect(page.get_by_role("alert")).to_have_text("An admin has switched your account off.")


def trip(**form):
    """Returns the page on which someone ends up who sends this form at the provider."""
    client = Client()
    with requests.Session() as browser:
        answer = browser.post(browser.get(client.get("/sign-in/company/")["Location"]).url, form, allow_redirects=False)
        callback = browser.get(answer.headers["Location"], allow_redirects=False).headers["Location"]
    return client.get(callback, follow=True)


@pytest.mark.parametrize("authentication", ["client_secret_basic", "client_secret_post"])
def test_what_goes_wrong_is_a_sentence(ada, client, authentication):
    with openid_server("http://testserver", ACCOUNTS, authentication) as issuer:
        configure(openid_table(issuer) + 'people = ["id:u-2"]')
        assert standing(trip(sub="u-2")) == ("bob (company)", "viewer")
        assert "was cancelled" in trip(cancel="1").text
        assert "has expired" in client.get("/sign-in/company/callback/?code=a&state=b", follow=True).text

        configure('sign_in.company.client_secret = "another"')
        assert "client ID and secret" in trip(sub="u-2").text

        for wrong, sentence in [
            (issuer.replace("127.0.0.1", "localhost"), "another issuer"),
            (f"{issuer}/a", "be used"),
        ]:
            configure(openid_table(wrong))
            assert sentence in client.get("/sign-in/company/", follow=True).text
