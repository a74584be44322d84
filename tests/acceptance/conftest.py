"""Real processes, driven only by their commands and over HTTP."""

import tempfile
from pathlib import Path

import pytest

from superagent.demo.configuration import github_tables, model_table
from superagent.demo.stack import Stack
from tests import typo
from tests.scripts import FIX, playing
from tests.servers import Redis


@pytest.fixture
def stack(tmp_path, postgres):
    """An installation that is not running. Its state directory's path is too long for a socket."""
    (directory := tmp_path / ("a directory " * 8)).mkdir()
    with Stack(directory, {"DATABASE_URL": postgres.new_database()} if postgres else {}) as stack:
        yield stack


@pytest.fixture
def shared_redis(stack):
    """The installation's REDIS_URL, in place of a private Redis."""
    with tempfile.TemporaryDirectory(dir="/tmp") as directory, Redis(Path(directory, "redis.sock")) as server:
        stack.environment["REDIS_URL"] = server.url
        yield server
        stack.stop()


@pytest.fixture
def serve(stack, github, model):
    """Start `serve` against the stand-ins. Returns an issue of alice's."""

    def serve(*steps):
        model.script = playing(*steps or FIX)
        repository = github.create_repository("acme/widgets", typo.FILES)
        stack.configure(github_tables(github) + model_table(model))
        stack.start()
        github.webhook_url = f"{stack.url}/webhooks/github/main/"
        return repository.open_issue(github.user("alice"), typo.TITLE)

    return serve
