"""The admin in a real browser, which also fails a test on any console error."""

import pytest
from playwright.sync_api import expect

from policy import versions
from prompts import assembly
from tests.support.panel.browser import aside, assert_accessible, open_page
from tests.support.world import configure

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def test_policy_is_edited_over_a_colleagues_change_and_restored(live_server, ada, installed):
    with open_page(live_server.url, ada, expected_errors=["status of 409"]) as page:
        page.goto("/admin/")
        page.get_by_role("radio", name="auto").check()
        page.get_by_text("Add one").click()
        page.get_by_role("textbox", name="ID", exact=True).fill("links")
        page.get_by_role("textbox", name="Name").fill("Broken links")
        page.get_by_role("textbox", name="When it applies").fill("A link is broken, and the right one is given.")
        page.get_by_label("Allowed people").fill("alice, @Bob\ncarol")
        page.get_by_label("issues: Unlisted, addressing the agent").select_option("inferred")
        assert_accessible(page)

        aside(configure, 'policy.sources.widgets.bots = ["renovate"]')
        press(page, "Save")
        expect(page.get_by_role("alert").get_by_role("deletion").filter(has_text="renovate")).to_be_visible()
        expect(page.get_by_label("Allowed people")).to_have_value("alice, @Bob\ncarol")
        assert_accessible(page)
        page.get_by_label("Bots").fill("renovate")
        press(page, "Save over their change")
        expect(page.get_by_label("Allowed people")).to_have_value("alice\nbob\ncarol")
        policy = aside(versions.current).policy
        assert (policy.mode, policy.rules[2].id, policy.of("widgets").bots) == ("auto", "links", ("renovate",))
        assert policy.of("widgets").row("issues").unlisted_addressed == "inferred"

        page.get_by_role("link", name="History").click()
        assert_accessible(page)
        page.get_by_role("link", name="Compare and restore").last.click()
        assert_accessible(page)
        press(page, "Restore this version")
        expect(page.get_by_text("Version 1 is restored.")).to_be_visible()
    assert (versions.current().number, versions.current().policy.mode) == (4, "observe")


def test_prompt_is_previewed_then_saved(live_server, ada):
    with open_page(live_server.url, ada) as page:
        page.goto("/admin/prompts/")
        page.get_by_label("Delivery requirements").fill("Run `make lint` before you publish.")
        press(page, "Preview")
        expect(page.get_by_role("insertion").filter(has_text="make lint").first).to_be_in_viewport()
        assert "make lint" not in aside(assembly.worker_instructions)
        assert_accessible(page)
        press(page, "Save")
        expect(page.get_by_text("Saved.")).to_be_in_viewport()
    assert "make lint" in assembly.worker_instructions()


def test_other_pages_are_accessible_and_fit_a_phone_in_the_dark(live_server, redis_server, ada, installed):
    pages = ["policy", "prompts", "sources", "sources/widgets", "sources/accounts/github/main", "sources/new/feishu"]
    pages += ["execution", "people", f"people/{ada.pk}", "tokens", "audit", "first-run"]
    with open_page(live_server.url, ada, color_scheme="dark", viewport={"width": 360, "height": 740}) as page:
        for name in pages:
            page.goto(f"/admin/{name}/")
            page.locator("main details").evaluate_all("all => all.forEach(each => { each.open = true })")
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, name
            assert_accessible(page)
