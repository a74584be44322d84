"""Only the worker's own commits go out, on what the repository holds now."""

import pytest

from executor.directories import TicketDirectory, discard
from superagent.demo.standins.github.git import rulesets
from superagent.demo.standins.model import tool
from tests.support.executor.credentials import TOKEN
from tests.support.executor.publishing import committing, do_as_told, files_on, log_of, meanwhile
from tests.support.model_scripts import ASK, COMMIT, FIX, PUBLISH, READY, shell
from tests.support.world import configure

pytestmark = pytest.mark.slow

AGAIN = tool("publish")
OURS = "acme-agent: Fix the typo"


def reword(message):
    return shell(f"git commit -q --amend -m '{message}'")


def leak(world):
    """Put a token on the default branch. Returns the act that purges it and pushes something else."""
    clean = world.repository.head("main")
    world.repository.commit("main", {".env": TOKEN}, "Leak", author=world.alice)

    def purge():
        world.repository.force_push("main", clean)
        world.repository.commit("main", {"later": "Later\n"}, "Later", author=world.alice)

    return purge


def assert_clean(world, commits=(OURS,)):
    [pull] = world.repository.pulls
    assert log_of(world.repository, f"main..{pull.head}") == list(commits)
    assert files_on(world.repository, pull.head) & {".env", "later"} == {"later"}
    assert world.ticket.stage == "person/review"


def test_purged_commit_stays_away_even_if_another_branch_has_it_or_the_worker_rebases_it(world):
    purge = leak(world)
    world.repository.commit("stale", {"other": ""})
    rebases = shell("git reset -q --hard $(cat ~/old) && git rebase origin/main && ls -a")
    world.run(COMMIT, shell("git rev-parse HEAD > ~/old"), meanwhile(purge, PUBLISH), rebases, AGAIN, READY)
    assert "left out" in world.results[2]
    assert ".env" in world.results[3]
    assert_clean(world)


def test_push_that_had_to_wait_is_checked_again_and_a_conflict_wakes_the_worker(world):
    purge = leak(world)
    resolves = shell("git rm -q .env; GIT_EDITOR=true git rebase --continue")
    told = lambda call: shell(call.text.rpartition("Run `")[2].partition("`")[0])  # noqa: E731
    world.play(COMMIT, committing("echo more > .env"), PUBLISH, READY, told, resolves, AGAIN, READY)
    world.accept()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("executor.tools.publish.outcome.WAIT_SECONDS", 0)
        world.work("turns")
    purge()
    world.work()
    assert_clean(world)
    assert len(world.said) == 1


def test_published_branch_loses_what_its_base_has_lost(world):
    purge = leak(world)
    world.run(*FIX, committing("touch more"), AGAIN, READY)
    purge()
    world.write("@acme-agent one more change")
    assert_clean(world, [OURS, "acme-agent: Change"])


def test_commit_that_a_maintainer_removed_stays_away(world):
    def remove_last():
        world.repository.force_push(branch, f"{branch}~")

    world.run(
        *(COMMIT, committing("touch unwanted", "touch other"), PUBLISH, reword("Other"), AGAIN, READY),
        *(shell("ls"), committing("touch second"), AGAIN),
        *(committing("touch third"), meanwhile(remove_last, AGAIN), READY),
    )
    branch = world.ticket.branch
    remove_last()
    remove_last()
    world.write("@acme-agent something else, please")
    assert "unwanted" not in world.results[6]
    assert "Take what is gone as unwanted" in world.worker_calls[6].text
    assert files_on(world.repository, branch) & {"unwanted", "second", "third"} == {"third"}


