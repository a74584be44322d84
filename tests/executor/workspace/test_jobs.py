"""A long command goes on in the background, and its end or a message wakes the worker."""

import resource
from concurrent.futures import ThreadPoolExecutor

import pytest

from executor.workspace.jobs import Jobs
from superagent.core.tickets.models import Assignment
from superagent.demo.standins.model import say, tool, tools
from superagent.work.models import Work
from tests.support.model_scripts import ANSWER, ASK, WAIT, shell
from tests.support.processes import with_argument
from tests.support.waiting import until
from tests.support.world import configure, in_thread

GATED = shell("echo started; until [ -e go ]; do sleep 0.02; done; echo finished; exit 3")
OPEN_THE_GATE = tool("write_file", path="go", content="")


@pytest.fixture(autouse=True)
def _impatient(monkeypatch):
    monkeypatch.setattr("executor.workspace.jobs.FOREGROUND_SECONDS", 0.1)
    monkeypatch.setattr("executor.workspace.jobs.LOOK_SECONDS", 0.05)


def job(action, number=1):
    return tool("job", id=number, action=action)


def while_idle(world, act):
    """Work, and do this once the worker has reported `waiting`."""
    ticket = world.accept()
    with ThreadPoolExecutor(1) as pool:
        working = pool.submit(in_thread, world.work)
        until(lambda: world.ticket.stage == "idle")
        act(ticket)
        working.result()


def test_job_is_read_then_waited_for_and_its_end_is_told_once(world):
    world.run(GATED, job("read"), tools(OPEN_THE_GATE, job("wait")), job("wait", 7), ASK)
    started, read, _, waited, unknown = world.results
    assert "as job 1" in started
    assert "is still running" in read
    assert waited.endswith("Exit code 3.\nstarted\nfinished\n")
    assert "no job 7" in unknown
    assert world.worker_calls[-1].text.count("Exit code 3") == 1


@pytest.mark.slow
@pytest.mark.parametrize("resting", [say("I'll wait."), WAIT], ids=["falls silent", "reports waiting"])
def test_end_of_a_job_wakes_the_worker_in_the_same_turn(world, settings, resting):
    stages = []

    def rest(call):
        next(settings.WORK_DIRECTORY.glob("tickets/*/home/repo")).joinpath("go").touch()
        return resting

    def answer(call):
        stages.append(in_thread(lambda: world.ticket.stage))
        return ANSWER

    assert world.run(GATED, rest, answer).outcome == "completed"
    assert "Exit code 3.\nstarted\nfinished" in world.worker_calls[-1].text
    assert (stages, Assignment.objects.count()) == (["working"], 1)


def test_waiting_worker_holds_its_slot_and_hears_a_message_and_its_jobs_end_with_the_turn(world, sleeper):
    def write(ticket):
        assert Work.objects.get(kind="turn").slot is not None
        world.issue.comment(world.alice, "Skip the build.")

    world.play(shell(f"sleep {sleeper}"), WAIT, ANSWER)
    while_idle(world, write)
    assert "Skip the build." in world.worker_calls[2].text
    assert Assignment.objects.count() == 1
    until(lambda: not with_argument(sleeper))


def test_stop_ends_a_waiting_turn(world, sleeper):
    world.play(shell(f"sleep {sleeper}"), WAIT)
    while_idle(world, lambda ticket: world.issue.comment(world.alice, "@acme-agent stop"))
    assert (world.ticket.outcome, len(world.worker_calls)) == ("stopped", 2)
    until(lambda: not with_argument(sleeper))


@pytest.mark.slow
def test_at_the_limit_jobs_are_killed_their_output_is_kept_and_the_ticket_waits(world, monkeypatch, sleeper):
    monkeypatch.setattr("executor.workspace.jobs.LIMIT_SECONDS", 0.5)
    ticket = world.run(shell(f"echo $((6 * 7)) tests passed; sleep {sleeper}"), say("I'll wait."), ANSWER)
    assert (ticket.stage, ticket.status, world.said, Work.objects.count()) == ("idle", "waiting", [], 0)
    world.write("How far did it get?")
    assert "was killed.\n42 tests passed" in world.worker_calls[-1].text


def test_long_wait_is_cut_short_by_a_message(world, monkeypatch, sleeper):
    monkeypatch.setattr("executor.tools.shell.PATIENCE_SECONDS", 0)

    def write_then_wait(call):
        world.issue.comment(world.alice, "Skip the build.")
        return job("wait")

    world.run(shell(f"sleep {sleeper}"), write_then_wait, ANSWER)
    assert "is still running" in world.results[1]
    assert "Skip the build." in world.worker_calls[2].text


@pytest.mark.parametrize("kind", ["bubblewrap", "none"])
def test_whole_tree_of_a_job_dies_at_the_limit_and_nothing_else(start, monkeypatch, sleeper, kind):
    monkeypatch.setattr("executor.workspace.jobs.LIMIT_SECONDS", 0.1)
    jobs, nap = Jobs(start(sandbox=kind)), f"sleep {sleeper}"
    forking = jobs.start(f"(setsid {nap} &); (env -i {nap} &); setsid env -i {nap} & trap '' TERM; {nap}")
    other = jobs.start("exec tail -f /dev/null")
    until(lambda: len(with_argument(sleeper)) == 4)
    assert jobs.wait(forking.id, unless=lambda: False).killed
    until(lambda: not with_argument(sleeper))
    assert jobs.read(other.id).code is None


@pytest.mark.slow
def test_two_gigabytes_and_stray_bytes_are_cut_and_stored_in_bounded_memory(world):
    configure("execution.memory_mb = 256")
    flood = shell(r"printf 'first\377\0'; until [ -e go ]; do sleep 0.02; done; head -c 2G /dev/zero; printf last")
    peak_kb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    world.run(flood, tools(OPEN_THE_GATE, job("wait")), ASK, ANSWER)
    world.write("The usual one.")  # the next turn reads it back from the database
    assert resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak_kb < 500_000
    shown = world.results[2]
    assert ("Exit code 0.\nfirst\ufffd\ufffd" in shown, shown[-4:], world.ticket.outcome) == (True, "last", "completed")
    assert len(shown.encode()) <= 30 * 1024
