"""Auto-merge with the second account: when it is enabled, and when it is withdrawn."""

import pytest

from superagent.core import operator_actions
from superagent.demo.standins.github.merging import Protection
from superagent.ops.health import needs_a_person
from tests.support.github.pull_requests import reread
from tests.support.model_scripts import AMEND, FIX, PUBLISH, READY
from tests.support.world import configure


@pytest.fixture
def pull(world, merger):
    world.run(*FIX)
    return world.repository.pulls[0]


def review(world, pull, login, state="APPROVED"):
    """Found by a fresh read, so that no worker is woken by its words."""
    made = pull.add_review(world.github.user(login), state)
    reread(world)
    return made


def sent(world, name):
    return sum(name.encode() in request.body for request in world.github.writes)


@pytest.mark.slow
def test_only_a_trusted_persons_approval_of_a_small_head_merges_it_once(world, pull, merger):
    world.repository.collaborators[world.github.user("critic[bot]")] = "write"
    for login in ("mallory", "critic[bot]", "acme-agent", "acme-merger"):
        pull.add_review(world.github.user(login), "APPROVED")
    reread(world)
    configure("sources.widgets.merge_max_lines = 2")
    review(world, pull, "bob")
    assert sent(world, "AutoMerge") == 0

    configure("sources.widgets.merge_max_lines = 3")
    world.repository.ci.run(pull.head_sha, "optional", None)
    reread(world)
    assert (pull.state, pull.auto_merge_by) == ("open", None)
    world.repository.ci.run(pull.head_sha, "optional", "success")
    world.work()
    [merge] = [request for request in world.github.writes if request.method == "PUT"]
    assert (merge.json["sha"], pull.merged_by, world.ticket.outcome) == (pull.head_sha, merger, "merged")
    assert (needs_a_person.needs(), len(world.said)) == ([], 1)


@pytest.mark.slow
def test_auto_merge_follows_the_reviews_and_a_stop_withdraws_it(world, pull, merger):
    world.repository.protection = Protection(approvals=2, checks=["tests"])
    world.repository.collaborators[world.alice] = "admin"
    review(world, pull, "bob")
    world.repository.commit(pull.head, {"NOTES": "Mine\n"}, author=world.alice)
    review(world, pull, "alice")
    assert pull.auto_merge_by is None  # GitHub would count both

    review(world, pull, "bob")
    assert (pull.auto_merge_by, sent(world, "enablePullRequestAutoMerge")) == (merger, 1)

    review(world, pull, "alice", "COMMENTED")
    before = len(world.github.requests)
    reread(world)
    assert ({request.status for request in world.github.requests[before:]}, pull.auto_merge_by) == ({304}, merger)

    review(world, pull, "bob", "CHANGES_REQUESTED")
    assert (pull.auto_merge_by, sent(world, "disablePullRequestAutoMerge")) == (None, 1)
    review(world, pull, "bob")
    assert pull.auto_merge_by == merger
    operator_actions.stop(world.ticket.id, by="alice")
    world.work()
    assert (pull.auto_merge_by, pull.state, needs_a_person.needs()) == (None, "open", [])


@pytest.mark.slow
def test_auto_merge_that_a_person_turned_off_stays_off_for_that_head(world, pull, merger):
    world.repository.protection = Protection(checks=["tests"])
    review(world, pull, "bob")
    assert pull.auto_merge_by == merger
    pull.auto_merge_by = None
    world.repository.ci.run(pull.head_sha, "tests", "success")
    world.work()
    world.play(*FIX, READY)
    pull.comment(world.alice, "Let us wait until Monday.")
    world.work()
    assert (pull.state, world.ticket.stage, sent(world, "enablePullRequestAutoMerge")) == ("open", "person/review", 1)

    world.repository.commit(pull.head, {"NOTES": "Mine\n"}, author=world.alice)
    review(world, pull, "bob")
    assert pull.auto_merge_by == merger


@pytest.mark.slow
def test_colleagues_push_withdraws_it_and_a_draft_or_200_lines_keep_it_off(world, pull, merger):
    def push(lines):
        world.repository.commit(pull.head, {"NOTES": "Mine\n" * (lines - 2)}, author=world.alice)
        world.work()

    world.repository.protection = Protection(checks=["tests"])
    review(world, pull, "bob")
    assert pull.auto_merge_by == merger
    push(200)
    assert pull.auto_merge_by is None
    review(world, pull, "bob")
    assert pull.auto_merge_by is None

    push(199)
    pull.draft = True
    review(world, pull, "bob")
    assert (pull.auto_merge_by, world.ticket.stage == "person/review") == (None, False)
    world.github.deliver(pull.mark_ready(world.alice))
    world.work()
    assert (pull.auto_merge_by, world.ticket.stage, len(world.said)) == (merger, "person/review", 1)


