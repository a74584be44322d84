"""Sets the sandbox up from inside, then becomes the runner. It is run as a script, with the standard library alone."""

import contextlib
import ctypes
import errno
import json
import os
import resource
import socket
import struct
import sys

# The kernel's number for the architecture, and for `fallocate` there. Both architectures are little-endian.
FALLOCATE = {"x86_64": (0xC000003E, 285), "aarch64": (0xC00000B7, 47)}
PR_SET_SECCOMP, SECCOMP_MODE_FILTER = 22, 2


def limit(kind: int, most: int) -> None:
    """Set a resource limit, and the hard limit too, which no command can raise again."""
    hard = resource.getrlimit(kind)[1]
    most = most if hard == resource.RLIM_INFINITY else min(most, hard)
    resource.setrlimit(kind, (most, most))


def limit_allocations(most: int) -> None:
    """Have a `fallocate` of more than this many bytes fail as on a full disk. Without seccomp, none does."""
    if os.uname().machine not in FALLOCATE:
        return
    architecture, call = FALLOCATE[os.uname().machine]
    load, equal, above, has_bit, answer = 0x20, 0x15, 0x25, 0x45, 0x06
    # Each step is an operation, the steps to skip if it is true and if it is false, and its operand.
    steps = [
        *((load, 0, 0, 4), (equal, 0, 9, architecture)),
        *((load, 0, 0, 0), (equal, 0, 7, call)),
        *((load, 0, 0, 24), (has_bit, 5, 0, 2)),  # to punch a hole takes no space
        *((load, 0, 0, 44), (above, 4, 0, most >> 32), (equal, 0, 2, most >> 32)),  # the length's upper half
        *((load, 0, 0, 40), (above, 1, 0, most & 0xFFFFFFFF)),
        (answer, 0, 0, 0x7FFF0000),  # allowed
        (answer, 0, 0, 0x00050000 | errno.ENOSPC),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *each) for each in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    ctypes.CDLL(None).prctl(PR_SET_SECCOMP, ctypes.c_ulong(SECCOMP_MODE_FILTER), program)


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
    # Not RLIMIT_FSIZE: it also refuses sparse files and memfds, such as the heap of Java's ZGC.
    limit_allocations(given["allocation_bytes"])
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
