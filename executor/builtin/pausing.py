"""Coming to rest for a pause. A turn's jobs end with it, so those that are running get time to finish first."""

import time

from executor.workspace.jobs import LOOK_SECONDS, Job
from executor.workspace.workspace import Workspace
from superagent.work.pause import is_paused

GRACE_SECONDS = 60.0  # a job may be a server, which never ends


def ended_jobs(workspace: Workspace, *, ignoring: frozenset[int] = frozenset()) -> list[Job]:
    """Returns the jobs that have ended. A pause that lasts ends them all, so that the history keeps their output."""
    jobs, deadline = workspace.jobs, time.monotonic() + GRACE_SECONDS
    while jobs.outstanding and is_paused():
        running = [number for number, code in jobs.exit_codes().items() if code is None]
        if not running:
            break
        if time.monotonic() > deadline:
            return [jobs.kill(number) for number in sorted(jobs.outstanding - ignoring)]
        workspace.lease.sleep(LOOK_SECONDS)
    return jobs.take_ended(ignoring=ignoring)