@pytest.mark.slow
def test_where_the_protection_cannot_be_read_no_writers_approval_may_be_stale(world, pull, merger):
    world.github.fail("POST", "/graphql", 501, times=None, containing="reviewDecision")
    world.github.fail("GET", "/rules/", 404, times=None)
    world.repository.protection = Protection(approvals=2, checks=["tests"])
    world.repository.collaborators[world.alice] = "write"
    review(world, pull, "bob")
    world.repository.commit(pull.head, {"NOTES": "Mine\n"}, author=world.alice)
    review(world, pull, "alice")
    assert pull.auto_merge_by is None
    review(world, pull, "bob")
    assert (pull.auto_merge_by, [need.kind for need in needs_a_person.needs()]) == (merger, ["review"])


@pytest.mark.slow
def test_push_waits_until_auto_merge_is_withdrawn(world, pull, merger, monkeypatch):
    monkeypatch.setattr("executor.tools.publish.outcome.WAIT_SECONDS", 0)
    world.repository.protection = Protection(checks=["tests"])
    review(world, pull, "alice")
    approved = pull.head_sha
    world.github.fail("POST", "/graphql", 502, times=None)
    world.play(*FIX, AMEND, PUBLISH, READY)
    world.repository.ci.run(approved, "tests", "failure")
    world.work()
    world.later()
    assert (pull.auto_merge_by, world.repository.head(pull.head)) == (merger, approved)

    world.github.clear_faults()
    world.later()
    world.repository.ci.run(pull.head_sha, "tests", "success")
    world.work()
    assert (pull.auto_merge_by, pull.head_sha == approved, pull.state) == (None, False, "open")


def test_refused_merge_reaches_the_queue_and_is_not_repeated(world, pull):
    world.github.fail("POST", "/graphql", 403, times=None, message="Resource not accessible")
    review(world, pull, "alice")
    reread(world)
    labels = sorted(need.label for need in needs_a_person.needs())
    assert (labels, pull.state, len(world.said)) == (["Auto-merge not changed", "Awaiting review"], "open", 1)


@pytest.mark.slow
def test_someone_elses_pull_request_is_pushed_to_and_never_merged(world, merger):
    world.repository.commit("theirs", {"NOTES": "Mine\n"}, author=world.alice)
    pull = world.repository.open_pull(world.alice, "Notes", head="theirs")
    pull.comment(world.alice, "@acme-agent please fix the typo")
    world.work()
    review(world, pull, "bob")
    assert (world.ticket.stage, pull.state, sent(world, "AutoMerge")) == ("person/review", "open", 0)
    assert not [request for request in world.github.writes if "reviewers" in request.path]


@pytest.mark.slow
def test_pull_request_leaves_the_merge_queue_with_its_approval_and_on_a_stop(world, pull, merger):
    world.repository.protection = Protection(checks=["tests"], queue=(queue := []))
    review(world, pull, "bob")
    world.repository.ci.run(pull.head_sha, "tests", "success")
    world.work()
    assert (queue, pull.auto_merge_by) == ([pull], None)
    review(world, pull, "bob", "CHANGES_REQUESTED")
    assert queue == []

    world.repository.protection.allows_auto_merge = False
    review(world, pull, "bob")
    assert queue == [pull]
    world.github.drop("POST", "/graphql$", after=True, containing="dequeuePullRequest")
    operator_actions.stop(world.ticket.id, by="alice")
    world.work()
    world.later()
    assert (queue, sent(world, "dequeuePullRequest"), needs_a_person.needs()) == ([], 2, [])


@pytest.mark.slow
def test_without_auto_merge_the_second_account_merges_once_all_is_green(world, pull, merger):
    world.repository.protection = Protection(checks=["required"], allows_auto_merge=False)
    world.play(*FIX, READY)
    review(world, pull, "bob")
    for conclusion in (None, "failure", "success"):
        world.repository.ci.run(pull.head_sha, "optional", conclusion)
        reread(world)
        assert ([need.kind for need in needs_a_person.needs()], pull.state) == (["review"], "open")
    world.repository.ci.run(pull.head_sha, "required", "success")
    world.work()
    [merge] = world.github.requests_to("PUT", "/merge$")
    assert (merge.json["sha"], pull.merged_by, needs_a_person.needs()) == (pull.head_sha, merger, [])


@pytest.mark.slow
def test_head_with_a_new_failure_is_not_merged_nor_one_that_is_still_to_be_verified(world, merger):
    configure('sources.widgets.verify = ["! grep -q TODO greet.sh"]')
    world.run(*FIX)
    [pull] = world.repository.pulls
    for text, state in [("echo TODO\n", "open"), ("echo Hi\n", "closed")]:
        world.repository.commit(pull.head, {"greet.sh": text}, author=world.alice)
        pull.add_review(world.github.user("bob"), "APPROVED")
        world.work("short")
        assert (pull.state, sent(world, "AutoMerge")) == ("open", 0)
        world.work()
        assert pull.state == state
