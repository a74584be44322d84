"""What a worker is told when it reaches a bound: which one, by how much, what the host did, and what would help."""

from collections.abc import Sequence

from executor.sandbox.bounds.processes import Command
from executor.sandbox.bounds.ticket_files import File
from superagent.config.text import storable

MOST_NAMED = 5
MAKE_ROOM = (
    "Delete what you do not need, such as build output, logs and caches, and go on in a way that needs less. Do that "
    "before your run ends, or the host deletes the latest files that git does not track. If the work cannot be done "
    "with less, report `blocked` and say so."
)


def out_of_memory(killed: Sequence[Command], *, used: int, in_files: int, limit: int) -> str:
    files = f" Of that, {_mb(in_files)} is in /tmp, /dev/shm and System V shared memory, and stays until you delete it."
    return (
        f"Memory limit reached: your processes together used {_mb(used)}, and the limit is {_mb(limit)} "
        f"(execution.memory_mb).{files if in_files > limit // 10 else ''}{_killed(killed)} Run fewer processes at once "
        "(as with `-j2` or `-n 2`), stop servers that you no longer need, or do the work in smaller parts."
    )


def too_many_processes(killed: Command, *, count: int, limit: int) -> str:
    return (
        f"Process limit reached: you had {count:,} processes and threads, and the limit is {limit:,} "
        f"(execution.max_processes).{_killed([killed])} Run fewer at once."
    )


def out_of_disk(
    killed: Command | None, *, held: float, allowed: float, large: Sequence[File], emptied: Sequence[File]
) -> str:
    largest = sorted(set(large) - set(emptied), key=lambda each: -each.size)
    return " ".join(
        [
            f"Disk limit reached: your files took {_mb(held)} of disk space, and there is room for {_mb(allowed)} "
            f"(execution.disk_mb and min_free_mb).{_killed([killed] if killed else [])}",
            *([f"To keep the disk from filling up, the host emptied {_named(emptied)}."] if emptied else []),
            *([f"Your largest new files are {_named(largest)}."] if largest else []),
            MAKE_ROOM,
        ]
    )


def out_of_inodes(killed: Command | None, *, held: float, allowed: float) -> str:
    return (
        f"Disk limit reached: you have {held:,.0f} files, and the disk has inodes for {allowed:,.0f} of yours."
        f"{_killed([killed] if killed else [])} {MAKE_ROOM}"
    )


def left_too_much(removed: Sequence[File]) -> str:
    return (
        f"Your last run ended over its disk limit, so the host deleted {_named(removed)}. Your commits and the files "
        "that git tracks are as you left them."
    )


def _killed(commands: Sequence[Command]) -> str:
    processes = Command([process for each in commands for process in each.processes])
    which = "a command" if len(commands) == 1 else f"{len(commands)} commands"
    return f" The host killed {which} ({processes})." if commands else ""


def _named(files: Sequence[File]) -> str:
    names = [f"{_as_seen_inside(each.path)} ({_mb(each.size)})" for each in files[:MOST_NAMED]]
    return ", ".join(names) + (f" and {len(files) - MOST_NAMED:,} more" if len(files) > MOST_NAMED else "")


def _as_seen_inside(path: str) -> str:
    directory, _, rest = storable(path).partition("/")
    return f"`{'~' if directory == 'home' else f'/{directory}'}/{rest}`"


def _mb(size: float) -> str:
    return f"{size / (1 << 20):,.0f} MB"
