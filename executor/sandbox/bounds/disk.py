"""The bound on the disk that a sandbox fills, in bytes and in files.

A Ticket may hold `disk_mb`, and at most four fifths of what the volume could give it above `min_free_mb`. So whoever
holds the most is stopped first, and leaves room for the others. Only the volume's free space is watched all the time.
The directory is measured when the volume has lost so much that the Ticket could be over its bound.

The host removes only files that the stopped sandbox wrote itself, and never one that git tracks or keeps.
"""

import os
import stat
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass

from executor.sandbox.bounds import notices, ticket_files
from executor.sandbox.bounds.processes import Command, Identity, ProcessTable
from executor.sandbox.bounds.ticket_files import File, Usage
from executor.sandbox.layout import Layout
from superagent.config.schema import Execution

SHARE = 0.8
LEAST_FLOOR_BYTES = 64 << 20  # the database's room if `min_free_mb` is lower, but at most a tenth of the volume
MOST_FLOOR_FILES = 50_000


class Overflowing(Exception):
    """The sandbox goes on filling the volume, and only ending it will help."""


@dataclass
class Supply:
    """The volume's bytes, or its inodes, and what the sandbox had of them when it was last measured."""

    floor: float
    most: float
    free: float
    held: float | None = None
    new: float = 0  # the part that has changed since the sandbox started
    new_when_blamed: float = 0  # zero unless it was stopped, and has not made room since

    def __post_init__(self) -> None:
        self._step = max(min(self.floor, self.most) / 32, 1)
        self._peak, self._free_when_measured = self.free, self.free
        self._may_lose = max(self.room / 8, self._step)
        self._was_over = False

    @property
    def room(self) -> float:
        """How much more the sandbox may hold. It is negative if it holds too much."""
        held = self.held or 0
        return min(self.most, SHARE * (held + self.free - self.floor)) - held

    @property
    def is_due(self) -> bool:
        has_made_room = self.new_when_blamed and self.free - self._free_when_measured >= self._step
        return bool(has_made_room) or self._peak - self.free >= self._may_lose

    @property
    def is_nearly_gone(self) -> bool:
        return self.free < self.floor / 2

    def note_free(self, free: float) -> None:
        self.free, self._peak = free, max(self._peak, free)

    def judge(self, held: float, new: float) -> bool:
        """Take a measurement, and return whether the sandbox is over its bound and is what fills the volume."""
        grown, lost = new if self.held is None else held - self.held, self._peak - self.free
        self.held, self.new = held, new
        # A sandbox that has written little may use some of the floor, when others have taken all above it.
        is_over = self.room < 0 and (held > self.most or new >= self.floor / 16 or self.is_nearly_gone)
        # Many that fill the volume at once each have a small part in its loss. They are found the second time.
        is_blamed = is_over and grown >= max(lost / (20 if self._was_over else 4), self._step / 4)
        self._was_over = is_over
        if is_blamed:
            self.new_when_blamed = new
        self.start_over()
        return is_blamed

    def to_give_back(self, disposable: float) -> float:
        """Returns how much of this the host removes. It is nothing if that would not help, as when others took all."""
        lacking = self.floor - self.free
        helps = disposable > self.new / 2 if lacking <= 0 else disposable >= lacking
        return max(disposable / 2, lacking) if self.new_when_blamed and helps else 0

    def start_over(self) -> None:
        if self.room >= 0 or self.new <= self.new_when_blamed / 2:
            self.new_when_blamed = 0
        self._peak = self._free_when_measured = self.free
        self._may_lose = max(self.room, self._step)


def largest_allocation(host: Layout, execution: Execution) -> int:
    """Returns the most that one `fallocate` may ask for, as it could take the whole volume between two looks."""
    space = _supplies(host, execution)[0]
    return int(max(space.room * 9 / 8, min(space.floor, space.most) / 4))


