"""The roles that do stored work."""

import gc
import socket
import warnings

from celery.exceptions import SecurityWarning
from celery.signals import setup_logging, worker_shutting_down
from django.db import connections

from superagent.celery import app
from superagent.core.ports.assessor import assessor
from superagent.work.lease import stopping
from superagent.work.queues import Queue

# Beyond what the queues can fill, so that a busy process still shows that it is alive.
SPARE_THREADS = 4


def run_worker() -> None:
    assessor()
    _consume("worker", Queue.EVALS, Queue.SHORT)


def run_executor() -> None:
    _consume("executor", Queue.TURNS)


def _consume(role: str, *queues: Queue) -> None:
    for queue in queues:
        queue.handlers()  # imported now, so that a role which reports ready is warm
    connections.close_all()
    gc.freeze()  # what is loaded stays, so no collection need look at it
    gc.collect()  # and from here on it does not count in deciding when a full one is worth while
    worker_shutting_down.connect(_stop)
    setup_logging.connect(_keep_djangos_logging)
    warnings.simplefilter("ignore", SecurityWarning)  # about pickle under root; messages are JSON
    # Threads, not processes: the work waits on models and commands, and a process costs over 100 MB.
    app.worker_main(
        [
            *("--quiet", "worker", "--pool=threads", "--without-gossip", "--without-mingle", "--without-heartbeat"),
            f"--hostname={role}@{socket.gethostname()}",
            f"--queues={','.join(queues)}",
            f"--concurrency={sum(queue.width for queue in queues) + SPARE_THREADS}",
        ]
    )


def _stop(*args: object, **kwargs: object) -> None:
    stopping.set()


def _keep_djangos_logging(**kwargs: object) -> None:
    """Celery leaves logging alone if anything listens to its signal."""
