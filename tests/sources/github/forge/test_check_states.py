"""Which results of CI count as failures, with a token that can read check runs and with one that cannot."""

import pytest

from superagent.core.threads.models import Source
from superagent.demo.configuration import github_tables
from superagent.demo.standins.github.workflows import complete_run, end_run, start_run
from superagent.ops.setup.doctor import all_probes
from tests.support.world import configure


@pytest.fixture
def repository(db, github):
    configure(github_tables(github))
    return github.create_repository("acme/widgets")


def use_fine_grained_token(github):
    configure(f'github.main.token = "{github.token_for(github.agent, fine_grained=True)}"')


def states(repository):
    port = Source.objects.get(name="widgets").port
    found = port.forge(port.workplace("widgets", "")).checks.of(repository.head("main"))
    return sorted(f"{each.name}: {each.state}" for each in found.checks)


def run_workflow(repository, name, conclusion, jobs, event="push"):
    run = start_run(repository, name, event=event)
    for job, result in jobs.items():
        repository.ci.run(run["head_sha"], job, result, within=run)
    end_run(repository, run, conclusion)


@pytest.mark.parametrize("fine_grained", [False, True])
def test_every_way_to_fail_is_a_failure_and_what_was_superseded_is_none(github, repository, fine_grained):
    if fine_grained:
        use_fine_grained_token(github)
    matrix = {"test (3.11)": "failure", "test (3.12)": "cancelled", "slow": "cancelled", "deploy": "skipped"}
    run_workflow(repository, "Tests", "failure", matrix)
    run_workflow(repository, "Odd", "failure", {"sign-off": "action_required", "forgotten": "stale"})
    run_workflow(repository, "Lint", "cancelled", {"lint": "cancelled"})
    start_run(repository, "Lint", event="pull_request")
    run_workflow(repository, "Title", "failure", {"title": "failure"})
    run_workflow(repository, "Title", "success", {"title": "success"})
    run_workflow(repository, "Linux", "failure", {"build": "failure"})
    run_workflow(repository, "Windows", "success", {"build": "success"})
    complete_run(repository, "Broken", "startup_failure")
    complete_run(repository, "Unapproved", "action_required")
    repository.commit("other", {"a": "1"})
    complete_run(repository, "Elsewhere", "failure", branch="other")
    assert states(repository) == [
        "Broken: failed",
        "Lint: pending",
        "Unapproved: pending",
        "build: failed",
        "build: passed",
        "deploy: skipped",
        "forgotten: failed",
        "sign-off: failed",
        "slow: failed",
        "test (3.11): failed",
        "test (3.12): cancelled",
        "title: passed",
    ]


def test_annotation_says_why_a_job_was_cancelled_even_on_a_server_without_workflow_runs(github, repository):
    github.fail("GET", "/actions/", 404, times=None)
    head = repository.head("main")
    repository.ci.run(head, "test (1)", "failure")
    for name, message in {
        "test (2)": "The job has exceeded the maximum execution time of 10m0s",
        "on Windows": 'The strategy configuration was canceled because "test._1" failed',
        "preview": "Canceling since a higher priority waiting request for preview exists",
        "costly": "The run was canceled by @alice.",
        "silent": "The operation was canceled.",
    }.items():
        repository.ci.run(head, name, "cancelled", annotations=[(".github", 1, message)])
    failed = [each.removesuffix(": failed") for each in states(repository) if each.endswith("failed")]
    assert failed == ["silent", "test (1)", "test (2)"]


def test_doctor_names_what_a_token_cannot_see_of_ci(github, repository):
    def told():
        [finding] = all_probes()["CI"]()
        return f"{finding.grade} {finding.detail}"

    assert told().startswith("ok")
    use_fine_grained_token(github)
    assert [words for words in ("warning", "check runs", "only GitHub Actions", "classic") if words not in told()] == []
    github.fail("GET", "/actions/runs", 403, times=None, message="Resource not accessible by personal access token")
    assert [words for words in ("Actions: read", "wakes nobody") if words not in told()] == []


def test_skipped_run_hides_no_job_that_ran_out_of_time(github, repository):
    run_workflow(repository, "Tests", "cancelled", {"slow": "cancelled"})
    run_workflow(repository, "Tests", "skipped", {"slow": "skipped"})
    assert "slow: failed" in states(repository)


def test_rerun_in_a_matrix_also_runs_the_jobs_that_the_failure_cancelled(github, repository):
    run_workflow(repository, "Tests", "failure", {"test (1)": "failure", "test (2)": "cancelled", "lint": "success"})
    source = Source.objects.get(name="widgets")
    checks = source.port.forge(source.port.workplace("widgets", "")).checks
    assert checks.rerun(*checks.of(repository.head("main")).failed)
    assert states(repository) == ["lint: passed", "test (1): pending", "test (2): pending"]
