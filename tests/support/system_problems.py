"""This lists the system problems that an operator would see if every role were running."""

from superagent.ops.health import system_problems
from superagent.work import readiness
from superagent.work.queues import Queue


def problems():
    """As if the roles were running."""
    for queue in Queue:
        readiness.record_pulse(queue)
    return system_problems.problems()
