"""Connecting GitHub through the panel's pages."""

import pytest

from policy import versions
from sources.github.settings import account_named
from sources.github.setup.manifest import Registration, site_of
from superagent.core.threads.models import Source
from superagent.demo.configuration import app_table, github_tables
from superagent.demo.standins.exchange import Refusal
from tests.support import typo_repository
from tests.support.github.app_manifest import begin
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


NOWHERE = "localhost app.localhost 127.0.0.2 127.1 0.0.0.0 169.254.7.7 [::1] [::] [fe80::1] [::ffff:127.0.0.1]"
PRIVATE = (
    "10.1.2.3 172.16.0.9 192.168.1.20 100.64.0.1 [fd12::1] [fec0::1] [::ffff:10.0.0.1] buildbox buildbox. "
    "box.local BOX.Internal. box.lan box.home.arpa box.corp"
)
PUBLIC = "agent.example.com local.example.com lan.example 172.32.0.1 [2600::1]"


@pytest.mark.parametrize(
    ("server", "api", "reached"),
    [
        ("https://github.com", "https://api.github.com", PUBLIC),
        ("http://www.GitHub.com/", "https://api.github.com", PUBLIC),
        ("https://Acme.ghe.com/", "https://api.acme.ghe.com", PUBLIC),
        ("https://api.acme.ghe.com", "https://api.acme.ghe.com", PUBLIC),
        ("https://ghe.company.example:8443/", "https://ghe.company.example:8443/api/v3", f"{PRIVATE} {PUBLIC}"),
    ],
)
def test_each_server_has_its_api_and_gets_only_a_webhook_that_it_can_reach(server, api, reached):
    registration, hosts = Registration("main", "", site_of(server)), f"{NOWHERE} {PRIVATE} {PUBLIC}".split()
    assert registration.api_url == api
    assert [each for each in hosts if registration.webhook(f"http://{each}:8000")] == reached.split()


def test_app_for_a_lan_address_is_accepted_and_its_source_polls(world, admin_client, settings):
    github, settings.PUBLIC_URL = world.github, "http://192.168.1.20:8000"
    with pytest.raises(Refusal, match="public Internet"):
        github.confirm_manifest({"hook_attributes": {"url": settings.PUBLIC_URL}})
    assert "polls instead" in admin_client.post("/connect/github/", {"account": "app"}).text
    code = github.confirm_manifest(manifest := begin(admin_client, github, account="app", server="")[0])

    # Only as an Enterprise Server can the stand-in be reached for the conversion.
    configure("sources.widgets.enabled = false")
    github.become_enterprise()
    github.put_apps_under_their_owner()
    _, state = begin(admin_client, github, account="app")
    page = admin_client.get(manifest["redirect_url"], {"code": code, "state": state}, follow=True).text
    assert "polls its repositories every 60 seconds" in page
    assert f'"{github.url}/apps/acme/app-superagent/installations/new"' in page

    github.app.install(repository := github.create_repository("acme/gadgets", typo_repository.FILES))
    admin_client.post(manifest["setup_url"], {"repositories": ["acme/gadgets"]})
    world.repository = repository
    world.request("@app-superagent please fix this", by=world.mallory)
    world.later("short")
    assert Source.objects.get(name="gadgets").trigger_set.count() == 1


@pytest.mark.parametrize("stored", ["", "https://acme.ghe.com/apps/acme/its-former-name"])
def test_page_of_an_app_is_asked_for_unless_it_is_stored(github, admin_client, stored):
    github.put_apps_under_their_owner()
    configure(github_tables(github))
    configure(app_table(github.create_app()))
    configure(f'github.main.app_page = "{stored}"')
    page = admin_client.get("/connect/github/main/sources/").text
    assert f'"{github.url}/apps/acme/{github.app.slug}/installations/new"' in page


def test_account_that_was_made_meanwhile_is_not_overwritten(github, admin_client):
    github.become_enterprise()
    manifest, state = begin(admin_client, github)
    configure(github_tables(github))
    back = {"code": github.confirm_manifest(manifest), "state": state}
    assert "meanwhile" in admin_client.get(manifest["redirect_url"], back, follow=True).text
    assert account_named("main").token.get_secret_value() == github.token
