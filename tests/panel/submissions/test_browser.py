"""Drafts in a real browser."""

import re

import pytest
from playwright.sync_api import expect

from superagent.config import store
from superagent.config.secrets import unseal
from superagent.core.threads.models import Trigger
from tests.support.panel.browser import aside, open_page
from tests.support.panel.signing_in import PASSWORD, end_sessions
from tests.support.world import configure

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]

KEY = "-----BEGIN KEY-----\nfirst-secret-line\nsecond\n-----END KEY-----"


def test_request_keeps_its_text_and_source_until_it_is_sent(live_server, ada):
    configure('sources.zebra = { kind = "github", account = "main", repository = "acme/zebra" }')
    with open_page(live_server.url, ada) as page:
        text, source, send = page.locator("#id_text"), page.locator("#id_source"), page.locator("main .primary")

        def has_the_draft():
            expect(text).to_have_value("Fix it")
            expect(source).to_have_value("zebra")

        page.goto("/requests/")
        source.select_option("zebra")
        text.fill("Fix it")
        page.goto("/tickets/")
        page.go_back()
        has_the_draft()
        page.locator(".menu summary").click()
        page.get_by_role("button", name="简体中文").click()
        expect(page.locator("html")).to_have_attribute("lang", "zh-hans")
        has_the_draft()

        aside(end_sessions)
        send.click()
        page.locator("#id_username").fill("ada")
        page.locator("#id_password").fill(PASSWORD)
        send.click()
        has_the_draft()
        expect(page.locator(".flash.warning")).to_be_visible()

        send.dblclick()
        page.wait_for_url("**/threads/*/")
        page.go_back()
        expect(text).to_have_value("")
    assert Trigger.objects.get().thread.key.startswith("zebra/")


def test_settings_keep_their_draft_but_no_secret_and_a_key_keeps_its_lines(live_server, ada):
    with open_page(live_server.url, ada, expected_errors=["status of 400", "status of 409"]) as page:

        def field(name):
            return page.locator(f'[name="sources.widgets.{name}"]')

        page.goto("/admin/sources/widgets/")
        page.locator("main details").evaluate_all("all => all.forEach(each => { each.open = true })")
        field("prepare_env[0]:name").fill("DEPLOY_KEY")
        field("prepare_env[0]").fill(KEY)
        field("downloads").uncheck()
        field("merge_max_lines").fill("1,5")
        page.locator(".saving .primary").click()
        expect(page.get_by_text("A comma may only separate thousands").first).to_be_visible()
        field("merge_max_lines").fill("1,500")
        assert "first-secret-line" not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")

        aside(configure, "sources.widgets.sign_off = true")
        page.goto("/admin/sources/widgets/")
        expect(page.get_by_text("This form shows your draft")).to_be_visible()
        expect(field("downloads")).not_to_be_checked()
        field("prepare_env[0]").fill(KEY)
        page.locator(".saving .primary").click()
        expect(page.get_by_text("someone changed this while you were editing")).to_be_visible()
        field("prepare_env[0]").fill(KEY)
        page.locator(".saving .primary").click()
        expect(page.get_by_text("Saved.")).to_be_visible()
        expect(page.get_by_text("This form shows your draft")).to_be_hidden()

        field("merge_max_lines").fill("7")
        page.reload()
        page.get_by_role("link", name="Show what is stored").click()
        expect(field("merge_max_lines")).to_have_value("1500")
    assert unseal(store.current().document["sources"]["widgets"]["prepare_env"]["DEPLOY_KEY"]["sealed"]) == KEY


def test_back_to_a_preview_shows_the_form_with_its_draft(live_server, ada):
    with open_page(live_server.url, ada) as page:
        page.goto("/admin/policy/")
        allowed = page.locator("[name='policy.sources.widgets.allowed']")
        allowed.fill("alice, bo")
        page.get_by_role("button", name="Preview").click()
        expect(page.locator("#preview")).to_be_visible()
        page.get_by_role("link", name="Overview").click()
        page.go_back()
        expect(allowed).to_have_value(re.compile("alice.*bo", re.DOTALL))
