import pytest

from executor.environment import setup_status
from executor.setup_plan import Environment
from superagent.core.ports.diagnostics import Grade
from superagent.demo import project
from superagent.demo.configuration import github_tables
from superagent.ops.configuration import documents
from superagent.ops.models import ProbeResult
from superagent.ops.setup import checklist_probes, first_run
from superagent.ops.setup.probe_runs import by_name
from tests.support.panel.factories import TriggerFactory, tried
from tests.support.world import configure


@pytest.fixture
def repository(db, redis_server, github):
    github.user("alice")
    created = github.create_repository("acme/widgets", {"README.md": "Widgets"})
    configure(github_tables(github))
    return created


def passed(finding):
    return finding.grade is Grade.OK


def said(findings):
    return [(passed(each), each.detail) for each in findings]


def test_empty_installation_fails_every_probe_with_what_to_do(admin, redis_server):
    assert admin.get("/admin/").url == "/admin/first-run/"
    for probe in (checklist_probes.model, lambda: checklist_probes.access("github"), checklist_probes.allowed):
        [finding] = probe()
        assert (passed(finding), "Add" in finding.detail) == (False, True)


def test_github_probe_names_a_wrong_token(repository):
    assert said(checklist_probes.access("github")) == [(True, "acme-agent reaches acme/widgets.")]
    configure('github.main.token = "a-wrong-token"')
    [finding] = checklist_probes.access("github")
    assert (passed(finding), "401" in finding.detail) == (False, True)


def test_misspelt_login_is_named_and_a_group_is_enough(repository, github):
    configure('policy.sources.widgets.allowed = "alice alcie"')
    assert said(checklist_probes.allowed()) == [
        (False, "widgets: GitHub has no account called alcie. Correct the spelling.")
    ]
    repository.collaborators[github.user("alice")] = "write"
    configure('policy.sources.widgets = { allowed = [], sync = "writers" }')
    assert [passed(each) for each in checklist_probes.allowed()] == [True]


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


def pass_the_other_steps():
    for name, probe in by_name().items():
        ProbeResult.objects.create(name=name, basis=probe.basis(documents.current()), passed=True)
    TriggerFactory(candidate__admission="explicit", candidate__basis="listed_addressed")


@pytest.mark.slow
def test_projects_tests_pass_only_once_they_have_run_and_passed(world, admin):
    def outcome():
        admin.post("/admin/first-run/try-tests/")
        assert first_run.steps()["tests"].state == "running"
        world.work("turns")
        return first_run.steps()["tests"].state

    assert outcome() == "none_found"
    world.repository.commit("main", project.FILES)
    assert outcome() == "failed"
    world.repository.commit("main", {project.GREETING: project.FILES[project.GREETING].replace("Welcom", "Welcome")})
    assert outcome() == "passed"
    configure('sources.widgets.prepare = "false"')
    assert outcome() == "not_set_up"


@pytest.mark.parametrize(
    ("codes", "told", "ending"),
    [
        ([0, 0], "Its tests ran and passed.", "Everything works."),
        ([], "No tests were found.", "It found no tests to run."),
        ([0, 1], "did not pass", None),
        ([0, None], "still running at the time limit", None),
    ],
)
def test_checklist_tells_of_the_projects_tests_and_ends_without_any(admin, installed, codes, told, ending):
    pass_the_other_steps()
    tried(*codes)
    page = admin.get("/admin/first-run/").text
    assert (told in page, "notice success" in page, (ending or "") in page) == (True, bool(ending), True)


def test_projects_tests_count_for_every_repository_and_only_for_the_settings_that_were_tried(installed):
    def state():
        return first_run.steps()["tests"].state

    tried(0)
    configure(
        'execution.max_workers = 2\nsources.docs = { kind = "github", account = "main", repository = "acme/docs" }'
    )
    assert state() == "untested"
    tried(source="docs")
    assert state() == "passed"
    configure('sources.widgets.env.TZ = "UTC"')
    assert state() == "untested"
    tried(0)
    setup_status.record_start("widgets", Environment())
    assert state() == "untested"


def test_finished_checklist_is_not_offered_again_for_the_projects_tests(installed):
    pass_the_other_steps()
    assert (first_run.steps()["tests"].state, first_run.is_offered()) == ("untested", False)
