"""The repository of a Ticket's commits, which its turn and the sender of its pushes use at the same time."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from executor.git.bundle import borrow_from
from executor.git.command import resolve
from superagent.work.lease import RowlessLease
from tests.support.user_repository import git, new_repository


@pytest.fixture
def upstream(tmp_path):
    return new_repository(tmp_path / "upstream", {"a": "1\n"})


def test_many_may_create_it_and_read_the_mirror_through_it_at_once(tmp_path, upstream):
    head = git(upstream, "rev-parse", "HEAD")

    def read(number):
        borrow_from(kept := tmp_path / f"kept-{number // 8}.git", upstream / ".git", RowlessLease("test"))
        return resolve(kept, head)

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(read, range(64))) == {head}


def test_creation_that_crashed_halfway_is_finished(tmp_path, upstream):
    (kept := tmp_path / "kept.git").mkdir()
    (kept / "config.lock").touch()
    borrow_from(kept, upstream / ".git", RowlessLease("test"))
    assert resolve(kept, git(upstream, "rev-parse", "HEAD"))
