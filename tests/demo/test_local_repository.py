"""What `try` takes from a repository, and what it leaves there."""

import pytest

from superagent.demo.standins.github.git.bare import BareRepository
from superagent.demo.try_command.local_repository import BASE, LocalRepository
from tests.support.user_repository import commit, git, new_repository, state_of

BRANCH = "superagent/修复-1"


@pytest.fixture
def origin(tmp_path):
    origin = new_repository(tmp_path / "origin", {"a.txt": "old\n"})
    commit(origin, {"a.txt": "new\n"})
    return origin


def round_trip(path, tmp_path):
    """Make two commits on a clone of the copy, and take them back. Returns their branch."""
    local, bare = LocalRepository(path), BareRepository(tmp_path / "copy.git", BASE)
    local.copy_to(bare.path)
    git(tmp_path, "clone", "--no-local", bare.path, "work")
    commit(tmp_path / "work", {"b.txt": "one\n"})
    commit(tmp_path / "work", {"c.txt": "two\n"})
    git(tmp_path / "work", "push", "origin", f"HEAD:refs/heads/{BRANCH}")
    return local.take_branch(bare.path, BRANCH, bare.heads()[BRANCH])


@pytest.mark.slow
@pytest.mark.parametrize("option", ["--no-local", "--depth=1", "--filter=blob:none", "--bare"])
def test_commits_land_on_top_of_head_in_any_kind_of_clone(origin, tmp_path, option):
    git(origin, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", option, origin.as_uri(), clone := tmp_path / "clone")
    assert round_trip(clone, tmp_path) == BRANCH
    assert git(clone, "log", "--format=%s", f"HEAD..{BRANCH}") == "Write c.txt\nWrite b.txt"
    assert git(clone, "rev-parse", f"{BRANCH}~2") == git(clone, "rev-parse", "HEAD")
    git(clone, "fsck")


def test_looking_for_uncommitted_changes_runs_no_file_system_monitor(origin, tmp_path):
    (hook := tmp_path / "monitor").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    hook.chmod(0o755)
    git(origin, "config", "core.fsmonitor", hook)
    assert (LocalRepository(origin).has_uncommitted_changes, (tmp_path / "ran").exists()) == (False, False)


def test_detached_worktree_is_found_from_a_folder_inside_it(origin, tmp_path):
    git(origin, "worktree", "add", "--detach", tree := tmp_path / "tree", "HEAD^")
    (tree / "folder").mkdir()
    assert git(origin, "show", f"{round_trip(tree / 'folder', tmp_path)}:a.txt") == "old"


@pytest.mark.parametrize(("taken", "given"), [(BRANCH, f"{BRANCH}-2"), ("superagent", "superagent-修复-1")])
def test_no_branch_is_moved_and_no_hook_runs(origin, tmp_path, taken, given):
    git(origin, "switch", "--create", taken)
    (hook := origin / ".git/hooks/reference-transaction").write_text("#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    before, head = state_of(origin), git(origin, "rev-parse", "HEAD")
    assert round_trip(origin, tmp_path) == given
    assert (state_of(origin), git(origin, "rev-parse", taken)) == (before, head)
