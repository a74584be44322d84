"""The worker role and the executor role: Celery processes that do stored work."""

import gc
import logging
import socket
import warnings

from celery.exceptions import SecurityWarning
from celery.signals import setup_logging, worker_shutting_down
from django.db import connections

from superagent.celery import app
from superagent.config import store
from superagent.core.ports.assessor import assessor
from superagent.work.lease import stopping
from superagent.work.queues import Queue

log = logging.getLogger(__name__)

# Beyond what the queues can fill, so that a busy process still shows that it is alive.
SPARE_THREADS = 4


def run_worker() -> None:
    assessor()
    _consume("worker", Queue.EVALS, Queue.SHORT)


def run_executor() -> None:
    from executor.sandbox.bubblewrap import why_it_cannot_start

    if store.current().execution.sandbox != "none" and (why := why_it_cannot_start()):
        log.error("The sandbox cannot start, so no work will. %s", why)
    _consume("executor", Queue.TURNS)


def _consume(role: str, *queues: Queue) -> None:
    for queue in queues:
        queue.handlers()  # imported now, so that a role which reports ready is warm
    connections.close_all()
    gc.freeze()  # what is loaded stays, so no collection need look at it
    gc.collect()  # and from here on it does not count in deciding when a full one is worth while
    worker_shutting_down.connect(lambda **_: stopping.set(), weak=False)
    setup_logging.connect(lambda **_: None, weak=False)  # Celery leaves Django's logging alone if anything listens
    warnings.simplefilter("ignore", SecurityWarning)  # about pickle under root; messages are JSON
    # The pool has threads, not processes: the work waits on models and commands, and a process costs over 100 MB.
    threads = sum(queue.width for queue in queues) + SPARE_THREADS
    pool = ["--pool=threads", f"--concurrency={threads}", f"--queues={','.join(queues)}"]
    alone = ["--without-gossip", "--without-mingle", "--without-heartbeat"]
    app.worker_main(["--quiet", "worker", f"--hostname={role}@{socket.gethostname()}", *pool, *alone])
