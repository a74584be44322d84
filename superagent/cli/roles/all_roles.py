"""The second half of `superagent serve`: keeps every role running on one machine."""

import os

from django.conf import settings

from superagent.cli.roles import supervisor
from superagent.cli.roles.private_redis import redis_command
from superagent.cli.roles.supervisor import Child
from superagent.machine_settings import SUPERAGENT

# Python's own allocator keeps each megabyte in which one object is left. From glibc's heap every free page can go back.
WITH_PLAIN_HEAP = ("env", "PYTHONMALLOC=malloc")


def supervise(listener: int) -> None:
    # glibc gives threads heaps of their own, and memory that one has freed is of no use to the others.
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")
    socket = settings.PRIVATE_REDIS_SOCKET
    servers = [Child("redis", redis_command(socket))] if socket else []
    roles = [
        Child("web", [*SUPERAGENT, "web", f"--fd={listener}"], pass_fds=[listener]),
        Child("worker", [*WITH_PLAIN_HEAP, *SUPERAGENT, "worker"]),
        Child("executor", [*WITH_PLAIN_HEAP, *SUPERAGENT, "executor"]),
        Child("scheduler", [*SUPERAGENT, "scheduler", "--with-feishu"]),
    ]
    done = supervisor.stop_signal()
    try:
        while not done.is_set():
            for child in (*servers, *roles):
                child.keep_running()
            done.wait(0.2)
    finally:
        supervisor.stop(roles)
        supervisor.stop(servers)
