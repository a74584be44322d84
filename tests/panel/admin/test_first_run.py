import pytest

from superagent.demo.configuration import github_tables, model_table
from superagent.demo.standins.model import tool
from superagent.ops import first_run, probes
from tests.world import configure

CONFIRM = tool("confirm", ok=True)


@pytest.fixture
def repository(db, redis_server, github):
    github.user("alice")
    created = github.create_repository("acme/widgets", {"README.md": "Widgets"})
    configure(github_tables(github))
    return created


def said(findings):
    return [(each.passed, each.detail) for each in findings]


def test_empty_installation_fails_every_probe_with_what_to_do(admin, redis_server):
    assert admin.get("/admin/").url == "/admin/first-run/"
    for probe in (probes.model, probes.github, probes.allowed):
        [finding] = probe()
        assert (finding.passed, "Add" in finding.detail) == (False, True)


def test_model_must_answer_with_a_tool_call(db, model):
    configure(model_table(model))
    model.script = lambda call: CONFIRM
    assert said(probes.model()) == [(True, "scripted answered, and called a tool.")]
    configure('models.worker.api_key = "a-wrong-key"')
    assert [each.passed for each in probes.model()] == [True, False]


def test_github_probe_names_a_wrong_token(repository):
    assert said(probes.github()) == [(True, "acme-agent reaches acme/widgets.")]
    configure('github.main.token = "a-wrong-token"')
    [finding] = probes.github()
    assert (finding.passed, "401" in finding.detail) == (False, True)


def test_misspelt_login_is_named_and_a_group_is_enough(repository, github):
    configure('policy.sources.widgets.allowed = "alice alcie"')
    assert said(probes.allowed()) == [(False, "widgets: GitHub has no account called alcie. Correct the spelling.")]
    repository.collaborators[github.user("alice")] = "write"
    configure('policy.sources.widgets = { allowed = [], sync = "writers" }')
    assert [each.passed for each in probes.allowed()] == [True]


def test_result_comes_from_a_worker_and_lasts_until_its_settings_change(world, admin):
    admin.post("/admin/first-run/test/github/")
    assert "not all of it is running" in admin.get("/admin/first-run/").text
    world.work("evals")
    configure("execution.max_workers = 2")
    assert first_run.steps()["github"].state == "passed"
    configure('github.main.token = "another-token"')
    assert first_run.steps()["github"].state == "untested"


def test_overview_offers_the_checklist_until_it_is_hidden(admin, redis_server):
    assert "Open the checklist" in admin.get("/").text
    assert "Open the checklist" not in admin.post("/admin/first-run/end/", follow=True).text
