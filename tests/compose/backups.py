"""A backup and its restore, by the commands of docs/guides/back-up-and-upgrade.md."""

import gzip
import json
import time

from tests.compose.engine import expect

ROLES = ["web", "worker", "executor", "scheduler", "feishu"]
# A restore pauses work, records itself, ends leases, and marks Sources and unsent Effects to be looked at again.
TABLES_WITH_A_NEW_ROW = {"work_pause", "ops_auditentry"}
CHANGED_COLUMNS = {
    "work_work": {"lease_until", "slot"},
    "threads_source": {"state"},
    "effects_effect": {"attempts"},
}


def take(project):
    return project.compose("exec", "-T", "web", "superagent", "backup", "-").stdout


def restore(project, backup):
    """Returns a backup of the restored database, from before any role has run on it."""
    project.compose("stop", *ROLES)
    time.sleep(20)  # as the guide has it
    project.compose("run", "--rm", "-T", "worker", "superagent", "restore", "--replace", "-", given=backup)
    restored = project.compose("run", "--rm", "-T", "worker", "superagent", "backup", "-").stdout
    project.up()
    return restored


def tables_of(backup):
    tables = {}
    for record in map(json.loads, gzip.decompress(backup).splitlines()):
        if isinstance(record, dict) and "table" in record:
            columns, rows = record["columns"], tables.setdefault(record["table"], [])
        elif isinstance(record, list):
            rows.append(dict(zip(columns, record, strict=True)))
    return tables


def count_equal_rows(backup, restored):
    before, after = tables_of(backup), tables_of(restored)
    expect(before.keys() == after.keys(), f"These tables are in only one: {before.keys() ^ after.keys()}.")
    for table, rows in before.items():
        blanked = dict.fromkeys(CHANGED_COLUMNS.get(table, ()))
        found = after[table][:-1] if table in TABLES_WITH_A_NEW_ROW else after[table]
        is_equal = [row | blanked for row in rows] == [row | blanked for row in found]
        expect(is_equal, f"{table} differs.\nSaved: {rows}\nRestored: {after[table]}")
    return sum(map(len, before.values()))
