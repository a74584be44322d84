"""The bounds on all of a sandbox's processes together."""

import os
import shlex
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from executor.sandbox.start import PYTHON
from executor.workspace import jobs
from tests.support.executor.agents import scripted_agent
from tests.support.model_scripts import ASK, shell
from tests.support.processes import with_argument
from tests.support.waiting import until
from tests.support.world import configure

# Each takes 40 MB, and keeps it.
HOGS = {
    "private": "kept = b'x' * SIZE",
    "shared": "kept = mmap.mmap(-1, SIZE); kept.write(b'x' * SIZE)",
    "memfd": "kept = os.memfd_create('kept'); os.posix_fallocate(kept, 0, SIZE)",
    "dev-shm": "kept = open(f'/dev/shm/{os.getpid()}', 'wb'); os.posix_fallocate(kept.fileno(), 0, SIZE)",
    "system-v": "c = ctypes.CDLL(None); c.shmat.restype = ctypes.c_void_p; "
    "at = ctypes.c_void_p(c.shmat(c.shmget(0, SIZE, 0o1600), None, 0)); ctypes.memset(at, 1, SIZE); c.shmdt(at)",
}


def python(source):
    return shlex.join([*PYTHON, "-c", f"import ctypes, mmap, os, time; SIZE = 40 << 20\n{source}"])


def hogs(count, kind="private", prefix=""):
    return f"for _ in $(seq {count}); do {prefix} {python(f'{HOGS[kind]}; time.sleep(600)')} & done"


def run(sandbox, command):
    return sandbox.run(command, timeout_seconds=40)


@pytest.mark.parametrize("kind", HOGS)
def test_processes_that_together_exceed_the_memory_are_killed_and_the_sandbox_goes_on(start, sleeper, kind):
    sandbox = start(memory_mb=128)
    run(sandbox, f"sleep {sleeper} &")
    # Three of a kind fit into /dev/shm, where a fourth could make all of them fail by themselves.
    assert run(sandbox, f"{hogs(3, kind)}; {hogs(1)}; wait; echo went on").code == -9
    assert "the limit is 128 MB" in sandbox.take_notices()[0]
    assert (run(sandbox, "rm -f /dev/shm/*").code, len(with_argument(sleeper))) == (0, 1)


def test_processes_that_left_their_command_count_too_even_if_the_runner_is_stopped(start):
    sandbox = start(memory_mb=128)
    escaped = f"(until [ -e go ]; do sleep 0.02; done; kill -STOP $PPID; {hogs(4, prefix='setsid env -i')}) &"
    run(sandbox, escaped)
    sandbox.start(1, "sleep 0.1; touch go", wait_seconds=0)
    assert "killed" in until(sandbox.take_notices, 20)[0]


@pytest.mark.parametrize("kind", ["private", "shared", "memfd", "dev-shm"])
def test_pages_that_processes_share_count_once(start, kind):
    sandbox = start(memory_mb=128)
    mapped = {"memfd": "kept = mmap.mmap(kept, SIZE)", "dev-shm": "kept = mmap.mmap(os.open(kept.name, 2), SIZE)"}
    twice = f"{HOGS[kind]}; {mapped.get(kind, 'pass')}; first = kept; {HOGS['private']}"
    forks = "os.fork(); os.fork(); os.fork(); first.find(b'y', 0); time.sleep(0.8)"
    assert (run(sandbox, python(f"{twice}; {forks}")).code, sandbox.take_notices()) == (0, [])


def test_worker_is_told_of_the_memory_limit_in_the_commands_result(world, monkeypatch):
    monkeypatch.setattr(jobs, "FOREGROUND_SECONDS", 60)
    configure("execution.memory_mb = 128")
    world.run(shell(f"{hogs(4)}; wait"), ASK)
    assert "may use 128 MB of memory" in world.worker_calls[0].text
    assert all(words in world.results[0] for words in ("Memory limit reached", "fewer processes"))
    assert world.ticket.stage == "person/answer"


@pytest.mark.slow
def test_outside_agent_outlives_its_command_and_is_told(world):
    configure(scripted_agent() + "\nmemory_mb = 128")
    world.run(shell(f"{hogs(4)}; wait"), ASK, ASK)
    assert "Memory limit reached" in world.worker_calls[1].text
    assert world.ticket.stage == "person/answer"


@pytest.mark.slow
def test_set_up_is_bounded_too(world):
    configure(f"execution.memory_mb = 128\nsources.widgets.prepare = '''{hogs(4)}; wait'''")
    assert world.run(ASK).stage == "person/failed"
    assert "Memory limit reached" in world.ticket.report.detail


def test_processes_are_limited_for_root_too(start):
    done = run(start(max_processes=32), "sh -c 'for _ in $(seq 40); do sleep 600 & done; wait'")
    assert done.code not in {0, None}


def test_spinners_give_way_the_more_of_them_there_are_and_end_with_the_sandbox(start, sandboxes, sleeper):
    sandbox, count = start(), 3 * len(os.sched_getaffinity(0))
    run(sandbox, f"for _ in $(seq {count}); do setsid sh -c 'while :; do :; done' {sleeper} & done")

    def has_given_way(process):
        group = Path(f"/proc/{process}/autogroup")
        sessions_nice = int(group.read_text().split()[-1]) if group.exists() else 19
        return min(os.getpriority(os.PRIO_PROCESS, process), sessions_nice) >= 8

    until(lambda: sum(map(has_given_way, with_argument(sleeper))) == count, 20)
    sandboxes.close()
    until(lambda: not with_argument(sleeper))


def test_watcher_leaves_no_thread_or_descriptor(start, sandboxes):
    def held():
        return {each.name for each in threading.enumerate() if "sandbox" in each.name}, os.listdir("/proc/self/fd")  # noqa: PTH208

    threads, descriptors = held()
    run(start(), "true")
    sandboxes.close()
    assert held()[0] == threads
    assert len(held()[1]) <= len(descriptors)


def test_ticket_holds_no_more_than_its_disk_space(start):
    sandbox = start(disk_mb=16)
    assert run(sandbox, "for n in 1 2 3; do head -c 7M /dev/zero > $n; done; while :; do echo; done > 4").code == -9
    assert "room for 16 MB" in sandbox.take_notices()[0]


@pytest.mark.slow
def test_disk_that_fills_up():
    """Runs the tests that need a small file system in a mount namespace, where any user can mount one."""
    tests = [sys.executable, "-m", "pytest", "-q", "-n0", "-m", "", str(Path(__file__).with_name("on_a_small_disk.py"))]
    environment = os.environ | {"TEST_DATABASE": "sqlite"}
    done = subprocess.run(["unshare", "--map-root-user", "--mount", *tests], env=environment, capture_output=True)
    assert done.returncode == 0, done.stdout.decode() + done.stderr.decode()