def test_commits_go_on_top_of_a_colleagues_and_a_conflict_comes_with_its_remedy(world):
    def fetch_fails():
        world.github.fail("GET", "info/refs")

    def pushes(files):
        return lambda: world.repository.commit(world.repository.pulls[0].head, files, "Hers", author=world.alice)

    ticket = world.run(
        *(COMMIT, PUBLISH, committing("touch first"), meanwhile(fetch_fails, AGAIN), committing("touch ours")),
        meanwhile(pushes({".github/workflows/ci.yml": "A colleague's\n"}), AGAIN),
        *(committing("echo ours > notes"), meanwhile(pushes({"notes": "hers\n"}), AGAIN), do_as_told),
        *(committing("echo both > notes"), AGAIN, READY),
    )
    assert log_of(world.repository, f"main..{ticket.branch}")[:4] == [
        OURS,
        "acme-agent: Change",
        "alice: Hers",
        "acme-agent: Change",
    ]
    assert log_of(world.repository, f"main..{ticket.branch}").count("alice: Hers") == 2
    assert "my commits conflict" in world.results[7]
    assert (world.repository.read(ticket.branch, "notes"), ticket.stage) == ("both\n", "person/review")


def test_agent_rewords_and_signs_off_its_own_branch_but_never_a_shared_one(world):
    world.run(
        *(COMMIT, PUBLISH, reword("fix: one"), AGAIN, reword("fix: two"), AGAIN, READY),
        *(AGAIN, READY),
        *(reword("fix: hers"), AGAIN, shell("git reset -q --hard HEAD~"), reword("fix: three"), AGAIN, READY),
    )
    branch = world.ticket.branch
    assert log_of(world.repository, f"main..{branch}") == ["acme-agent: fix: two"]

    configure("sources.widgets.sign_off = true")
    discard(TicketDirectory(world.ticket.id).root)
    world.write("@acme-agent please sign off")
    signed = "Signed-off-by: acme-agent <acme-agent@users.noreply.github.com>"
    assert log_of(world.repository, f"main..{branch}", "%B") == ["fix: two", "", signed, ""]

    hers = world.repository.commit(branch, {"hers": ""}, author=world.alice)
    world.write("@acme-agent reword it again")
    assert (world.repository.head(branch), world.ticket.stage) == (hers, "person/blocked")
    assert all("commits that are not from this work" in each for each in (world.results[-4], world.said[-1]))


def test_commit_of_the_base_is_not_published_again_under_the_agents_name(world):
    world.repository.commit("main", {"hers": ""}, "Hers", author=world.alice)
    ticket = world.run(
        shell("touch ours && git add ours && git commit -q --amend --no-edit"), PUBLISH, do_as_told, *FIX
    )
    assert "may not be copied" in world.results[1]
    assert log_of(world.repository, f"main..{ticket.branch}") == [OURS]


def test_pull_request_goes_into_the_renamed_default_branch_with_its_newer_workflows(world):
    world.as_app()
    rulesets.deny_workflows(world.repository)
    world.run(COMMIT, ASK, PUBLISH, READY)
    world.repository.rename_branch("main", "trunk")
    world.repository.commit("trunk", {".github/workflows/ci.yml": "on: push\n"})
    world.write("The first one.")
    [pull] = world.repository.pulls
    assert (pull.base, world.ticket.stage) == ("trunk", "person/review")
    assert log_of(world.repository, f"trunk..{pull.head}", "%s") == ["Fix the typo", "Merge branch 'trunk'"]


def test_new_app_token_that_git_does_not_know_yet_is_tried_again(world, monkeypatch):
    def lag(method, path):
        world.github.fail(method, path, 404, message="Repository not found.")

    monkeypatch.setattr("executor.tools.publish.outcome.WAIT_SECONDS", 0)
    world.as_app()
    lag("GET", "info/refs")
    world.run(COMMIT, PUBLISH, READY)
    assert (world.ticket.stage, world.said) == ("working/queued", [])
    world.later("turns")
    world.github.fail("GET", "info/refs", 404, times=2, message="Repository not found.")
    for _ in range(3):
        world.later()
    assert (world.ticket.stage, len(world.said)) == ("person/review", 1)
