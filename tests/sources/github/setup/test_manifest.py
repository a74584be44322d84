"""Connecting GitHub through the panel's pages."""

import html
import json
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from playwright.sync_api import expect

from policy import versions
from sources.github.settings import account_named
from superagent.core.threads.models import Source
from superagent.demo.configuration import github_tables
from tests.support import typo_repository
from tests.support.github.app_manifest import begin
from tests.support.panel.browser import assert_accessible, open_page
from tests.support.system_problems import problems
from tests.support.world import configure


def test_admin_makes_an_app_installs_it_and_chooses_repositories(github, admin_client, client, django_user_model):
    client.force_login(django_user_model.objects.create_user("bob", is_staff=True))
    assert {client.get(f"/connect/github/{each}").status_code for each in ["", "created/", "main/sources/"]} == {403}
    github.become_enterprise()
    assert "address alone" in admin_client.post("/connect/github/", {"account": "main", "server": "ftp://x"}).text

    manifest, state = begin(admin_client, github, organization="acme")
    assert manifest["hook_attributes"] == {"url": "http://testserver/webhooks/github/main/"}
    writes = {name for name, level in manifest["default_permissions"].items() if level == "write"}
    assert writes == {"actions", "contents", "issues", "pull_requests"}
    code, back = github.confirm_manifest(manifest), manifest["redirect_url"]
    assert "Start again" in admin_client.get(back, {"code": code, "state": "other"}, follow=True).text
    assert admin_client.get(back, {"code": "wrong", "state": state}).status_code == 502
    assert account_named("main") is None

    page = admin_client.get(back, {"code": code, "state": state}, follow=True)
    assert f"{github.url}/github-apps/acme-superagent/installations/new" in page.text
    account = account_named("main")
    assert (account.app_id, account.login) == (github.app.id, "acme-superagent")
    assert account.webhook_secret.get_secret_value() == github.webhook_secret
    assert "Start again" in admin_client.get(back, {"code": code, "state": state}, follow=True).text

    names = ["acme/widgets", "acme/Widgets.js", "acme/operator"]
    github.app.install(*(github.create_repository(name, {}) for name in names))
    assert admin_client.post(manifest["setup_url"], {"repositories": ["acme/unseen"]}).status_code == 200
    assert admin_client.post(manifest["setup_url"], {"repositories": names, "writers": "on"}).status_code == 302
    assert {each.name for each in Source.objects.filter(kind="github")} == {"widgets", "widgets-js", "operator-2"}
    assert versions.current().policy.of("widgets").sync == "writers"
    assert "acme/widgets" not in admin_client.get(manifest["setup_url"]).text
    assert "already" in admin_client.post("/connect/github/", {"account": "main"}).text


def test_personal_app_on_loopback_asks_for_no_webhook_and_no_members(github, admin_client, settings):
    settings.PUBLIC_URL = "http://127.0.0.1:8000"
    manifest, _ = begin(admin_client, github)
    assert not {"hook_attributes", "default_events", "members"} & {*manifest, *manifest["default_permissions"]}


def test_account_that_was_made_meanwhile_is_not_overwritten(github, admin_client):
    manifest, state = begin(admin_client, github)
    configure(github_tables(github))
    back = {"code": github.confirm_manifest(manifest), "state": state}
    assert "meanwhile" in admin_client.get(manifest["redirect_url"], back, follow=True).text
    assert account_named("main").token.get_secret_value() == github.token


@pytest.mark.slow
def test_app_that_was_made_in_a_browser_turns_a_writers_mention_into_a_pull_request(world, admin_user, settings):
    """GitHub's own two pages are played here. They are on another site, so the session must survive the way back."""
    settings.PUBLIC_URL = "https://agent.example"
    github, bob, manifest = world.github, world.github.user("bob"), {}
    github.become_enterprise()
    configure("sources.widgets.enabled = false")
    repository = world.repository = github.create_repository("acme/gadgets", typo_repository.FILES)
    repository.collaborators[bob] = "write"

    def confirm(route):
        manifest.update(json.loads(route.request.post_data_json["manifest"]))
        back = {"code": github.confirm_manifest(manifest), **parse_qs(urlsplit(route.request.url).query)}
        address = f"{manifest['redirect_url']}?{urlencode(back, doseq=True)}"
        route.fulfill(content_type="text/html", body=f'<a href="{html.escape(address)}">Create</a>')

    def install(route):
        github.app.install(repository)
        route.fulfill(content_type="text/html", body=f'<a href="{manifest["setup_url"]}?installation_id=1">Install</a>')

    with open_page(world.url, admin_user) as page:
        page.route(f"{github.url}/organizations/acme/settings/apps/new?*", confirm)
        page.route(f"{github.url}/github-apps/acme-superagent/installations/new", install)
        page.goto("/connect/github/")
        page.get_by_label("Name for this account").fill("app")
        page.get_by_label("Organization").fill("acme")
        page.get_by_label("Enterprise Server").fill(github.url)
        page.get_by_role("button", name="Continue").click()
        page.get_by_role("button", name="Continue to GitHub").click()
        for link in ["Create", "Install on GitHub", "Install"]:
            page.get_by_role("link", name=link, exact=True).click()
        page.get_by_label("acme/gadgets").check()
        assert_accessible(page)
        page.get_by_role("button", name="Connect").click()
        expect(page.get_by_text("Mention @acme-superagent")).to_be_visible()

    github.webhook_url = github.webhook_url.replace(settings.PUBLIC_URL, world.url)
    world.work()
    world.request("@acme-superagent please fix this", by=world.mallory)
    world.request("@acme-superagent please fix this", by=bob)
    world.work()
    [pull] = repository.pulls
    assert (pull.user.login, world.ticket.stage, problems()) == ("acme-superagent[bot]", "person/review", [])
