"""How many git commands the host runs, and when it maintains its repositories."""

import pytest

from executor.directories import mirror_directory
from executor.git import copies, mirror
from executor.git.command import git_bytes, present_in
from executor.git.destination import former_tips_of
from superagent.core.ports.forge import Remote
from superagent.work.lease import RowlessLease
from superagent.work.wake import wake
from tests.support.executor.clone import Clone
from tests.support.executor.credentials import made_up
from tests.support.executor.git_trace import GitTrace
from tests.support.model_scripts import FIX
from tests.support.user_repository import commit, git, new_repository


def add_loose_objects(repository, count):
    """Returns new objects to which no ref leads."""
    stream = "".join(
        f"blob\nmark :{number + 1}\ndata 8\n{number:08}\nget-mark :{number + 1}\n" for number in range(count)
    )
    loose = {"fastimport.unpackLimit": str(count + 1)}
    return git_bytes(repository, "fast-import", "--quiet", stdin=stream.encode(), config=loose).decode().split()


@pytest.mark.parametrize("count", [10, 500])
def test_many_test_tokens_cost_one_search_of_the_tree(tmp_path, monkeypatch, count):
    clone, tokens = Clone(tmp_path), [f"ghp_{made_up(36)}" for _ in range(count)]
    clone.commit({"tokens.py": "\n".join(tokens[:5]), "more\ntokens": "\0".join(tokens[5:])})
    clone.git("push", clone.mirror, "main")
    clone.commit({"tokens.py": "\n".join(tokens)})
    trace = GitTrace(tmp_path, monkeypatch)
    assert clone.objection() is None
    assert trace.commands["grep"] == 1

    clone.commit({"later.py": f"{tokens[0]} ghp_{made_up(36)} {tokens[1]}"})
    assert "`later.py` holds what looks like a GitHub token" in clone.objection()


def test_commits_of_one_second_are_compared_in_a_few_commands(tmp_path, monkeypatch):
    repository = new_repository(tmp_path / "repository", {"a": "1\n"})

    def series(branch):
        git(repository, "checkout", "-b", branch, "main")
        for number in range(6):
            commit(repository, {f"file{number}": f"{number}\n"})
            git(repository, "commit", "--amend", "--date=2020-01-01T00:00:00Z", "-m", f"{branch} {number}")
        return git(repository, "rev-list", "main..").split()

    originals, made = series("theirs"), series("copied")
    trace = GitTrace(tmp_path, monkeypatch)
    assert copies.originals_of(repository / ".git", made, originals) == dict(zip(made, originals, strict=True))
    assert trace.commands.total() <= 5


@pytest.mark.slow
def test_plain_request_runs_no_needless_command(world, settings, monkeypatch):
    world.run(*FIX)
    trace = GitTrace(settings.WORK_DIRECTORY, monkeypatch)
    world.run(*FIX)
    assert len(world.repository.pulls) == 2
    assert (trace.commands["init"], trace.commands["symbolic-ref"], trace.commands["maintenance"]) == (2, 0, 0)
    assert trace.commands.total() <= 80


def test_fetch_starts_no_maintenance(tmp_path, monkeypatch):
    upstream, copy = new_repository(tmp_path / "upstream", {"a": "1\n"}), tmp_path / "mirror.git"
    remote = Remote(url=str(upstream), username="", password="", default_branch="main")
    trace = GitTrace(tmp_path, monkeypatch)
    mirror.refresh(copy, remote, RowlessLease("test"))
    assert not trace.commands.keys() & {"maintenance", "gc"}


@pytest.mark.slow
def test_cleaning_packs_a_mirror_once_and_keeps_what_people_removed(world, settings, monkeypatch):
    origin = mirror_directory(world.run(*FIX).mandate.place_of_work)
    start, removed = git(origin, "rev-parse", "main", f"refs/heads/{world.ticket.branch}").split()
    git(origin, "update-ref", "-d", f"refs/heads/{world.ticket.branch}")
    for tip in (removed, start):
        git_bytes(origin, "update-ref", "refs/heads/main", tip)
    unreachable = {removed, *add_loose_objects(origin, 1_000)}
    (leftover := origin / "objects" / "pack" / "tmp_pack_of_a_killed_fetch").touch()

    trace = GitTrace(settings.WORK_DIRECTORY, monkeypatch)
    for _ in range(2):
        wake("clean", "volume")
        world.work()
    assert trace.commands["repack"] == 1
    assert (list(origin.glob("objects/??/*")), leftover.exists()) == ([], False)
    assert present_in(origin, unreachable) == unreachable
    assert removed in former_tips_of(origin, "main")
    assert world.run(*FIX).open_pull_request
