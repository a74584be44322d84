import os
import uuid
from pathlib import Path

import pytest
from django.conf import settings as django_settings
from django.contrib.contenttypes.management import create_contenttypes
from django.db.models.signals import post_migrate
from hypothesis import settings as hypothesis_settings

from superagent.demo.standins.feishu import Feishu
from superagent.demo.standins.github import GitHub
from superagent.demo.standins.model import ScriptedModel
from superagent.work import broker
from tests.support.company_network import behind_a_proxy
from tests.support.github.recording import record
from tests.support.servers import Postgres, Redis
from tests.support.world import World

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
# Django would make these rows again after every test, and the product reads none of them.
post_migrate.disconnect(dispatch_uid="django.contrib.auth.management.create_permissions")
post_migrate.disconnect(create_contenttypes)


@pytest.fixture(scope="session")
def postgres():
    """None on SQLite."""
    if not django_settings.POSTGRES_DIRECTORY:
        yield None
        return
    with Postgres(django_settings.POSTGRES_DIRECTORY) as server:
        yield server


@pytest.fixture(scope="session")
def django_db_modify_db_settings(postgres):
    """Each pytest process has a state directory and a server of its own, so no name needs changing."""


@pytest.fixture(scope="session")
def _redis_server():
    with Redis(django_settings.PRIVATE_REDIS_SOCKET) as server:
        yield server


@pytest.fixture
def redis_server(_redis_server, monkeypatch):
    broker.client().flushall()
    monkeypatch.setattr(broker, "_quiet_until", 0)
    return _redis_server


@pytest.fixture
def github(tmp_path):
    with GitHub(tmp_path / "github") as github:
        yield github
    record(github)
    assert not github.crashes


@pytest.fixture
def feishu():
    with Feishu() as feishu:
        yield feishu
    assert not feishu.crashes


@pytest.fixture
def model():
    with ScriptedModel() as model:
        yield model
    assert not model.crashes


@pytest.fixture
def world(transactional_db, live_server, redis_server, github, model, settings, tmp_path):
    settings.WORK_DIRECTORY = tmp_path / "work"
    yield World(github, model, live_server.url)
    github.flush()


@pytest.fixture
def company(tmp_path, monkeypatch):
    """A company's proxy and certificate authority. This process uses them after `company.join()`."""
    with behind_a_proxy(tmp_path, monkeypatch) as company:
        yield company


@pytest.fixture
def sleeper():
    """An argument for a `sleep` that outlasts the test, and can be told from every other process."""
    return f"1000.{uuid.uuid4().int % 10**9}"


@pytest.fixture
def path_with_broken_bubblewrap(tmp_path):
    """A PATH on which bubblewrap fails as it does where user namespaces are forbidden."""
    broken = tmp_path / "bwrap"
    broken.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1")
    broken.chmod(0o755)
    return f"{tmp_path}:{os.environ['PATH']}"


@pytest.fixture(scope="session")
def github_payloads():
    return _payloads("github")


@pytest.fixture(scope="session")
def feishu_payloads():
    return _payloads("feishu")


def _payloads(service):
    """Public captures of its webhooks, which are kept beside the repository."""
    directory = Path(__file__).parents[2] / "shared" / "payloads" / service
    if not directory.is_dir() and not os.environ.get("CI"):
        pytest.skip(f"{directory} is absent")
    return directory
