"""A build fills the work volume. These tests mount it themselves, so `test_bounds.py` runs them in a namespace."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from django.db import connection

from executor.directories import TicketDirectory
from executor.sandbox.bounds import ticket_files
from executor.sandbox.layout import Layout
from executor.sandbox.session import SandboxDied
from executor.sandbox.start import open_sandbox
from executor.workspace import database_room, jobs
from superagent.config.schema import Execution
from superagent.work.lease import Lease
from superagent.work.models import Work
from tests.support.executor.agents import scripted_agent
from tests.support.model_scripts import ASK, FIX, shell
from tests.support.processes import with_argument
from tests.support.waiting import until
from tests.support.world import configure

SIZE_MB, FLOOR_MB, INODES = 200, 80, 4000
STAYS = "sleep 600"
MANY_FILES = "for n in $(seq 40); do fallocate -l 10M $n; done"
SMALL_FILES = "mkdir small; cd small; split -b 200K -a 4 /dev/zero"


@pytest.fixture
def volume(tmp_path):
    (volume := tmp_path / "work").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={SIZE_MB}m,nr_inodes={INODES}", "small", volume], check=True)
    yield volume
    subprocess.run(["umount", "--lazy", volume], check=True)


@pytest.fixture
def start(volume, sandboxes):
    def start(name="one"):
        root = volume / name
        host = Layout(home=root / "home", exchange=root / "exchange", origin=root / "origin.git")
        for directory in (host.clone, host.exchange, host.origin):
            directory.mkdir(parents=True)
        options = {"execution": Execution(min_free_mb=FLOOR_MB), "variables": {}, "lock_file": root / "lock"}
        return sandboxes.enter_context(open_sandbox(host, lease=Lease(Work(kind="turn", key="1")), **options))

    return start


@pytest.fixture
def small_world(volume, world, monkeypatch):
    monkeypatch.setattr(jobs, "FOREGROUND_SECONDS", 60)
    configure(f"execution.min_free_mb = {FLOOR_MB}")
    return world


def free_mb(volume):
    return shutil.disk_usage(volume).free >> 20


def run(sandbox, command):
    return sandbox.with_notices(sandbox.run(command, timeout_seconds=20).output)


@pytest.mark.parametrize(
    "command",
    [
        "yes > big",
        "dd if=/dev/zero of=big bs=4M",
        f"fallocate -l {SIZE_MB - 1}M big",
        MANY_FILES,
        f"mkdir hidden; cd hidden; chmod 300 .; {MANY_FILES}",
        f"exec 3> a 4> b; rm a b; head -c 90M /dev/zero >&3; head -c 90M /dev/zero >&4; {STAYS}",
    ],
)
def test_writer_is_stopped_with_room_left_and_can_clean_up_and_go_on(start, volume, command):
    sandbox = start()
    assert "Disk limit reached" in run(sandbox, command)
    until(lambda: free_mb(volume) >= FLOOR_MB - 1, 5)
    assert run(sandbox, "chmod -R u+r .; rm -rf *; head -c 20M /dev/zero > fits; echo done") == "done\n"
    assert not (volume / "one" / "overfull").exists()


def test_writer_of_empty_files_is_stopped_with_inodes_left(start, volume):
    told = run(start(), "n=0; while :; do : > $((n++)); [ $((n % 50)) = 0 ] && sleep 0.02; done")
    assert ("inodes" in told, os.statvfs(volume).f_favail > 0) == (True, True)


def test_worker_that_goes_on_writing_loses_its_sandbox_before_the_volume_is_full(start, volume):
    sandbox = start()

    def keep_writing():
        for number in range(SIZE_MB // 8):
            run(sandbox, f"head -c 8M /dev/zero | split -b 200K - part{number}-")

    with pytest.raises(SandboxDied):
        keep_writing()
    assert (free_mb(volume) > FLOOR_MB / 4, (volume / "one" / "overfull").exists()) == (True, True)


def test_ordinary_work_is_seldom_measured(start, monkeypatch):
    measure, times = ticket_files.measure, []
    monkeypatch.setattr(ticket_files, "measure", lambda host, since: times.append(since) or measure(host, since=since))
    assert run(start(), "for n in $(seq 20); do fallocate -l 3M $n; sleep 0.02; done") == ""
    assert len(times) == 1


def test_database_writes_on_while_the_volume_is_full(volume, monkeypatch):
    monkeypatch.setitem(connection.settings_dict, "NAME", volume / "database")
    with closing(sqlite3.connect(volume / "database", isolation_level=None)) as database:
        database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE deliveries (body)")
        database_room.reserve()
        subprocess.run(["fallocate", f"--length={shutil.disk_usage(volume).free}", volume / "all"], check=True)
        for _ in range(300):
            database.execute("INSERT INTO deliveries VALUES (?)", [bytes(20_000)])


def test_neighbours_and_other_commands_are_not_blamed(start, sleeper):
    culprit, neighbour = start(), start("two")
    run(neighbour, "head -c 8M /dev/zero > mine")
    for each in (culprit, neighbour):
        run(each, f"sh -c 'while sleep 0.01; do echo line; done' {sleeper} > log &")
    assert "Disk limit reached" in run(culprit, f"{MANY_FILES}; {STAYS}")
    assert run(neighbour, "stat -c %s mine") == f"{8 << 20}\n"
    assert len(with_argument(sleeper)) >= 2


def test_turn_that_leaves_large_files_loses_those_and_keeps_its_work(small_world, volume):
    small_world.run(shell("echo work > mine; yes > big"), ASK, shell("cat mine; stat -c %s big"), ASK)
    assert "`~/repo/big`" in small_world.results[0]
    assert free_mb(volume) > SIZE_MB - 10
    small_world.write("The usual one.")
    assert small_world.results[-1] == "Exit code 0.\nwork\n0\n"
    assert "ended over its disk limit" in small_world.worker_calls[-1].text


def test_turn_that_leaves_small_files_loses_its_directory_and_no_ticket_waits(small_world, volume):
    small_world.run(shell(SMALL_FILES), ASK, *FIX)
    assert free_mb(volume) > SIZE_MB - 10
    small_world.write("The usual one.")
    assert "removed your directory" in small_world.worker_calls[-1].text
    assert small_world.ticket.stage == "person/review"


def test_directory_that_was_overfull_when_its_executor_died_keeps_no_ticket_waiting(small_world, volume):
    directory = TicketDirectory(small_world.run(ASK).id)
    (directory.home / "big").write_bytes(bytes((SIZE_MB - FLOOR_MB + 10) << 20))
    (directory.root / "overfull").touch()
    assert small_world.run(*FIX).stage == "person/review"


def test_outside_agent_is_told(small_world):
    configure(scripted_agent())
    assert small_world.run(shell(f"{MANY_FILES}; {STAYS}"), ASK, ASK).stage == "person/answer"
    assert "Disk limit reached" in small_world.worker_calls[1].text


def test_prepare_that_fills_the_disk_fails_and_leaves_nothing(small_world, volume):
    configure("sources.widgets.prepare = 'yes > big; true'")
    assert small_world.run(ASK).stage == "person/failed"
    assert ("ran out of disk space" in small_world.said[0], free_mb(volume) > SIZE_MB - 10) == (True, True)
