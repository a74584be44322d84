"""A backup under load, restored on the other database and back."""

import gzip
import json
import threading

import pytest

from superagent.demo.stack import Stack, StackError
from tests.support import typo_repository

KEY = {"SUPERAGENT_SECRET_KEY": "the same key on every side"}


def contents(file):
    """Returns a backup's rows without what a restore changes: the pause, its own records, leases and attempts."""
    found = {}
    for record in map(json.loads, gzip.decompress(file.read_bytes()).splitlines()[1:-1]):
        if isinstance(record, dict):
            columns, rows = record["columns"], found.setdefault(record["table"], [])
        else:
            row = dict(zip(columns, record, strict=True))
            rows.append({name: row[name] for name in row.keys() - {"lease_until", "slot", "attempts"}})
    for source in found["threads_source"]:
        source["state"].pop("restored_at", None)
    del found["work_pause"], found["ops_auditentry"]
    return {table: sorted(rows, key=lambda row: json.dumps(row, sort_keys=True)) for table, rows in found.items()}


@pytest.mark.slow
@pytest.mark.timeout(600)
def test_backup_under_load_restores_on_the_other_database(serve, stack, github, postgres, tmp_path):
    if not postgres:
        pytest.skip("it starts on PostgreSQL, and covers both directions")
    stack.environment |= KEY
    repository, done = serve().repository, threading.Event()

    def load():
        while not done.wait(0.3):
            repository.open_issue(github.user("alice"), typo_repository.TITLE, "@acme-agent 请修复 \0 this")

    def move(source, name, **variables):
        (directory := tmp_path / name).mkdir()
        target = Stack(directory, KEY | variables)
        with pytest.raises(StackError, match="another secret key"):
            target.run("restore", str(source), SUPERAGENT_SECRET_KEY="another")
        assert "paused" in target.run("restore", str(source))
        target.run("backup", str(directory / "copy"))
        assert contents(directory / "copy") == contents(source)
        return target

    def back_up_under_load(running, file):
        done.clear()
        (loader := threading.Thread(target=load)).start()
        try:
            known = len(repository.pulls)
            running.until("pull requests", lambda: len(repository.pulls) > known + 1)
            running.run("backup", str(file))
        finally:
            done.set()
            loader.join()
        with pytest.raises(StackError, match="is running"):
            running.run("restore", "--replace", str(file))
        running.stop()
        assert (file.stat().st_mode & 0o777, github.token.encode() in gzip.decompress(file.read_bytes())) == (0o600, 0)
        return file

    first = back_up_under_load(stack, tmp_path / "first")
    with move(first, "sqlite") as on_sqlite:
        on_sqlite.start()
        github.webhook_url = f"{on_sqlite.url}/webhooks/github/main/"
        token = {"Authorization": f"Bearer {on_sqlite.run('token', 'create', 'ci')}"}
        assert on_sqlite.http.post(f"{on_sqlite.url}/api/v1/resume/", headers=token).ok
        second = back_up_under_load(on_sqlite, tmp_path / "second")
    assert len(contents(second)["tickets_ticket"]) > len(contents(first)["tickets_ticket"]) > 1
    with move(second, "postgres", DATABASE_URL=postgres.new_database()) as back:
        assert back.run("token", "create", "another")
