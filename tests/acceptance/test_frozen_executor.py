"""A holder that is frozen, not dead: it leaves a sandbox running, and may come back."""

import os
import signal
import threading
from datetime import timedelta
from itertools import groupby

import pytest
from django.db import transaction
from django.db.models.functions import Now

from superagent.work.models import Work
from tests.support.model_scripts import FIX, shell
from tests.support.processes import descendants
from tests.support.waiting import until


def freeze_and_expire(process):
    # The signal is sent inside a transaction of this test's, so that the process is not frozen inside one of its own.
    with transaction.atomic():
        Work.objects.filter(kind="turn").update(lease_until=Now() - timedelta(seconds=1))
        process.send_signal(signal.SIGSTOP)
        os.waitpid(process.pid, os.WUNTRACED)


@pytest.mark.slow
def test_two_holders_never_write_to_one_directory(world, executor, settings):
    """The lease is made to run out at once, so the successor comes while the first holder's command still writes."""
    frozen = threading.Event()

    def write_as_the_second(call):
        frozen.wait(60)  # the first holder asks too, if its command became a job
        return shell("for each in $(seq 10); do echo second >> ~/writes; sleep 0.03; done")

    def thaw_the_first(call):
        executor.send_signal(signal.SIGCONT)
        until(lambda: not descendants(executor.pid))  # it has come to, and collected its sandbox
        return shell("echo last >> ~/writes")

    world.play(
        shell("while true; do echo first >> ~/writes; sleep 0.03; done"), write_as_the_second, thaw_the_first, *FIX
    )
    writes = settings.WORK_DIRECTORY / "tickets" / str(world.accept().id) / "home" / "writes"
    until(writes.exists)
    freeze_and_expire(executor)
    frozen.set()
    size = writes.stat().st_size
    until(lambda: writes.stat().st_size > size)

    until(lambda: world.work() or world.ticket.stage == "person/review")
    lines = writes.read_text().split()
    assert [writer for writer, _ in groupby(lines)] == ["first", "second", "last"]
    assert (lines.count("second"), lines.count("last")) == (10, 1)
    assert (len(world.repository.pulls), len(world.said), world.ticket.assignments.count()) == (1, 1, 2)
