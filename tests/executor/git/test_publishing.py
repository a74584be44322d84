"""What leaves the sandbox, and what is kept back."""

import pytest

from superagent.demo.standins.model import tool
from tests.support.executor.publishing import WORKFLOW, assert_kept_back, committing
from tests.support.model_scripts import ASK, COMMIT, FIX, PUBLISH, READY, shell
from tests.support.world import configure

ODD_WORKFLOW = r"""mkdir -p .github/workflows && touch .github/workflows/$'"caf\xe9\n.yml'"""


def test_commits_are_pushed_exactly_as_committed_under_the_agents_name(world):
    odd_files = r"""cp greet.sh copy.sh; chmod +x copy.sh; ln -s /etc/passwd link; touch '"quoted"' $'caf\xe9'"""
    world.run(committing(odd_files), shell("git rev-parse HEAD"), PUBLISH, READY)
    [pull] = world.repository.pulls
    assert world.repository.head(pull.head) == world.results[1].split()[-1]
    listing = world.repository.bare.git("ls-tree", "-z", pull.head).split("\0")
    modes = {entry.partition("\t")[2]: entry[:6] for entry in listing}
    assert [modes[name] for name in ("copy.sh", "link", '"quoted"', "caf\udce9")] == [
        "100755",
        "120000",
        *["100644"] * 2,
    ]
    assert world.repository.bare.git("log", "-1", "--format=%an %cn", pull.head).split() == ["acme-agent"] * 2
    assert pull.html_url in world.results[2]


def test_worker_cannot_choose_the_branch_or_push_by_itself(world):
    main = world.repository.head("main")
    world.run(shell("git checkout -q main"), COMMIT, shell("git push origin HEAD:main"), PUBLISH, READY)
    assert not world.results[2].startswith("Exit code 0")
    assert world.repository.head("main") == main
    assert world.repository.pulls[0].head == f"superagent/{world.ticket.name}"


def test_hooks_and_configuration_of_the_clone_never_run_on_the_host(world, tmp_path):
    trap = f"touch {tmp_path}/ran"
    hooks = f"for each in pre-push reference-transaction; do echo '{trap}; true' > .git/hooks/$each; done"
    config = f"git config core.fsmonitor '{trap}; false'; git config uploadpack.packObjectsHook '{trap}'"
    world.run(COMMIT, shell(f"{hooks}; chmod +x .git/hooks/*; {config}"), PUBLISH, READY)
    assert len(world.repository.pulls) == 1
    assert not (tmp_path / "ran").exists()


def test_no_secret_is_anywhere_on_the_work_volume_or_in_a_prompt(world, settings):
    world.run(*FIX)
    files = [file for file in settings.WORK_DIRECTORY.rglob("*") if file.is_file()]
    everything = b"".join([*(file.read_bytes() for file in files), *(call.raw for call in world.model.calls)])
    assert b"Welcome" in everything
    for secret in (world.github.token, world.github.webhook_secret, world.model.api_key):
        assert secret.encode() not in everything


@pytest.mark.slow
@pytest.mark.parametrize(
    "commands",
    [[WORKFLOW], [WORKFLOW, "git rm -qr .github"], ["ln -s elsewhere .github"], [ODD_WORKFLOW]],
    ids=["added", "added and removed", "its directory made a link", "an odd name"],
)
def test_change_under_a_protected_path_is_kept_but_not_pushed(world, commands):
    world.run(committing(*commands), PUBLISH, READY)
    assert_kept_back(world, "protected_paths")


def test_change_hidden_in_a_merge_is_seen(world):
    side = "git checkout -qb side && git commit -q --allow-empty -m Side && git checkout -q -"
    world.run(shell(side), COMMIT, committing(f"git merge -q --no-commit side; {WORKFLOW}"), PUBLISH, READY)
    assert_kept_back(world, "protected_paths")


def test_team_chooses_what_is_protected(world):
    configure('sources.widgets.protected_paths = ["greet.sh"]')
    world.run(committing(WORKFLOW), PUBLISH, COMMIT, PUBLISH, READY)
    assert world.results[1].startswith("Published")
    assert "`greet.sh`, which is protected" in world.results[3]


@pytest.mark.slow
def test_merging_the_default_branch_brings_no_blame_for_its_changes(world):
    world.run(COMMIT, ASK, shell("git merge --no-edit origin/main"), PUBLISH, READY)
    world.repository.commit("main", {".github/workflows/ci.yml": "on: push\n"})
    world.issue.comment(world.alice, "Bring it up to date.")
    world.work()
    assert world.repository.read(world.repository.pulls[0].head, ".github/workflows/ci.yml") == "on: push\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    "leak",
    ["echo {0} > .env && git add -A && git commit -qm Add && git rm -q .env", "git commit -q --allow-empty -m {0}"],
    ids=["added and removed", "in a message"],
)
def test_secret_in_any_commit_is_not_pushed(world, leak):
    world.run(shell(leak.format(world.github.token)), *FIX)
    assert_kept_back(world, "secrets")


def test_malformed_commit_is_refused(world):
    tree = r"(printf '100644 .git\0'; git rev-parse HEAD:greet.sh | perl -ne 'print pack(q(H40), $_)')"
    commit = f"git commit-tree -p HEAD -m Bad $({tree} | git hash-object -t tree -w --stdin --literally)"
    world.run(shell(f"git update-ref HEAD $({commit})"), PUBLISH, READY)
    assert_kept_back(world, "git refused")


def test_file_that_belongs_in_lfs_is_kept_back_with_the_reason(world):
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 1\n"
    world.repository.commit("main", {"art/.gitattributes": "*.png filter=lfs -text\n", "art/old.png": pointer})
    moves = "git mv art/old.png art/moved.png && echo raw > elsewhere.png"
    world.run(committing(moves, "echo raw too > 'art/new logo.png'"), PUBLISH, READY)
    assert_kept_back(world, "sends `art/new logo.png` to Git LFS")


def test_uncommitted_work_is_not_reported_as_ready(world):
    world.run(shell("echo more >> greet.sh"), PUBLISH, READY)
    assert "Commit your changes" in world.results[1]
    assert_kept_back(world, "never committed")


@pytest.mark.slow
def test_worker_that_rewrites_its_commits_without_the_credential_can_publish(world):
    leak = committing("echo ghp_$(echo made up | sha1sum | cut -c-36) > .env")
    rewrite = shell("git reset -q --soft HEAD~ && git rm -qf .env")
    world.run(leak, PUBLISH, rewrite, *FIX)
    assert "`.env` holds what looks like a GitHub token" in world.results[1]
    assert world.repository.bare.commits_between("main", world.ticket.branch) == 1
    assert world.ticket.stage == "person/review"


@pytest.mark.slow
def test_what_was_kept_back_does_not_drown_later_answers(world):
    answer = tool("report", status="ready", summary="Left it out.")
    world.run(*FIX, committing(WORKFLOW), PUBLISH, READY, shell("git reset -q --hard HEAD~"), answer)
    for text in ["@acme-agent add CI", "Leave it out, then."]:
        world.issue.comment(world.alice, text)
        world.work()
    assert "Left it out." in world.said[-1]
    assert world.ticket.stage == "person/review"


def test_publish_works_after_an_earlier_one_was_killed_while_it_bundled(world):
    ticket = world.run(shell("touch /exchange/commits.bundle.lock"), COMMIT, PUBLISH, READY)
    assert ticket.stage == "person/review"
