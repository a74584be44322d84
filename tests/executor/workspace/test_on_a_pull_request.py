"""Requests that are made on someone's pull request."""

import re

import pytest

from superagent.core.ports.forge import Contribution, PullState
from superagent.core.tickets.models import Ticket
from superagent.core.tickets.turn.push_target import target_for
from superagent.demo.standins.github.git import rulesets
from tests.support import typo_repository
from tests.support.model_scripts import ANSWER, COMMIT, FIX, PUBLISH, READY, shell
from tests.support.world import configure

ODD_NAME = "#1-x/a@b+c,f(x)"


def alices_pull(world, branch="feature", **options):
    world.repository.commit(branch, {"feature": "Alice's\n"}, author=world.alice)
    world.issue = world.repository.open_pull(world.alice, "A feature", typo_repository.REPORT, head=branch, **options)
    return world.issue


def ask(world, *steps):
    world.play(*steps)
    world.write("@acme-agent please fix this")
    return world.ticket


def authors(world, commits):
    return world.repository.bare.git("log", "--format=%an", commits).split()


@pytest.mark.parametrize(
    ("branch", "facts", "inferred", "base", "pushes"),
    [
        *[(name, {}, False, "release/1", True) for name in ("#1-x", "a@b", "a+b", "a,b", "f(x)", "release-notes")],
        *[(name, {}, False, name, False) for name in ("ours", "develop", "release/2", "release-2.1")],
        ("feature", {"is_protected": True}, False, "feature", False),
        ("feature", {}, True, "feature", False),
        ("", {}, False, "release/1", False),
        ("feature", {"state": PullState.CLOSED}, False, "release/1", False),
    ],
)
def test_where_the_commits_go(branch, facts, inferred, base, pushes):
    pull = Contribution(**{"state": PullState.OPEN, "base": "release/1", "ref": "", "branch": branch} | facts)
    target = target_for(pull, default_branch="ours", is_inferred=inferred)
    assert (target.base_branch, target.pull_branch) == (base, branch if pushes else "")
    assert bool(target.why_separate) is not pushes


@pytest.mark.slow
def test_tickets_push_to_a_colleagues_draft_and_leave_it_theirs(world):
    world.repository.commit("release/1", {"version": "1\n"})
    pull = alices_pull(world, ODD_NAME, base="release/1", draft=True)
    head = pull.head_sha
    world.github.drop("POST", "git-receive-pack", after=True)
    first = ask(world, lambda call: shell(re.search("`(git diff [^`]*)`", call.text)[1]), *FIX)
    assert "+Alice's" in world.results[0]
    assert (first.base_sha, first.base_branch, first.stage) == (head, "release/1", "person/review")
    assert not first.pull_request.opened_by_agent
    [said] = world.said
    assert "I pushed my commits to the pull request's own branch" in said

    world.write("@acme-agent stop")
    ask(world, shell("git commit -q --allow-empty -m More"), PUBLISH, READY)
    assert authors(world, f"main..{ODD_NAME}") == ["acme-agent", "acme-agent", "alice"]
    assert (world.repository.pulls, pull.title, pull.body, pull.draft) == (
        [pull],
        "A feature",
        typo_repository.REPORT,
        True,
    )
    world.github.deliver(pull.mark_ready(world.alice) + pull.merge(world.alice))
    world.work()
    assert [ticket.outcome for ticket in Ticket.objects.order_by("id")] == ["stopped", "merged"]


@pytest.mark.slow
def test_question_pushes_nothing_and_a_change_after_the_pull_request_closed_goes_beside_it(world):
    pull = alices_pull(world)
    head = pull.head_sha
    assert ask(world, ANSWER, *FIX).outcome == "completed"
    assert not [each for each in world.github.writes if "git-receive-pack" in each.path]
    world.github.deliver(pull.set_state("closed", world.alice))
    world.write("@acme-agent then please fix it")
    ours = world.repository.pulls[1]
    assert (world.repository.head("feature"), ours.base) == (head, "main")
    assert "because the original is closed" in world.said[-1]


@pytest.mark.slow
def test_commit_that_its_author_took_back_is_not_pushed_again(world):
    world.repository.commit("feature", {"kept": ""}, author=world.alice)
    alices_pull(world)

    def alice_takes_it_back(call):
        world.repository.bare.git("update-ref", "refs/heads/feature", "feature~")
        return COMMIT

    assert ask(world, alice_takes_it_back, PUBLISH, READY).stage == "person/review"
    assert authors(world, "main..feature") == ["acme-agent", "alice"]


@pytest.mark.slow
@pytest.mark.parametrize("why", ["protected", "inferred"])
def test_branch_that_may_not_be_pushed_to_gets_a_pull_request_of_its_own(world, why):
    if why == "inferred":
        configure('sources.widgets.receive_all = ["pulls"]\npolicy.mode = "auto"')
    head = alices_pull(world, ODD_NAME).head_sha
    if why == "protected":
        rulesets.protect(world.repository, ODD_NAME)
        world.issue.comment(world.alice, "@acme-agent please fix this")
    world.work()
    ours = world.repository.pulls[1]
    assert (world.repository.head(ODD_NAME), ours.base, world.ticket.pull_request.opened_by_agent) == (
        head,
        ODD_NAME,
        True,
    )
    assert authors(world, f"{ODD_NAME}..{ours.head}") == ["acme-agent"]
