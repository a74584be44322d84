"""The whole first run, from the one-time link to a mention that is heard, with what it costs a person."""

import html
import json
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from panel.accounts import setup_path
from superagent.ops.setup import first_run
from tests.support import typo_repository
from tests.support.model_scripts import FIX
from tests.support.panel.browser import aside, assert_accessible, open_page
from tests.support.system_problems import problems
from tests.support.world import World

pytestmark = [pytest.mark.slow, pytest.mark.django_db(transaction=True)]

PASSWORD = "correct horse battery"


class Unconfigured(World):
    """alice can write to acme/widgets, and nothing is set up."""

    def __init__(self, github, model):
        self.github, self.model = github, model
        self.alice, self.mallory = github.user("alice"), github.user("mallory")
        self.repository = github.create_repository("acme/widgets", typo_repository.FILES)
        self.repository.collaborators[self.alice] = "write"
        self.play(*FIX)


class Person:
    """Counts what is typed and clicked, and each page that follows a click. The stand-ins' addresses do not count."""

    def __init__(self, page):
        self.page, self.typed, self.clicks, self.pages = page, 0, 0, 1

    def type(self, field, text):
        field.fill(text)
        self.typed += 1

    def press(self, name, role="button"):
        with self.page.expect_navigation():
            self.page.get_by_role(role, name=name, exact=True).click()
        self.clicks, self.pages = self.clicks + 1, self.pages + 1

    def look(self):
        assert self.page.evaluate("document.documentElement.scrollWidth") <= 360
        assert_accessible(self.page)


def create_an_app(person, world, url):
    """GitHub's own two pages are played here. They are on another site, so the session must survive the way back."""
    page, github, manifest = person.page, world.github, {}
    github.become_enterprise()

    def confirm(route):
        manifest.update(json.loads(route.request.post_data_json["manifest"]))
        back = {"code": github.confirm_manifest(manifest), **parse_qs(urlsplit(route.request.url).query)}
        address = f"{manifest['redirect_url']}?{urlencode(back, doseq=True)}"
        route.fulfill(content_type="text/html", body=f'<a href="{html.escape(address)}">Create</a>')

    def install(route):
        github.app.install(world.repository)
        route.fulfill(content_type="text/html", body=f'<a href="{manifest["setup_url"]}?installation_id=1">Install</a>')

    page.route(f"{github.url}/organizations/acme/settings/apps/new?*", confirm)
    page.route(f"{github.url}/github-apps/acme-superagent/installations/new", install)
    person.press("Create an App", "link")
    person.type(page.get_by_label("Organization"), "acme")
    page.get_by_label("Enterprise Server").fill(github.url)
    person.press("Continue")
    person.press("Continue to GitHub")
    for link in ["Create", "Install on GitHub", "Install"]:
        person.press(link, "link")
    github.webhook_url = github.webhook_url.replace("https://agent.example", url)
    return "@acme-superagent"


def use_a_token(person, world, _url):
    person.press("Use a token", "link")
    person.page.get_by_label("API address").fill(world.github.url)
    person.type(person.page.get_by_label("Token", exact=True), world.github.token)
    person.press("Save and go on")
    return "@acme-agent"


@pytest.mark.parametrize(("connect", "cost"), [(create_an_app, (10, 3, 9)), (use_a_token, (6, 3, 5))])
def test_first_run_ends_with_a_mention_that_is_heard(
    live_server, redis_server, github, model, settings, tmp_path, connect, cost
):
    settings.WORK_DIRECTORY, settings.PUBLIC_URL = tmp_path / "work", "https://agent.example"
    world, link = Unconfigured(github, model), setup_path()

    def step(title):
        return page.get_by_role("listitem").filter(has=page.get_by_role("heading", name=title))

    with open_page(live_server.url, viewport={"width": 360, "height": 740}) as page:
        page.goto(link)
        page.get_by_label("Username").fill("ada")
        page.get_by_label("Password", exact=True).fill(PASSWORD)
        page.get_by_label("Password confirmation").fill(PASSWORD)
        page.get_by_role("button", name="Create account").click()
        page.wait_for_url("**/admin/first-run/")

        person = Person(page)
        person.press("Choose a model", "link")
        default = page.get_by_role("region", name="Default model")
        default.get_by_label("Provider").select_option("openai-compatible")
        default.get_by_label("Address").fill(f"{model.url}/v1")
        person.type(default.get_by_label("Model", exact=True), "scripted")
        person.type(default.get_by_label("API key"), model.api_key)
        person.press("Save and go on")

        agent = connect(person, world, live_server.url)
        expect(page.get_by_label("acme/widgets")).to_be_checked()
        person.look()
        person.press("Connect")
        expect(step("Allowed list")).to_contain_text("Under way")
        aside(world.work)
        expect(step("First request")).to_contain_text(f"Mention {agent} in a new issue or comment in acme/widgets.")
        expect(step("First request")).to_contain_text("one of these people: alice")
        expect(page.get_by_text("Works", exact=True)).to_have_count(3)

        world.request(f"{agent} please fix this", by=world.mallory)
        aside(world.later)
        expect(step("First request")).to_contain_text("The sender was not on the allowed list.")
        person.look()
        world.request(f"{agent} please fix this")
        aside(world.later)
        expect(step("First request")).to_contain_text("The agent heard alice in acme/widgets#2.")
        expect(page.get_by_text("The agent works. It found no tests to run.")).to_be_visible()
    assert (person.pages, person.typed, person.clicks) == cost
    assert (len(world.repository.pulls), world.ticket.stage, first_run.is_offered()) == (1, "person/review", False)
    assert [each.key for each in problems()] == []
