"""A database that cannot be written shows everywhere, and what only reads goes on working."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from panel.accounts import create_token
from superagent.cli.commands import status
from superagent.core.ports.diagnostics import Grade
from superagent.ops.health import database_probe
from superagent.ops.setup.doctor import all_probes
from superagent.work import readiness
from superagent.work.queues import Queue
from tests.support import unwritable_database
from tests.support.system_problems import problems

SHOWN = "The database cannot be written"
outages = pytest.mark.parametrize("outage", [unwritable_database.locked, unwritable_database.read_only])


@pytest.fixture(autouse=True)
def _probed_each_time(world, monkeypatch, client):
    monkeypatch.setattr(database_probe, "_latest", None)
    monkeypatch.setattr(database_probe, "FRESH_SECONDS", 0)
    monkeypatch.setattr(database_probe, "LOCK_SECONDS", 0.05)
    client.raise_request_exception = False


@pytest.fixture
def token():
    return {"Authorization": f"Bearer {create_token('ci')}"}


def readyz(client):
    for queue in Queue:
        readiness.record_pulse(queue)
    return client.get("/readyz").status_code


@outages
def test_every_signal_shows_it_until_it_is_over(outage, client, admin_user, token, capsys):
    client.force_login(admin_user, "django.contrib.auth.backends.ModelBackend")

    def signals():
        status.run()
        return [
            readyz(client) == 503,
            SHOWN in capsys.readouterr().out,
            SHOWN in client.get("/").text,
            "superagent_database_writable 0.0" in client.get("/metrics", headers=token).text,
            Grade.FAILED in [each.grade for each in all_probes()["database"]()],
        ]

    with outage():
        assert signals() == [True] * 5
        assert [client.get(path, headers=token).status_code for path in ["/healthz", "/api/v1/tickets/"]] == [200, 200]
    assert signals() == [False] * 5


@outages
def test_stop_is_answered_503_and_works_afterwards(outage, world, client, admin_user, token):
    world.accept()
    client.force_login(admin_user, "django.contrib.auth.backends.ModelBackend")
    stop = f"/tickets/{world.ticket.id}/stop/"
    with outage():
        page, answer = client.post(stop), client.post(f"/api/v1{stop}", headers=token)
        assert (page.status_code, SHOWN in page.text) == (503, True)
        assert (answer.status_code, "database" in answer.json()["detail"]) == (503, True)
        assert client.post("/sign-in/", {"username": "admin", "password": "password"}).status_code == 503
    assert world.ticket.is_open
    assert client.post(f"/api/v1{stop}", headers=token).status_code == 200


def test_strangers_cannot_make_readyz_write_often(client, monkeypatch):
    monkeypatch.setattr(database_probe, "FRESH_SECONDS", 600)
    tables = connection.introspection.table_names()
    assert readyz(client) == 200
    with CaptureQueriesContext(connection) as queries:
        assert readyz(client) == 200
        assert [each["sql"] for each in queries if not each["sql"].startswith("SELECT")] == []
    assert connection.introspection.table_names() == tables


@pytest.mark.skipif(connection.vendor != "sqlite", reason="PostgreSQL does not tell of its volume")
def test_little_room_is_a_problem_but_leaves_it_ready(client, monkeypatch):
    monkeypatch.setattr(database_probe, "LITTLE_ROOM_MB", 2**40)
    assert ("database room" in [each.key for each in problems()], readyz(client)) == (True, 200)
