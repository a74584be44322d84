"""The one place that runs stored work."""

import logging
import threading

from django.db import Error as DatabaseError

from superagent.config import logs
from superagent.config.causes import Cause, Code
from superagent.config.redaction import fit_to_store
from superagent.database_errors import is_outage
from superagent.work import database_outage, memory_release
from superagent.work.claim import claim_next, claim_row
from superagent.work.lease import Interrupted, Lease, stopping
from superagent.work.queues import Handler, Queue

log = logging.getLogger(__name__)

OUTAGE_SECONDS = 5
FIRST_RETRY_SECONDS = 2
LONGEST_RETRY_SECONDS = 60

# One process may serve two queues; neither may take the other's threads.
_threads = {queue: threading.BoundedSemaphore(queue.width) for queue in Queue}


class RunCause(Code):
    UNEXPECTED_ERROR = "{error}"  # for the API and the commands; a page has a sentence in its place


class Postponed(Exception):
    """The work cannot go on for a reason outside it. It counts as a failure, and is tried again."""

    def __init__(self, reason: str | Exception, seconds: float | None = None) -> None:
        super().__init__(Cause(reason))
        self.seconds = seconds


def drain(queue: Queue) -> None:
    """Run the queue's due rows, one after another, until there is none that can run or the database is out."""
    if not _threads[queue].acquire(blocking=False):
        return
    try:
        with database_outage.tolerated():
            while not stopping.is_set() and (lease := claim_next(queue)):
                run_claimed(lease)
    finally:
        _threads[queue].release()


def run_row(kind: str, key: object) -> None:
    """Run one row here, for a command that cannot count on the worker role. Does nothing if the row is held."""
    if lease := claim_row(kind, key):
        run_claimed(lease)


def seconds_until_retry(
    failures: int, longest: float = LONGEST_RETRY_SECONDS, *, first: float = FIRST_RETRY_SECONDS
) -> float:
    """Returns how long work that failed or was postponed waits before it runs again."""
    return min(first * 2.0 ** min(failures, 20), longest)


def run_claimed(lease: Lease, handler: Handler | None = None) -> None:
    """Run a row that this process has claimed, by default with its kind's handler."""
    ticket = {"ticket": int(lease.key)} if lease.work.kind == "turn" else {}
    backoff = seconds_until_retry(lease.work.failures)
    with memory_release.busy(), logs.about(work=str(lease.work), **ticket):
        try:
            with lease.kept_alive():
                again_in = (handler or Queue(lease.work.queue).handlers()[lease.work.kind])(lease)
        except Interrupted:
            lease.release()
        except Postponed as reason:
            why = fit_to_store(reason)
            log.warning("%s must wait: %s", lease.work, why)
            lease.release(reason.seconds or backoff, error=why)
        except Exception as error:
            if isinstance(error, DatabaseError) and is_outage(error):
                database_outage.report(error)
                lease.release(OUTAGE_SECONDS)  # no failure of the work's; if this fails too, the lease runs out
                raise
            log.exception("%s failed", lease.work)
            why = RunCause.UNEXPECTED_ERROR(error=f"{type(error).__name__}: {error}")
            lease.release(backoff, error=fit_to_store(why))
        else:
            if again_in is None:
                lease.finish()
            else:
                lease.release(again_in)
