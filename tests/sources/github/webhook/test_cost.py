"""What a webhook asks of the database. The benchmark's figures stand on these numbers."""

from contextlib import contextmanager

import pytest
from django.db import close_old_connections, connection

from policy import standing, versions
from superagent.config import store
from tests.support.world import configure

pytestmark = pytest.mark.usefixtures("redis_server")


@pytest.fixture(autouse=True)
def _never_held_up(monkeypatch):
    monkeypatch.setattr(store, "STEADY_SECONDS", 3600)


@contextmanager
def statements():
    """Their verbs, without those that begin and end a transaction."""
    verbs = []

    def note(execute, sql, *rest):
        if not sql.startswith(("BEGIN", "SAVEPOINT", "RELEASE")):
            verbs.append(sql.split()[0])
        return execute(sql, *rest)

    store.current(), versions.current()  # each process loads a revision and a version once
    with connection.execute_wrapper(note):
        yield verbs


def test_request_costs_seven_reads_its_five_rows_and_one_wake(post, mention, alice):
    standing.pin("widgets", "alice", str(alice.id))
    with statements() as verbs:
        assert post(mention).json()["outcome"] == "stored"
    assert verbs == ["SELECT"] * 6 + ["INSERT", "SELECT"] + ["INSERT"] * 3 + ["UPDATE", "INSERT"]


def test_refusal_costs_six_reads_its_six_rows_and_no_wake(post, issue, github):
    payload = issue.comment(github.user("mallory"), "@acme-agent please fix this").delivery.payload
    with statements() as verbs:
        assert post(payload).json()["outcome"] == "stored"
    assert verbs == ["SELECT"] * 5 + ["INSERT", "SELECT"] + ["INSERT"] * 5


def test_filtered_comment_costs_three_reads_and_its_record_however_many_sources_there_are(post, mention):
    configure('[sources.other]\nkind = "github"\naccount = "main"\nrepository = "acme/other"')
    mention["comment"]["body"] = "Ordinary talk"
    with statements() as verbs:
        assert post(mention).json()["outcome"] == "filtered"
    assert verbs == ["SELECT"] * 3 + ["INSERT"]


@pytest.mark.skipif(connection.vendor == "sqlite", reason="SQLite has no connection to lose")
@pytest.mark.django_db(transaction=True)
def test_webhook_is_stored_though_its_idle_connection_was_lost(post, mention):
    close_old_connections()  # as between two requests
    with connection.copy().temporary_connection() as other:
        other.execute("SELECT pg_terminate_backend(%s, 5000)", [connection.connection.info.backend_pid])
    assert post(mention).json()["outcome"] == "stored"
