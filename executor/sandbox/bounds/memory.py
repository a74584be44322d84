"""The bound on the memory that a sandbox holds in all. A page that several processes share counts once."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cache

from executor.sandbox.bounds import notices
from executor.sandbox.bounds.processes import Command, Identity, Process, ProcessTable, read, total_of

# Commands may always have this much, or none could delete the temporary files that fill the memory.
LEAST_BYTES = 32 << 20
SMALL_BYTES = 1 << 20  # a command that is not worth killing for its memory
_MAPPING = re.compile(r"^\S+ \S+ \S+ (\w+):(\w+) (\d+) +(.*)\n(?:.*\n)*?Pss: +(\d+)", re.MULTILINE)


@cache
def shared_memory_device() -> int:
    """Returns the device of the kernel's own tmpfs, which holds memfds, System V segments and shared mappings."""
    with os.fdopen(os.memfd_create("probe")) as file:
        return os.fstat(file.fileno()).st_dev


class MemoryBound:
    """Counts what the kernel cannot take back: private and shared memory, also in swap, and files that are in memory.

    `temporary` has the sandbox's tmpfs directories, and `segments` its list of System V shared memory.
    """

    def __init__(
        self, table: ProcessTable, limit: int, temporary: Sequence[int], segments: int, tell: Callable[[str], None]
    ) -> None:
        self._table, self._limit, self._tell = table, limit, tell
        self._temporary, self._segments = temporary, segments
        self._memfds: dict[Identity, dict[int, int]] = {}  # each process's, with their sizes by inode
        self._files = self._most = self._files_when_full = 0
        self._is_in_doubt = False
        self.is_growing = False

    def keep(self) -> None:
        processes, files = self._table.processes, self._in_files()
        self._memfds = {each.identity: self._memfds_of(each) for each in processes}
        memfds = {inode: size for each in self._memfds.values() for inode, size in each.items()}
        # This counts a shared page for each process that has it, and is far cheaper to read than their shares.
        most = files + sum(memfds.values()) + sum(map(_resident, processes))
        self.is_growing, self._most = most > self._most + self._limit // 100, most
        used = self._shares(processes, memfds) if most > self._limit else {}
        is_over = files + sum(used.values()) > self._limit
        # Shares shift while they are read, and a child of vfork briefly shows all its parent's, so one look won't do.
        if is_over and not self._is_in_doubt:
            self._is_in_doubt = self.is_growing = True
            return
        if is_over:
            self._kill_largest(used, files)
        self._files, self._is_in_doubt = self._in_files() if is_over else files, False
        self._files_when_full = (self._files_when_full or self._files) if self._files > self._limit else 0

    @property
    def is_overflowing(self) -> bool:
        """Whether files, which outlast the commands that are killed, passed the limit and then grew by as much."""
        return self._files > self._files_when_full + self._limit

    def _kill_largest(self, used: dict[Identity, int], files: int) -> None:
        def memory(command: Command) -> int:
            return sum(used[each.identity] for each in command.processes)

        def with_its_files(command: Command) -> int:
            return memory(command) + min(new_files, sum(each.bytes_written() for each in command.processes))

        total, new_files = files + sum(used.values()), max(files - self._files, 0)
        commands, agent = sorted(self._table.commands(), key=with_its_files), self._table.agent
        victims, excess = [], total - self._limit
        if memory(agent) > self._limit:
            victims.append(agent)
        elif new_files or sum(map(memory, commands)) > LEAST_BYTES:
            for each in reversed(commands):
                may_be_the_writer = new_files and not victims and any(map(self._table.is_active, each.processes))
                if excess > 0 and (with_its_files(each) >= SMALL_BYTES or may_be_the_writer):
                    victims.append(each)
                    excess -= with_its_files(each)
        if victims or new_files:
            self._tell(notices.out_of_memory(victims, used=total, in_files=files, limit=self._limit))
        for each in victims:
            self._table.kill(each)

    def _in_files(self) -> int:
        directories = sum((each.f_blocks - each.f_bfree) * each.f_frsize for each in map(os.fstatvfs, self._temporary))
        # The last two columns of a segment are its bytes in memory and in swap.
        segments = os.pread(self._segments, 1 << 20, 0).splitlines()[1:]
        return directories + sum(int(size) for line in segments for size in line.split()[14:16])

    def _memfds_of(self, process: Process) -> dict[int, int]:
        if process.identity in self._memfds and not self._table.is_active(process):
            return self._memfds[process.identity]
        in_memory = (each for each in process.open_files() if each.st_dev == shared_memory_device())
        return {each.st_ino: each.st_blocks * 512 for each in in_memory}

    def _shares(self, processes: list[Process], memfds: dict[int, int]) -> dict[Identity, int]:
        """Returns each process's part of the memory. A memfd counts whole, for the first process that has it open."""
        uncounted = dict(memfds)
        return {
            each.identity: _share(each, memfds) + sum(uncounted.pop(inode, 0) for inode in self._memfds[each.identity])
            for each in processes
        }


def _resident(process: Process) -> int:
    return total_of(read(f"{process.directory}/status"), "RssAnon", "RssShmem", "VmSwap") << 10


def _share(process: Process, memfds: dict[int, int]) -> int:
    """Returns the process's proportional share of the memory that is not counted as a file."""
    summary = read(f"{process.directory}/smaps_rollup")
    if "Pss_Anon" not in summary:
        return _resident(process)
    kilobytes = total_of(summary, "Pss_Anon", "SwapPss")
    if total_of(summary, "Pss_Shmem"):
        for major, minor, inode, name, share in _MAPPING.findall(read(f"{process.directory}/smaps")):
            is_shared = os.makedev(int(major, 16), int(minor, 16)) == shared_memory_device()
            if is_shared and int(inode) not in memfds and not name.startswith("/SYSV"):
                kilobytes += int(share)
    return kilobytes << 10
