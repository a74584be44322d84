"""The checklist and `doctor` pass only what would hear a mention."""

from importlib import import_module

import pytest
from django.apps import apps

from sources.operator import messages
from superagent.core.causes import DeliveryCause
from superagent.core.ports.events import Actor
from superagent.core.threads.models import Candidate, Delivery
from superagent.demo.configuration import github_tables
from superagent.ops.models import ProbeResult
from superagent.ops.setup import first_run, probe_runs
from superagent.ops.setup.doctor import all_probes
from superagent.work.run import run_row
from tests.support.panel.factories import ReportFactory, TicketFactory, TriggerFactory
from tests.support.panel.forms import save
from tests.support.world import configure

ADMITTED = {"candidate__admission": "explicit", "candidate__basis": "listed_addressed"}


@pytest.fixture
def repository(db, redis_server, github):
    github.user("alice")
    created = github.create_repository("acme/widgets", {})
    configure(github_tables(github))
    return created


def probed(name):
    probe_runs.request(name)
    run_row("probe", name)
    return first_run.steps()[name]


def assert_fails(name, label, words):
    step, grades = probed(name), {each.grade for each in all_probes()[label]()}
    assert (step.state, words in step.detail, "FAILED" in grades) == ("failed", True, True), step.detail


def test_list_fails_unless_a_person_on_it_can_be_heard(repository, github):
    github.user("ci[bot]")
    repository.collaborators[github.agent] = "write"
    for lists, words in {
        'allowed = ["acme-agent"]': "acme-agent is the agent's own account",
        'allowed = ["ci[bot]"]': "these count as bots: ci[bot]",
        'allowed = ["alice"], bots = ["alice"]': "these count as bots: alice",
        'allowed = ["acme", "alice"], bots = []': "these are organizations: acme",
        'allowed = ["alcie"]': "no account called alcie",
        'allowed = [], sync = "writers"': "apart from the agent",
        'sync = "team:acme/typo"': "team:acme/typo cannot be read",
    }.items():
        configure(f"policy.sources.widgets = {{ {lists} }}")
        assert_fails("allowed", "allowed list", words)
    configure('policy.sources.widgets = { allowed = ["alice", "acme-agent"], sync = "" }')
    assert (probed("allowed").state, "agent's own account" in first_run.steps()["allowed"].detail) == ("passed", True)
    github.fail("GET", "/users/", 503, times=None)
    assert (probed("allowed").state, "not be confirmed" in first_run.steps()["allowed"].detail) == ("failed", True)


def test_only_allowed_persons_own_token_outdates_the_result_and_then_fails(repository, github):
    assert probed("allowed").state == "passed"
    configure(f'github.main = {{ token = "{github.token_for(github.user("alice"))}", login = "" }}')
    assert first_run.steps()["allowed"].state == "untested"
    assert_fails("allowed", "allowed list", "alice is the agent's own account")


def test_account_that_would_hear_nothing_fails(repository):
    configure('github.main.login = "acme-agnet"')
    assert_fails("github", "GitHub", "mentions of @acme-agent are not heard")
    configure('github.main = { login = "ACME-agent", webhook_secret = "" }')
    assert_fails("github", "GitHub", "no webhook secret and does not poll")
    configure("github.main.poll_seconds = 60")
    assert probed("github").state == "passed"


def test_last_step_waits_for_a_mention_and_says_why_one_was_not_heard(admin, installed, redis_server):
    def shown(state, *phrases):
        page = admin.get("/admin/first-run/").text
        assert (first_run.steps()["request"].state, [each for each in phrases if each not in page]) == (state, [])

    asked = messages.request("widgets", "What is this?", Actor(id="1", name="ada"))
    Candidate.objects.filter(pk=asked.id).update(admission="explicit", basis="listed_addressed")
    shown("untested", "Mention @acme-agent in a new issue or comment in acme/widgets.", "these people: alice")
    where = {"source_id": "widgets", "kind": "github", "thread_key": "acme/widgets#7", "outcome": "filtered"}
    Delivery.objects.create(**where, sender="alice", reason=DeliveryCause.NOT_ADDRESSED())
    shown("untested", "A message by alice came from acme/widgets#7", "outside any quote or code")
    Delivery.objects.create(**where, sender="acme-agent", reason=DeliveryCause.OWN_MESSAGE())
    shown("failed", "Write from an account other than", "Mention @acme-agent")
    TriggerFactory(candidate__state="waiting")
    shown("running", "A mention by alice came from")
    TriggerFactory(**ADMITTED)
    configure('github.main.opening_line = "By a robot."')
    shown("passed", "The agent heard alice")
    configure('github.main.token = "another-token"')
    shown("untested", "Mention @acme-agent")


def test_upgrade_offers_no_checklist_where_the_agent_has_worked_and_probes_again(installed):
    migration = import_module("superagent.ops.migrations.0004_first_run_of_used_installations")
    migration.end_first_run(apps, None)
    assert first_run.is_offered()
    ReportFactory(ticket=TicketFactory(), status="ready")
    ProbeResult.objects.create(name="github", passed=True)
    migration.end_first_run(apps, None)
    migration.probe_again(apps, None)
    assert (first_run.is_offered(), first_run.steps()["github"].state) == (False, "running")


def test_login_that_is_mistyped_outside_the_checklist_is_tried_too(world, admin_client):
    save(admin_client, "/admin/sources/accounts/github/main/", {"github.main.login": "acme-agnet"})
    world.work("evals")
    assert first_run.steps()["github"].state == "failed"
