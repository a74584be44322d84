"""Red checks, rounds, conflicts and the rest of a pull request's life."""

import pytest

from superagent.core.tickets.models import Input
from superagent.demo.standins.model import tool
from superagent.ops.health import needs_a_person, system_problems
from tests.support.github.pull_requests import reread
from tests.support.model_scripts import AMEND, COMMIT, FIX, PUBLISH, READY
from tests.support.waiting import until
from tests.support.world import configure, in_thread


@pytest.mark.slow
def test_red_check_of_the_head_wakes_the_worker_once_and_it_reads_why(world):
    repository, ci = world.repository, world.repository.ci
    repository.collaborators[world.alice] = "write"
    world.run(*FIX, tool("read_checks"), AMEND, PUBLISH, READY, READY)
    [pull] = repository.pulls
    first = pull.head_sha
    log = "noise\n" * 100_000 + f"2026-01-01T00:00:00.1Z \x1b[31mtoken {world.github.token}\n##[error]1 != 2\n"
    log += "Post job cleanup.\n" + "tidying\n" * 5000
    ci.run(first, "tests", "failure", summary="One failed", annotations=[("greet.sh", 2, "Wrong")], log=log)
    ci.status(first, "deploy", "error", "No preview")
    ci.run(first, "lint", "success")
    ci.run(first, "old", "skipped")
    world.work()
    report = world.results[len(FIX)]
    shown = ["tests: failed", "lint: passed", "old: skipped", "One failed", "greet.sh:2: Wrong", "No preview", "1 != 2"]
    assert [words for words in shown if words not in report] == []
    assert [words for words in (world.github.token, "tidying", "\x1b", "bytes left out") if words in report] == []

    ci.run(first, "slow", "failure")
    world.later()
    assert (len(world.worker_calls), len(world.ticket.rounds["CI"])) == (len(FIX) + 4, 1)

    ci.run(pull.base_sha, "flaky", "failure")
    world.github.redeliver(ci.run(pull.head_sha, "flaky", "failure"))
    world.work()
    assert "also fails on the base" in world.worker_calls[-1].text
    assert "Someone else pushed" not in world.worker_calls[-1].text
    assert (world.ticket.stage, len(world.ticket.rounds["CI"]), len(world.said)) == ("person/review", 1, 1)
    assert (pull.requested_reviewers, ["`flaky`" in each.body for each in pull.comments]) == ([world.alice], [True])

    reread(world)  # that comment changed the pull request
    before = len(world.github.requests)
    reread(world)
    assert {request.status for request in world.github.requests[before:]} == {304}


@pytest.mark.slow
def test_check_that_ends_before_its_head_is_recorded_is_found_where_only_statuses_can_be_read(world, monkeypatch):
    monkeypatch.setattr("executor.tools.publish.outcome.WAIT_SECONDS", 0)
    world.github.fail("GET", "/check-runs", 403, times=None, message="Resource not accessible")
    world.github.drop("POST", "/pulls$", after=True)
    world.run(*FIX, tool("read_checks"), READY)
    world.repository.ci.status(world.repository.pulls[0].head_sha, "tests", "failure")
    world.later()
    assert ("tests: failed" in world.results[-1], "check runs cannot be read" in world.results[-1]) == (True, True)
    assert (world.ticket.inputs.filter(kind="check").count(), world.ticket.stage) == (1, "person/review")


@pytest.mark.slow
def test_ci_that_answers_while_the_turn_runs_gets_three_rounds_and_a_reply_gives_more(world):
    def fail_twice(call):
        head = world.repository.pulls[0].head_sha
        for name in ("tests", "lint"):
            world.repository.ci.run(head, name, "failure")
        until(lambda: in_thread(Input.objects.filter(key__contains=head, note__contains="'lint', 'tests'").exists))
        return tool("shell", command="true")

    world.run(COMMIT, *[PUBLISH, fail_twice, AMEND] * 3, PUBLISH, fail_twice, READY, AMEND, PUBLISH, READY)
    [said] = world.said
    assert (world.ticket.assignments.count(), world.worker_calls[-1].text.count("'tests' failed")) == (1, 3)
    assert (world.ticket.stage, "CI is still not satisfied after 3 rounds" in said) == ("person/blocked", True)

    world.write("Try once more.")
    assert (world.ticket.stage, world.worker_calls[-1].text.count("'tests' failed")) == ("person/review", 4)


@pytest.mark.slow
def test_reviewer_that_answers_while_the_turn_runs_gets_three_rounds_too(world):
    configure('policy.sources.widgets.bots = ["critic[bot]"]')

    def criticize(call):
        for remark in ("Naming", "Style"):
            world.repository.pulls[0].comment(world.github.user("critic[bot]"), f"{remark} at step {call.step}.")
        return AMEND

    world.run(COMMIT, *[PUBLISH, criticize] * 4, READY)
    heard = world.worker_calls[-1].text
    assert (heard.count("Naming at step"), heard.count("Style at step")) == (3, 3)
    [said] = world.said
    assert (world.ticket.stage, "critic[bot] is still not satisfied after 3 rounds" in said) == ("person/blocked", True)


@pytest.mark.slow
def test_conflict_wakes_the_worker_once_and_a_colleagues_push_is_told_then(world):
    repository = world.repository
    world.run(*FIX, READY, READY)
    [pull], original = repository.pulls, repository.read("main", "greet.sh")
    repository.commit(pull.head, {"NOTES": "Mine\n"}, author=world.alice)
    world.later()
    assert len(world.worker_calls) == len(FIX)
    for text, conflicts in [("echo Hi\n", 1), ("echo Hello\n", 1), (original, 1), ("echo Hey\n", 2)]:
        repository.commit("main", {"greet.sh": text})
        world.work()  # GitHub does not know yet
        world.later()
        assert len(world.worker_calls) == len(FIX) + conflicts
    heard = world.worker_calls[-1].text
    assert (heard.count("conflicts with main"), heard.count("Someone else pushed")) == (2, 1)
    assert (world.ticket.stage, len(world.said), needs_a_person.needs()[0].kind) == ("person/review", 1, "review")


@pytest.mark.slow
def test_repository_without_drafts_gets_a_pull_request_and_losing_it_shows_until_it_is_back(world):
    world.repository.has_drafts = False
    world.run(COMMIT, tool("publish", title="Fix the typo", body="Fixes #1", draft=True), READY)
    [pull] = world.repository.pulls
    assert (pull.draft, pull.requested_reviewers, [need.kind for need in needs_a_person.needs()]) == (
        False,
        [],
        ["review"],
    )

    world.github.fail("GET", r"/pulls/\d+$", 404, times=None, message="Not Found")
    for _ in range(3):
        reread(world)
    assert pull.html_url in str(system_problems.problems())
    world.github.clear_faults()
    pull.merge(world.alice)
    world.later()
    assert (world.ticket.outcome, pull.html_url in str(system_problems.problems())) == ("merged", False)
