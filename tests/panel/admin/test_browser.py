"""The admin in a real browser, which also fails a test on any console error."""

import pytest
from playwright.sync_api import expect

from panel.accounts import setup_path
from policy import versions
from prompts import assembly
from superagent.ops.setup import first_run
from tests.support import typo_repository
from tests.support.model_scripts import ANSWER, playing
from tests.support.panel.browser import aside, assert_accessible, open_page
from tests.support.world import World, configure

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]

PASSWORD = "correct horse battery"


class Unconfigured(World):
    def __init__(self, github):
        self.github = github


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def test_first_run_goes_from_the_link_to_an_answered_request(
    live_server, redis_server, github, model, settings, tmp_path
):
    settings.WORK_DIRECTORY = tmp_path / "work"
    github.user("alice")
    github.create_repository("acme/widgets", typo_repository.FILES)
    model.script = playing(ANSWER)
    link = setup_path()

    def step(title):
        return page.get_by_role("listitem").filter(has=page.get_by_role("heading", name=title))

    def shows(title, text):
        expect(step(title)).to_contain_text("Under way")
        aside(Unconfigured(github).work)
        expect(step(title)).to_contain_text(text)
        assert_accessible(page)

    with open_page(live_server.url) as page:
        page.goto(link)
        page.get_by_label("Username").fill("ada")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password confirmation").fill(PASSWORD)
        assert_accessible(page)
        press(page, "Create account")

        press(page, "Choose a model", "link")
        default = page.get_by_role("region", name="Default model")
        default.get_by_label("Provider").select_option("openai-compatible")
        default.get_by_label("Model", exact=True).fill("scripted")
        default.get_by_label("Address").fill(f"{model.url}/v1")
        default.get_by_label("API key").fill("a-wrong-key")
        assert_accessible(page)
        press(page, "Save and go on")
        shows("Model", "Enter a key that may use this model.")
        step("Model").get_by_role("link", name="Edit").click()
        default.get_by_label("API key").fill(model.api_key)
        press(page, "Save and go on")
        shows("Model", "Works")

        press(page, "Use a token", "link")
        page.get_by_label("Name", exact=True).fill("main")
        page.get_by_label("API address").fill(github.url)
        page.get_by_label("Token", exact=True).fill(github.token)
        assert_accessible(page)
        press(page, "Save and go on")
        page.get_by_role("textbox", name="Name", exact=True).fill("widgets")
        page.get_by_label("Repository").fill("acme/widgets")
        assert_accessible(page)
        press(page, "Save and go on")
        shows("GitHub", "acme-agent reaches acme/widgets.")

        press(page, "Allow people", "link")
        page.get_by_label("Allowed people").fill("@Alice,")
        press(page, "Save and go on")
        shows("Allowed list", "GitHub knows alice.")

        step("The project's tests").get_by_role("button", name="Test").click()
        shows("The project's tests", "No tests were found.")

        press(page, "Ask the agent", "link")
        page.get_by_label("What should the agent do").fill("What does greet.sh print?")
        press(page, "Ask the agent")
        press(page, "Superagent", "link")
        press(page, "Open the checklist", "link")
        shows("First request", "Works")
        expect(page.get_by_text("The agent works. It found no tests to run.")).to_be_visible()
    assert not first_run.is_offered()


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
