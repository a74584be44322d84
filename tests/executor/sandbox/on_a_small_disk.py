"""A build fills the work volume. These tests mount it themselves, so `test_bounds.py` runs them in a namespace."""

import json
import os
import shlex
import shutil
import sqlite3
import subprocess
from contextlib import closing

import pytest
from django.db import connection

from executor.directories import TicketDirectory
from executor.models import Setup
from executor.sandbox.bounds import ticket_files
from executor.sandbox.layout import Layout
from executor.sandbox.session import SandboxDied
from executor.sandbox.start import PYTHON, open_sandbox
from executor.workspace import database_room, jobs
from superagent.config.schema import Execution
from superagent.ops.setup import project_tests
from superagent.work.lease import RowlessLease
from tests.support.executor.agents import scripted_agent
from tests.support.model_scripts import ASK, COMMIT, FIX, shell
from tests.support.processes import with_argument
from tests.support.waiting import until
from tests.support.world import configure

SIZE_MB, FLOOR_MB, INODES = 200, 80, 4000
STAYS = "sleep 600"
MANY_FILES = "for n in $(seq 40); do fallocate -l 10M $n; done"
# At the speed of memory, these could fill the volume between two looks, which ends the sandbox and not the command.
SMALL_FILES = "mkdir small; cd small; split -b 200K -a 4 --filter='cat > $FILE; sleep 0.005' /dev/zero"


@pytest.fixture
def volume(tmp_path):
    (volume := tmp_path / "work").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={SIZE_MB}m,nr_inodes={INODES}", "small", volume], check=True)
    yield volume
    subprocess.run(["umount", "--lazy", volume], check=True)


@pytest.fixture
def start(volume, sandboxes):
    def start(name="one"):
        host = layout(root := volume / name)
        for directory in (host.clone, host.exchange, host.origin):
            directory.mkdir(parents=True)
        options = {"execution": Execution(min_free_mb=FLOOR_MB), "variables": {}, "lock_file": root / "lock"}
        return sandboxes.enter_context(open_sandbox(host, lease=RowlessLease("turn"), **options))

    return start


@pytest.fixture
def small_world(volume, world, monkeypatch):
    monkeypatch.setattr(jobs, "FOREGROUND_SECONDS", 60)
    configure(f"execution.min_free_mb = {FLOOR_MB}")
    return world


def layout(root):
    return Layout(home=root / "home", exchange=root / "exchange", origin=root / "origin.git")


def node_project(**scripts):
    return {"package.json": json.dumps({"name": "widgets", "scripts": scripts})}


def free_mb(volume):
    return shutil.disk_usage(volume).free >> 20


def run(sandbox, command):
    return sandbox.with_notices(sandbox.run(command, timeout_seconds=20).output)


