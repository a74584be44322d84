"""Real processes, driven only by their commands and over HTTP."""

import os
import subprocess
import tempfile
from pathlib import Path

import pytest
from django.db import connection

from superagent.demo.configuration import github_tables, model_table
from superagent.demo.stack import Stack
from superagent.machine_settings import SUPERAGENT
from tests.support import typo_repository
from tests.support.model_scripts import FIX, playing
from tests.support.servers import Redis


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
        repository = github.create_repository("acme/widgets", typo_repository.FILES)
        stack.configure(github_tables(github) + model_table(model))
        stack.start()
        github.webhook_url = f"{stack.url}/webhooks/github/main/"
        return repository.open_issue(github.user("alice"), typo_repository.TITLE)

    return serve


@pytest.fixture
def executor(world, settings):
    """A real executor process, on the world's database, Redis and work volume."""
    name, host = connection.settings_dict["NAME"], settings.POSTGRES_DIRECTORY
    variables = {
        "DATABASE_URL": f"postgresql://superagent@/{name}?host={host}" if host else f"sqlite:///{name}",
        "REDIS_URL": settings.REDIS_URL,
        "SUPERAGENT_HOME": str(settings.WORK_DIRECTORY.parent),
        "SUPERAGENT_SECRET_KEY": settings.SECRET_KEY,
    }
    with subprocess.Popen([*SUPERAGENT, "executor"], env=os.environ | variables) as process:
        yield process
        process.kill()
