"""Two executors on one work volume, of which one is building a layer."""

import signal
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import transaction
from django.db.models.functions import Now

from executor import locks
from executor.directories import TicketDirectory
from executor.models import Setup
from executor.turn import take_turn
from superagent.core.tickets.models import Ticket
from superagent.work.claim import claim_next
from superagent.work.models import Priority, Work
from superagent.work.queues import Queue
from tests.support.model_scripts import ASK, shell
from tests.support.waiting import until
from tests.support.world import configure, in_thread

pytestmark = pytest.mark.slow

PREPARE = "echo begun >> ~/steps; until [ -e {flag} ]; do sleep 0.05; done; echo ended >> ~/steps"


@pytest.fixture
def building(world, executor, settings, tmp_path_factory):
    """The home directory of the layer that the other process is building, and a file that ends any build's wait."""
    flag = tmp_path_factory.mktemp("flags") / "go"
    configure(f"[sources.widgets]\nprepare = '{PREPARE.format(flag=flag)}'\npath = ['{flag.parent}']")
    world.play(shell("cat ~/steps"), ASK)
    world.accept()
    [steps] = until(lambda: list(settings.WORK_DIRECTORY.glob("layers/*/*/home/steps")))
    return steps.parent, flag


def test_second_executor_waits_for_the_first_ones_build(world, building, settings):
    home, flag = building
    configure("execution.max_workers = 1")  # so the other process cannot take the second turn too
    second = world.accept()
    with transaction.atomic():
        Work.objects.filter(kind="turn", key=str(second.id)).update(priority=Priority.PERSON)
        lease = claim_next(Queue.TURNS)
    with ThreadPoolExecutor(1) as pool, lease.kept_alive():
        turn = pool.submit(in_thread, take_turn, lease)
        until(TicketDirectory(second.id).home.exists)
        flag.touch()
        turn.result()

    until(lambda: {each.stage for each in Ticket.objects.all()} == {"person/answer"})
    assert [call.results for call in world.worker_calls if call.results] == [["Exit code 0.\nbegun\nended\n"]] * 2
    assert list(settings.WORK_DIRECTORY.glob("layers/*/*/home")) == [home]


def test_build_that_was_killed_is_never_used_and_is_removed(world, executor, building, settings):
    home, flag = building
    executor.kill()
    executor.wait()
    flag.touch()
    Work.objects.filter(kind="turn").update(lease_until=Now() - timedelta(seconds=1))

    until(lambda: world.work() or world.ticket.stage == "person/answer")
    assert world.results[-1] == "Exit code 0.\nbegun\nended\n"
    assert (home.exists(), len(list(settings.WORK_DIRECTORY.glob("layers/*/*/home")))) == (False, 1)
    assert Setup.objects.get().state == "ready"


def test_build_of_a_frozen_executor_is_taken_over(world, executor, building, settings, monkeypatch):
    _, flag = building
    monkeypatch.setattr(locks, "FROZEN_SECONDS", 1)
    with transaction.atomic():
        Work.objects.filter(kind="turn").update(lease_until=Now() - timedelta(seconds=1))
        executor.send_signal(signal.SIGSTOP)  # while this holds the database, so that the executor does not
    try:
        flag.touch()
        until(lambda: world.work() or world.ticket.stage == "person/answer")
    finally:
        executor.send_signal(signal.SIGCONT)
    executor.terminate()
    executor.wait()
    assert world.results[-1] == "Exit code 0.\nbegun\nended\n"
    assert (len(list(settings.WORK_DIRECTORY.glob("layers/*/*/layer.json"))), Setup.objects.get().state) == (1, "ready")