@pytest.mark.parametrize(
    "command",
    [
        "yes > big",
        "dd if=/dev/zero of=big bs=4M",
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


@pytest.mark.parametrize("size", [f"{SIZE_MB - 1}M", "4097M", f"{SIZE_MB - 1}M --keep-size"])
def test_one_allocation_cannot_take_the_volume(start, volume, size):
    told = run(start(), f"touch big; fallocate -l {size} big")
    assert ("No space left" in told, "Disk limit" in told, free_mb(volume) > SIZE_MB - 5) == (True, False, True)


def test_sparse_files_and_memfds_may_be_larger_than_the_volume(start):
    memfd = "import os; os.ftruncate(os.memfd_create('heap'), 1 << 41)"
    holes = "truncate -s 1T sparse && echo end >> sparse && fallocate --punch-hole -l 100G sparse"
    assert run(start(), f"{holes} && {shlex.join([*PYTHON, '-c', memfd])} && echo done") == "done\n"


def test_only_files_that_git_neither_tracks_nor_keeps_are_disposable(start, volume):
    made = """
        new() { head -c 1M /dev/urandom > "$1"; }
        git init -q; new tracked; new staged; git add tracked; git -c user.name=A -c user.email=a@b commit -qm A
        git add staged; git clone -q --bare . ../linked; git worktree add -q ../tree; new .git/packed-refs.old
        mkdir -p .git/modules/a/objects; new .git/modules/a/objects/pack; ln -s tracked link; new built; new ../log
    """
    assert run(start(), made) == ""
    host = layout(volume / "one")

    def disposable():
        return {each.path for each in ticket_files.disposable(host, ticket_files.measure(host, since=0))}

    assert disposable() == {"home/repo/built", "home/log"}
    (host.clone / ".git" / "index").write_text("damaged")
    assert disposable() == {"home/log"}


def test_sandbox_loses_nothing_when_another_program_has_taken_the_room(start, volume, sandboxes):
    sandbox = start()
    subprocess.run(["fallocate", f"--length={SIZE_MB - FLOOR_MB + 15}M", volume / "other"], check=True)
    sandbox.look_at_disk()
    assert "Disk limit reached" in run(sandbox, "echo work > mine; fallocate -l 10M built")
    sandboxes.close()
    assert {each.name: each.stat().st_size for each in (volume / "one/home/repo").iterdir()} == {
        "mine": 5,
        "built": 10 << 20,
    }


def test_writer_of_empty_files_is_stopped_with_inodes_left(start, volume):
    told = run(start(), "n=0; while :; do : > $((n++)); [ $((n % 50)) = 0 ] && sleep 0.02; done")
    assert ("inodes" in told, os.statvfs(volume).f_favail > 0) == (True, True)


def test_worker_that_goes_on_writing_loses_its_sandbox_before_the_volume_is_full(start, volume, sandboxes):
    sandbox = start()

    def keep_writing():
        # The sooner each command is killed, the more of them it takes, so their number is not fixed.
        while free_mb(volume) > FLOOR_MB / 4:
            run(sandbox, "head -c 8M /dev/zero | split -b 200K - $(mktemp part-XXXXXX)")

    with pytest.raises(SandboxDied):
        keep_writing()
    assert free_mb(volume) > FLOOR_MB / 4
    sandboxes.close()
    assert free_mb(volume) >= FLOOR_MB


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


@pytest.mark.parametrize("filling", ["yes > big", SMALL_FILES])
def test_turn_that_leaves_too_much_keeps_its_work_and_no_ticket_waits(small_world, volume, filling):
    before, after = shell("echo before > mine; echo changed >> greet.sh"), shell("echo after > more")
    look = shell("git log -1 --format=%s; cat mine more; tail -1 greet.sh; test ! -e big || stat -c %s big")
    small_world.run(COMMIT, before, shell(filling), after, ASK, look, ASK)
    assert free_mb(volume) > FLOOR_MB + 30
    small_world.write("The usual one.")
    # A large file that outruns the watch is emptied at once, and otherwise deleted when the turn ends.
    told, kept = small_world.worker_calls[-1].text, "Exit code 0.\nFix the typo\nbefore\nafter\nchanged\n"
    if "the host emptied `~/repo/big`" in told:
        assert small_world.results[-1] == f"{kept}0\n"
    else:
        assert small_world.results[-1] == kept
        assert "ended over its disk limit" in told
    assert small_world.run(*FIX).stage == "person/review"


def test_clone_that_does_not_fit_says_so_and_is_removed(small_world, volume):
    small_world.repository.commit("main", {f"data/{number}": "a" * (4 << 20) for number in range(45)})
    ticket = small_world.run(ASK)
    assert "more disk space than there is room for" in small_world.said[0]
    assert not TicketDirectory(ticket.id).is_ready
    assert free_mb(volume) > SIZE_MB - 10


def test_outside_agent_is_told(small_world):
    configure(scripted_agent())
    assert small_world.run(shell(f"{MANY_FILES}; {STAYS}"), ASK, ASK).stage == "person/answer"
    assert "Disk limit reached" in small_world.worker_calls[1].text


def test_prepare_that_fills_the_disk_fails_and_leaves_nothing(small_world, volume):
    configure("sources.widgets.prepare = 'yes > big; true'")
    assert small_world.run(ASK).stage == "person/failed"
    assert ("ran out of disk space" in small_world.said[0], free_mb(volume) > SIZE_MB - 10) == (True, True)


def test_automatic_set_up_that_fills_the_disk_leaves_nothing_and_the_ticket_goes_on(small_world, volume):
    small_world.repository.commit("main", node_project(postinstall="yes > big"))
    assert small_world.run(*FIX).stage == "person/review"
    assert "ran out of disk space" in small_world.worker_calls[0].text
    assert free_mb(volume) > SIZE_MB - 10


def test_test_run_that_fills_the_disk_says_so_and_leaves_nothing(small_world, volume):
    small_world.repository.commit("main", node_project(test="yes > big"))
    small_world.work()
    project_tests.run_now("widgets")
    assert "Disk limit reached" in Setup.objects.get().tests[0]["output"]
    assert free_mb(volume) > SIZE_MB - 10
