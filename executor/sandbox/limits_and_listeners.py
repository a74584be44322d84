"""Sets the sandbox up from inside, then becomes the runner. It is run as a script, with the standard library alone."""

import contextlib
import json
import os
import resource
import socket
import sys


def limit(kind: int, most: int) -> None:
    """Set a resource limit, and the hard limit too, which no command can raise again."""
    hard = resource.getrlimit(kind)[1]
    most = most if hard == resource.RLIM_INFINITY else min(most, hard)
    resource.setrlimit(kind, (most, most))


def hand_over(paths: list[str], addresses: list[tuple[str, int]], channel: int) -> None:
    """Send the host open paths and listeners. A socket stays in its network, so only this sandbox can connect."""
    # A kernel without System V shared memory has no list of it.
    opened = [os.open(each if os.path.exists(each) else os.devnull, os.O_RDONLY) for each in paths]  # noqa: PTH110
    listeners = [socket.create_server((host, port), backlog=1024) for host, port in addresses]
    host = socket.socket(fileno=channel)
    socket.send_fds(host, [b"."], [*opened, *(listener.fileno() for listener in listeners)])
    host.detach()  # the runner goes on using the channel


def main() -> None:
    plan, *runner = sys.argv[1:]
    given = json.loads(plan)
    hand_over(given["paths"], given["addresses"], given["channel"])
    # Not RLIMIT_AS: Java and Node reserve far more addresses than they use.
    limit(resource.RLIMIT_DATA, given["memory_bytes"])
    # Set inside the sandbox, this limit counts the sandbox's processes alone.
    limit(resource.RLIMIT_NPROC, given["processes"])
    limit(resource.RLIMIT_FSIZE, given["file_bytes"])
    limit(resource.RLIMIT_CORE, 0)
    # The host lowers the priority of what keeps running, and no command may raise it again.
    limit(resource.RLIMIT_NICE, 0)
    limit(resource.RLIMIT_RTPRIO, 0)
    # When the machine runs out of memory, the kernel takes a worker's process before one of the host's.
    with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:  # noqa: PTH123
        score.write("1000")
    os.execv(runner[0], runner)


if __name__ == "__main__":
    main()
