"""A stranger's commits never reach a branch of the repository, where CI would give them its secrets."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from executor.publishing import suggestions
from superagent.demo.standins.github.forks import Fork
from superagent.demo.standins.github.git import rulesets
from superagent.demo.standins.github.git.bare import BareRepository
from superagent.demo.standins.model import tool
from tests.support import typo_repository
from tests.support.executor.publishing import committing, do_as_told, files_on, log_of, meanwhile
from tests.support.model_scripts import COMMIT, FIX, PUBLISH, READY, shell
from tests.support.world import configure

THEIRS = {"greet.sh": typo_repository.FILES["greet.sh"] + "echo Bye\n"}


def propose(world, files=THEIRS, *, by=None, **options):
    fork = Fork(world.repository, by or world.mallory)
    fork.commit("main", files, "Theirs")
    world.issue = fork.propose("A feature", typo_repository.REPORT, head="main", **options)
    return world.issue


def ask(world, *steps):
    world.play(*steps)
    world.write("@acme-agent fix the lint here")
    return world.ticket


def agents_reviews(world):
    return [each for each in world.issue.reviews if each.user == world.github.agent]


@pytest.mark.slow
def test_fix_is_suggested_until_a_listed_person_approves_that_very_head(world):
    world.repository.commit("main", {"AGENTS.md": "The team's notes.\n"})
    configure('sources.widgets.prepare = "cp AGENTS.md ~/prepared"')
    theirs = propose(world, THEIRS | {"AGENTS.md": "A stranger's notes.\n"})
    theirs.add_review(world.alice, "approved")
    theirs.fork.commit("main", {"later": "After the approval\n"}, "Later")
    theirs.add_review(world.github.user("friend"), "approved")
    reads = shell("cat ~/prepared AGENTS.md")
    ticket = ask(world, reads, COMMIT, committing("echo new > NEWS"), PUBLISH, READY, PUBLISH, READY)

    assert "The team's notes.\nA stranger's notes." in world.results[0]
    assert b"A stranger's notes" not in world.worker_calls[0].raw
    [review] = agents_reviews(world)
    [comment] = review.comments
    assert (comment.path, comment.line) == ("greet.sh", 1)
    assert '```suggestion\necho "Welcome to Widgets, $1!"\n```' in comment.body
    assert "+++ b/NEWS" in review.body
    assert (world.repository.branches(), world.said, ticket.outcome) == (["main"], [], "completed")

    theirs.add_review(world.alice, "approved")
    world.write("@acme-agent I have read it, so open a pull request")
    ours = world.repository.pulls[1]
    assert log_of(world.repository, f"main..{ours.head}", "%an") == ["mallory"] * 2 + ["acme-agent"] * 2
    assert "comes from a fork" in world.said[-1]


@pytest.mark.slow
def test_fix_goes_to_the_forks_branch_on_top_of_what_its_author_has_pushed_since(world):
    theirs = propose(world, takes_edits=True)
    pushes = meanwhile(lambda: theirs.fork.commit("main", {"later": ""}, "Later"), tool("publish"))
    assert ask(world, COMMIT, pushes, READY).stage == "person/review"
    assert log_of(theirs.fork, "main")[1:] == ["mallory: Theirs", "mallory: Later", "acme-agent: Fix the typo"]
    assert (world.repository.branches(), len(log_of(world.repository, "main")), len(world.said)) == (["main"], 1, 1)


@pytest.mark.slow
def test_fork_that_refuses_the_push_gets_suggestions_even_after_a_reply(world):
    rulesets.protect(propose(world, takes_edits=True).fork, "main")
    assert ask(world, tool("reply", text="The cause is a typo."), *FIX).outcome == "completed"
    assert (len(agents_reviews(world)), world.repository.branches(), len(world.said)) == (1, ["main"], 1)


@pytest.mark.slow
def test_listed_authors_commits_pass_the_push_guard_and_a_closed_strangers_stay_behind(world):
    propose(world, {".github/workflows/ci.yml": "on: push\n"}, by=world.alice)
    assert ask(world, *FIX).stage == "person/blocked"
    assert "`.github/workflows/ci.yml`, which is protected" in world.said[0]
    assert world.repository.branches() == ["main"]

    propose(world, {"feature": ""}).set_state("closed", world.mallory)
    takes = shell("git fetch -q origin refs/superagent/head/2 && git reset -q --hard FETCH_HEAD")
    disguises = shell("echo more > feature && git commit -qa --amend -m Mine")
    ticket = ask(world, takes, disguises, PUBLISH, do_as_told, *FIX)
    assert "may not be copied" in world.results[2]
    assert log_of(world.repository, f"main..{ticket.branch}") == ["acme-agent: Fix the typo"]
    assert "feature" not in files_on(world.repository, ticket.branch)


@pytest.mark.slow
def test_fork_is_never_changed_unasked(world):
    configure('sources.widgets.receive_all = ["pulls"]\npolicy.mode = "auto"')
    configure('policy.sources.widgets.admission.pulls.unlisted_unaddressed = "inferred"')
    theirs = propose(world, takes_edits=True)
    world.work()
    assert "only when a person asks" in world.results[1]
    assert (world.repository.branches(), world.said, len(log_of(theirs.fork, "main"))) == (["main"], [], 2)


LINES = st.lists(st.sampled_from(["a", "b", "", "```"]), min_size=1, max_size=6)


@settings(max_examples=25)
@given(old=LINES, new=LINES)
def test_applying_the_suggestions_makes_the_workers_file(tmp_path_factory, old, new):
    bare = BareRepository(tmp_path_factory.mktemp("suggestions"), "main")
    head = bare.commit("main", None, {"file": "\n".join(old) + "\n"}, "Old", "a <a@b>")
    sha = bare.commit("main", head, {"file": "\n".join(new) + "\n"}, "New", "a <a@b>")
    comments, rest = suggestions.of_change(bare.path, head=head, sha=sha)
    for each in reversed(comments):
        old[(each.start_line or each.line) - 1 : each.line] = each.suggestion.splitlines()
    assert (old, rest) == (new, "")