class DiskBound:
    """`elsewhere` has the devices on which a deleted file that is still open takes memory, and not the volume."""

    def __init__(
        self,
        table: ProcessTable,
        host: Layout,
        execution: Execution,
        elsewhere: Collection[int],
        tell: Callable[[str], None],
    ) -> None:
        self._table, self._host, self._elsewhere, self._tell = table, host, elsewhere, tell
        self._space, self._inodes = _supplies(host, execution)
        self._started_at = self._measured_at = time.time() - 0.05  # the clock for files is a little behind
        self._stopped_at = 0.0
        self.is_shrinking = False

    @property
    def was_reached(self) -> bool:
        return self._stopped_at > 0

    def keep(self) -> None:
        """Stop the command that fills the volume, if there is one. Raises Overflowing."""
        self._read_volume()
        if self._space.is_due or self._inodes.is_due:
            with self._table.paused() as active:
                self._judge(active)

    def settle(self) -> None:
        """Once the sandbox has ended, remove what it wrote last before it was stopped, unless it has made room."""
        space, inodes = self._space, self._inodes
        if not (space.new_when_blamed or inodes.new_when_blamed):
            return
        usage = ticket_files.measure(self._host, since=self._started_at, list_until=self._stopped_at, list_from_size=0)
        self._read_volume()
        space.judge(usage.bytes, usage.new_bytes)
        inodes.judge(usage.files, usage.new_files)
        latest = ticket_files.disposable(self._host, usage)
        large_first = sorted(latest, key=lambda each: each.size < ticket_files.LARGE_BYTES)
        for_space = _first(large_first, space.to_give_back(sum(each.size for each in latest)))
        if files := list(dict.fromkeys(for_space + latest[: int(inodes.to_give_back(len(latest)))])):
            ticket_files.remove(self._host, files, keep_names=False)
            self._tell(notices.left_too_much(files))

    def _judge(self, active: set[Identity]) -> None:
        since, self._measured_at = self._measured_at, time.time() - 0.05
        usage = self._measure()
        self._read_volume()
        space, inodes = self._space, self._inodes
        blamed = [space.judge(usage.bytes, usage.new_bytes), inodes.judge(usage.files, usage.new_files)]
        if not any(blamed):
            return
        supply, victim = space if blamed[0] else inodes, self._writer(active, since)
        held, allowed = supply.held or 0, max((supply.held or 0) + supply.room, 0)
        deleted = sum(self._deleted_files(victim).values()) if victim else 0
        if victim:
            self._table.kill(victim)
        self._stopped_at = time.time()
        emptied = self._empty_latest(usage, since, space.floor - space.free - deleted) if blamed[0] else []
        if supply is space:
            self._tell(notices.out_of_disk(victim, held=held, allowed=allowed, large=usage.listed, emptied=emptied))
        else:
            self._tell(notices.out_of_inodes(victim, held=held, allowed=allowed))
        # Some file systems take a while to show what has been freed.
        if supply.is_nearly_gone and not (deleted or emptied) and supply.new >= supply.floor / 2:
            raise Overflowing

    def _measure(self) -> Usage:
        usage = ticket_files.measure(self._host, since=self._started_at)
        deleted = self._deleted_files(Command(self._table.processes))
        usage.bytes, usage.new_bytes = usage.bytes + sum(deleted.values()), usage.new_bytes + sum(deleted.values())
        usage.files, usage.new_files = usage.files + len(deleted), usage.new_files + len(deleted)
        return usage

    def _deleted_files(self, command: Command) -> dict[int, int]:
        """Returns the sizes, by inode, of the files that only the command's descriptors keep on the volume."""
        return {each.st_ino: each.st_blocks * 512 for each in self._open_files(command) if not each.st_nlink}

    def _open_files(self, command: Command) -> list[os.stat_result]:
        files = (file for each in command.processes for file in each.open_files())
        return [each for each in files if stat.S_ISREG(each.st_mode) and each.st_dev not in self._elsewhere]

    def _writer(self, active: set[Identity], since: float) -> Command | None:
        """Returns the likeliest writer. If it is the wrong one, the volume goes on filling and the next is killed."""

        def weight(command: Command) -> int:
            changed = {each.st_ino: each for each in self._open_files(command) if each.st_ctime >= since}
            written = sum(each.bytes_written() for each in command.processes if each.identity in active)
            return written + sum(each.st_blocks * 512 for each in changed.values())

        def is_suspect(command: Command) -> bool:
            is_active = any(each.identity in active for each in command.processes)
            return is_active or sum(self._deleted_files(command).values()) >= ticket_files.LARGE_BYTES

        suspects = list(filter(is_suspect, self._table.commands()))
        if writers := [each for each in suspects if weight(each) >= ticket_files.LARGE_BYTES]:
            return max(writers, key=weight)
        # `fallocate` and `touch` write nothing. A server is taken for the writer only after a first try has failed.
        suspects = [each for each in suspects if self.was_reached or self._table.is_job(each)]
        return max(suspects, key=lambda each: min(one.identity.started for one in each.processes), default=None)

    def _empty_latest(self, usage: Usage, since: float, lacking: float) -> list[File]:
        """If the writer was faster than the watch, the database and other Tickets cannot wait for the worker."""
        if lacking <= 0:
            return []
        latest = [each for each in ticket_files.disposable(self._host, usage) if each.changed_at >= since]
        chosen = _first(latest, lacking)
        size = sum(each.size for each in chosen)
        if not chosen or (size < lacking and not self._space.is_nearly_gone):
            return []
        ticket_files.remove(self._host, chosen, keep_names=True)  # no name may change below a mounted overlay
        self._read_volume()
        self._space.held, self._space.new = (self._space.held or 0) - size, self._space.new - size
        self._space.start_over()
        return chosen

    def _read_volume(self) -> None:
        # A directory that someone has removed fills nothing.
        with suppress(FileNotFoundError):
            volume = os.statvfs(self._host.home)
            free = volume.f_bavail * volume.f_frsize
            self.is_shrinking = free < self._space.free - ticket_files.LARGE_BYTES
            self._space.note_free(free)
            self._inodes.note_free(volume.f_favail if volume.f_files else self._inodes.free)


def _first(files: list[File], wanted: float) -> list[File]:
    """Returns the fewest of the first files that hold `wanted` bytes, or else all."""
    chosen, size = [], 0
    for each in files:
        if size < wanted:
            chosen.append(each)
            size += each.size
    return chosen


def _supplies(host: Layout, execution: Execution) -> tuple[Supply, Supply]:
    volume, unlimited = os.statvfs(host.home), float(1 << 62)
    floor = max(execution.min_free_mb << 20, min(LEAST_FLOOR_BYTES, volume.f_blocks * volume.f_frsize // 10))
    space = Supply(floor=floor, most=execution.disk_mb << 20, free=volume.f_bavail * volume.f_frsize)
    # Some file systems, such as btrfs, have no fixed number of inodes.
    free_inodes = volume.f_favail if volume.f_files else unlimited
    return space, Supply(floor=min(MOST_FLOOR_FILES, volume.f_files // 10), most=unlimited, free=free_inodes)
