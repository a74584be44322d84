"""A repository's set-up, on its Source's page and in the API."""

import pytest
from django.contrib.auth.models import User

from executor.models import Setup
from executor.setup_plan import CommandResult, Environment, Project
from superagent.demo import project
from superagent.ops.models import AuditEntry
from superagent.work.models import Work
from tests.support.configurations import CHAT_SOURCE
from tests.support.panel import factories, sample
from tests.support.panel.forms import press
from tests.support.panel.hostile_markup import MARKUP, harmful
from tests.support.world import configure

PAGE = "/sources/widgets/"


def absent(page, *phrases):
    return [each for each in phrases if each not in page]


def test_page_shows_what_was_detected_and_what_came_of_it(admin_client, redis_server):
    sample.fill()
    page = admin_client.get(PAGE).text
    assert not absent(page, "Partly set up", "3f1c2aa9be<", "3\xa0hours ago", "after 42 s", "136.9\xa0MB")
    assert not absent(page, "pnpm<", "asks for Node 24", "cd web &amp;&amp; pnpm test", "Exit code 1", "did not pass")
    assert not absent(page, '<details id="setup-log">', "Installed 84 packages")
    assert not absent(admin_client.get("/sources/docs/").text, "Not set up yet", "Not tried", "Rebuild")
    assert "要求 Node 24，但本机的是 22.11.0。" in admin_client.get(PAGE, headers={"Accept-Language": "zh-CN"}).text


def test_result_for_other_settings_is_not_shown(admin_client, redis_server):
    factories.install()
    factories.tried(0, output="3 passed")
    assert "3 passed" in admin_client.get(PAGE).text
    configure('sources.widgets.prepare = "make"')
    page = admin_client.get(PAGE).text
    assert ("3 passed" in page, "Not tried" in page) == (False, True)


def test_what_a_repository_or_its_commands_say_stays_text(admin_client, redis_server):
    factories.install()
    x = MARKUP
    made = Environment(
        prepare=x,
        projects=[Project(directory=x, ecosystem="npm", manager=x, tests=[x])],
        notes=[x],
        failures=[CommandResult(directory=x, command=x, code=None, output=x)],
    )
    factories.tried(1, output=x, made=made, log=x)
    Work.objects.create(kind="setup", key="widgets", queue="turns", error=x)
    for path in (PAGE, "/admin/first-run/"):
        page = admin_client.get(path).text
        assert ("&lt;marquee" in page, harmful(page)) == (True, [])


@pytest.mark.slow
def test_rebuild_starts_from_nothing_tries_the_tests_and_is_on_the_record(world, admin_client):
    world.repository.commit("main", project.FILES)
    press(admin_client, PAGE, "Try the tests")
    world.work("turns")
    first = Setup.objects.get().ended_at
    waiting = press(admin_client, PAGE, "Rebuild")
    assert ("Under way" in waiting, ">Rebuild<" in waiting, "test_wording" in waiting) == (True, False, False)
    world.work("turns")
    assert not absent(admin_client.get(PAGE).text, "Ready", "$ uv", "did not pass", "test_wording", ">Rebuild<")
    assert Setup.objects.get().started_at > first
    assert AuditEntry.objects.filter(actor="admin", action="rebuild", outcome="done").count() == 1


def test_viewer_reads_it_and_cannot_rebuild(client, db, redis_server):
    factories.install()
    client.force_login(User.objects.create(username="vi", password="unhashed"))
    page = client.get(PAGE).text
    assert ("Environment" in page, "Rebuild" in page, client.post(f"{PAGE}rebuild/").status_code) == (True, False, 403)


@pytest.mark.parametrize("name", ["chat", "widgets", "operator", "absent", "%00"])
def test_only_a_repository_that_is_switched_on_is_set_up(admin_client, redis_server, name):
    factories.install()
    configure(CHAT_SOURCE)
    assert 'id="environment"' not in admin_client.get("/sources/chat/").text
    configure("sources.chat.enabled = false\nsources.widgets.enabled = false")
    assert "Only a repository" in admin_client.post(f"/sources/{name}/rebuild/", follow=True).text
    assert (Setup.objects.count(), Work.objects.filter(kind="setup").count()) == (0, 0)


def test_overview_names_the_set_up_that_holds_a_slot(admin_client, redis_server):
    factories.install()
    Work.objects.create(kind="setup", key="widgets", queue="turns", slot=0)
    assert "Set-up and tests of widgets" in admin_client.get("/").text


def test_api_lists_set_ups_and_asks_for_one(get, post, redis_server):
    factories.install()
    [untried] = get("setups/").json()["results"]
    assert (untried["state"], untried["commit"], untried["tests"]) == ("untried", None, "untested")
    factories.tried(0, output="3 passed")
    [tried] = get("setups/").json()["results"]
    assert tried["projects"] == [{"directory": ".", "manager": "uv", "tests": ["pytest"]}]
    assert (tried["tests"], tried["test_results"][0]["output"]) == ("passed", "3 passed")
    asked = [post(path).status_code for path in ("sources/widgets/rebuild/", "sources/absent/try-tests/")]
    assert (asked, get("setups/").json()["results"][0]["tests"]) == ([202, 409], "running")
