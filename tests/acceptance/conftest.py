"""Real processes, driven only by their commands and over HTTP."""

import pytest

from superagent.demo import typo
from superagent.demo.configuration import github_tables, model_table
from superagent.demo.stack import Stack
from tests.scripts import FIX, playing


@pytest.fixture
def stack(tmp_path, postgres):
    """An installation that is not running. Its state directory's path is too long for a socket."""
    (directory := tmp_path / ("a directory " * 8)).mkdir()
    with Stack(directory, {"DATABASE_URL": postgres.new_database()} if postgres else {}) as stack:
        yield stack


@pytest.fixture
def serve(stack, github, model):
    """Start `serve` against the stand-ins. Returns an issue of alice's."""

    def serve(*steps):
        model.script = playing(*steps or FIX)
        stack.configure(github_tables(github) + model_table(model))
        stack.start()
        github.webhook_url = f"{stack.url}/webhooks/github/main/"
        return github.create_repository("acme/widgets", typo.FILES).open_issue(github.user("alice"), typo.TITLE)

    return serve
