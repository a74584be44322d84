"""The page that offers an account's repositories."""

import pytest

from policy import versions
from superagent.config import store
from superagent.demo.configuration import app_table, github_tables
from superagent.ops.setup import first_run
from superagent.work.run import run_row
from tests.support.world import configure

PICKER = "/connect/github/main/sources/"


@pytest.fixture
def widgets(db, redis_server, github):
    configure(github_tables(github))
    return github.create_repository("acme/widgets", {})


def sources():
    return {name: each.get("enabled", True) for name, each in store.current().document["sources"].items()}


def test_picker_is_linked_and_switches_a_source_on_under_any_name(widgets, github, admin_client):
    configure(app_table(github.create_app(widgets)))
    for page in ("sources", "sources/accounts/github/main", "first-run"):
        assert f'href="{PICKER}' in admin_client.get(f"/admin/{page}/").text
    run_row("connect", "widgets")
    configure("sources.widgets.enabled = false")
    widgets.move("acme/renamed")
    assert "switch the Source widgets on again" in admin_client.get(PICKER).text
    for _click in range(2):
        assert admin_client.post(PICKER, {"repositories": "acme/renamed", "writers": "on"}).url == "/admin/first-run/"
    lists = versions.current().policy.of("widgets")
    assert (sources(), lists.allowed, lists.sync) == ({"widgets": True}, ("alice",), "")


def test_token_is_offered_what_it_sees_and_may_type_another(widgets, github, admin_client):
    github.create_repository("acme/gadgets", {})
    page = admin_client.get(PICKER).text
    assert ('value="acme/gadgets"' in page, 'value="acme/widgets"' in page) == (True, False)
    assert "Choose at least one" in admin_client.post(PICKER, {}).text
    assert "Write it as OWNER/NAME" in admin_client.post(PICKER, {"typed": "gadgets"}).text
    assert "other/Widgets could not be read" in admin_client.post(PICKER, {"typed": "other/Widgets"}).text
    github.create_repository("other/widgets", {})
    admin_client.post(PICKER, {"repositories": "acme/gadgets", "typed": "other/Widgets", "writers": "on"})
    assert (set(sources()), versions.current().policy.of("gadgets").sync) == (
        {"widgets", "gadgets", "widgets-2"},
        "writers",
    )
    assert {first_run.steps()[name].state for name in ("github", "allowed", "tests")} == {"running"}

    configure('github.main.token = "a-wrong-token"\nsources.gadgets.enabled = false')
    assert "could not be listed. GitHub answered 401" in admin_client.get(PICKER).text
    first_run.end(by="admin")
    configure(f'github.main.token = "{github.token}"')
    github.fail("GET", "/user/repos", status=403)
    assert admin_client.post(PICKER, {"typed": "ACME/gadgets"}).url == "/admin/sources/"
    assert sources() == {"widgets": True, "gadgets": True, "widgets-2": True}
