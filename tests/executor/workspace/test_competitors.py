"""Someone else's pull request for the same issue, and someone else's branch of the Ticket's name."""

import pytest

from sources.github.forge.others_pull_requests import closes
from tests.support.model_scripts import COMMIT, FIX, PUBLISH, READY


def compete(world, body="Fixes #1", by=None, branch="theirs"):
    world.repository.commit(branch, {"theirs": ""})
    return world.repository.open_pull(by or world.alice, "Their fix", body, head=branch)


@pytest.mark.parametrize(
    "text", ["Fixes #12", "closed: #12.", "Resolves ACME/widgets#12", "fix https://github.com/acme/widgets/issues/12"]
)
def test_text_that_closes_the_issue(text):
    assert closes(text, "acme/widgets", "12")


@pytest.mark.parametrize(
    "text", ["See #12", "Fixes #123", "Fixes acme/other#12", "`Fixes #12`", "<!-- Fixes #12 -->", "Prefixes #12"]
)
def test_text_that_does_not(text):
    assert not closes(text, "acme/widgets", "12")


@pytest.mark.slow
def test_explicit_work_asks_once_before_it_spends_and_goes_on_after_an_answer(world):
    world.request()
    theirs = compete(world)
    world.work()
    [said] = world.said
    assert theirs.html_url in said
    assert (world.ticket.stage, world.worker_calls) == ("person/answer", [])
    world.write("Yes, theirs is stale.")
    assert (world.ticket.stage, len(world.said), len(world.repository.pulls)) == ("person/review", 2, 2)


@pytest.mark.slow
def test_competitor_that_comes_during_the_work_holds_the_first_publish(world):
    def colleague_is_faster(call):
        compete(world)
        return COMMIT

    assert world.run(colleague_is_faster, PUBLISH, PUBLISH, READY).stage == "person/answer"
    assert world.repository.branches() == ["main", "theirs"]
    world.write("Go on.")
    assert (world.ticket.stage, len(world.said), len(world.repository.pulls)) == ("person/review", 2, 2)


def test_inferred_work_drops_in_silence(world):
    world.report_unasked("evals")
    compete(world)
    world.work()
    assert (world.ticket.outcome, world.worker_calls, world.github.writes) == ("dropped", [], [])


@pytest.mark.slow
def test_mention_our_own_and_a_failed_look_up_stop_nothing_and_a_taken_branch_is_not_adopted(world):
    ticket = world.accept()
    mention = compete(world, "Related to #1")
    earlier = compete(world, by=world.github.agent, branch=f"superagent/{ticket.name}")
    head = earlier.head_sha
    world.github.fail("GET", "/pulls$", 403, message="Resource not accessible by integration")
    world.play(*FIX)
    world.work()
    *others, ours = world.repository.pulls
    assert (others, earlier.title, earlier.head_sha) == ([mention, earlier], "Their fix", head)
    assert (ours.head, world.ticket.stage) == (f"{earlier.head}-2", "person/review")
    assert world.repository.bare.commits_between("main", ours.head) == 1
