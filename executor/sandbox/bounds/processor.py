"""A sandbox's share of the processor: less than the host's roles have, and about the same however much it runs.

The kernel shares the processor among threads by their nice values. With autogroups it first shares it among sessions,
each of which has a nice value of its own that starts at 0. So both are lowered, the further the more of them there are.
"""

import math
import os
from contextlib import suppress
from pathlib import Path

from executor.sandbox.bounds.processes import Process, ProcessTable, listed, read

NICE = 5
NICEST = 19
WEIGHT_PER_STEP = 1.25


def give_way(table: ProcessTable) -> None:
    active = [each for each in table.processes if table.is_active(each)]
    _lower_sessions(list({each.session: each for each in active}.values()))
    _lower_threads(active, NICE)  # what they start inherits it
    running = [thread for each in active for thread in _threads(each) if thread.state == "R"]
    _lower_threads(running, _nice_for(len(running) / len(os.sched_getaffinity(0))))


def _nice_for(crowd: float) -> int:
    """Returns the nice value at which this many weigh as much as one does at `NICE`."""
    return NICE + int(math.log(max(crowd, 1), WEIGHT_PER_STEP))


def _threads(process: Process) -> list[Process]:
    directory = f"/proc/{process.id}/task"
    if process.threads == 1:
        return [process]
    return list(filter(None, (Process.find(each, directory) for each in listed(directory))))


def _lower_threads(threads: list[Process], nice: int) -> None:
    for each in threads:
        with suppress(OSError):
            if os.getpriority(os.PRIO_PROCESS, each.id) < nice:
                os.setpriority(os.PRIO_PROCESS, each.id, min(nice, NICEST))
            if nice >= NICEST:
                os.sched_setscheduler(each.id, os.SCHED_IDLE, os.sched_param(0))


def _lower_sessions(one_of_each: list[Process]) -> None:
    nice = str(min(_nice_for(len(one_of_each)), NICEST))
    for each in one_of_each:
        path = f"/proc/{each.id}/autogroup"
        if read(path).split()[-1:] not in ([], [nice]):
            # The kernel takes ten such changes a second from ordinary users. The next look makes up for a refusal.
            with suppress(OSError):
                Path(path).write_text(nice)
