"""A sandbox's processes, as the host's /proc shows them, and the commands that they make up."""

import os
import re
import signal
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from superagent.config.text import one_line

MOST_NAMED = 3
MOST_PASSES = 100  # over the processes, to catch those that were forked during the pass before


def read(path: str) -> str:
    """Returns a file of /proc, or nothing if its process has gone or hides it."""
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.readall().decode(errors="replace")
    except OSError:
        return ""


def listed(path: str) -> list[str]:
    try:
        return os.listdir(path)  # noqa: PTH208
    except OSError:
        return []


def total_of(text: str, *names: str) -> int:
    """Returns the sum of the numbers on those lines of a /proc file that have one of these names."""
    return sum(map(int, re.findall(rf"^(?:{'|'.join(names)}):\s+(\d+)", text, re.MULTILINE)))


class Identity(NamedTuple):
    id: int
    started: int


@dataclass(frozen=True)
class Process:
    identity: Identity
    name: str
    state: str
    parent: int
    session: int
    threads: int
    ticks: int  # of the processor, with those of the children that have ended

    @classmethod
    def find(cls, number: int | str, directory: str = "/proc") -> "Process | None":
        """Returns the process with this id, or with a process's `task` directory, the thread."""
        start, _, rest = read(f"{directory}/{number}/stat").rpartition(")")
        if not (facts := rest.split()):
            return None
        return cls(
            Identity(int(number), int(facts[19])),
            name=start.partition("(")[2],
            state=facts[0],
            parent=int(facts[1]),
            session=int(facts[3]),
            threads=int(facts[17]),
            ticks=sum(map(int, facts[11:15])),
        )

    @property
    def id(self) -> int:
        return self.identity.id

    @property
    def has_ended(self) -> bool:
        return self.state in "ZX" and self.threads <= 1

    @property
    def directory(self) -> str:
        """Its place in /proc. If its first thread has ended, only another's shows its memory and files."""
        others = set(listed(f"/proc/{self.id}/task")) - {str(self.id)} if self.state == "Z" else ()
        return f"/proc/{min(others, default=self.id)}"

    def open_files(self) -> Iterator[os.stat_result]:
        directory = f"{self.directory}/fd"
        for name in listed(directory):
            with suppress(OSError):
                yield os.stat(f"{directory}/{name}")  # noqa: PTH116

    def bytes_written(self) -> int:
        """Returns what it and its ended children wrote, to files or anywhere else."""
        return total_of(read(f"/proc/{self.id}/io"), "wchar")

    def send(self, number: signal.Signals) -> None:
        """Signal the process, but not another that has been given its id."""
        if (now := Process.find(self.id)) and now.identity == self.identity:
            with suppress(OSError):
                os.kill(self.id, number)


@dataclass(frozen=True)
class Command:
    """Processes that are killed together: those of one session, and their descendants."""

    processes: list[Process] = field(default_factory=list)

    def __str__(self) -> str:
        names = Counter(one_line(each.name, 20) for each in self.processes).most_common(MOST_NAMED)
        return ", ".join(f"`{name}`" if count == 1 else f"{count} of `{name}`" for name, count in names)


class ProcessTable:
    """All processes of one sandbox. None can leave it, as an orphan's new parent is the sandbox's first process."""

    def __init__(self, bubblewrap: int, inner_proc: int) -> None:
        self._bubblewrap, self._inner_proc = bubblewrap, inner_proc
        self._inner_names: list[str] = []
        self._strangers: set[tuple[str, int]] = set()  # by name and inode in /proc, as an id may be used again
        self._members: dict[Identity, Process] = {}
        self._agent: set[Identity] = set()
        self._active: set[Identity] = set()
        self.refresh()
        self._own = set(self._members)  # bubblewrap's first process, and the runner
        self._first = next((each.id for each in self._members.values() if each.parent == bubblewrap), 0)

    @property
    def processes(self) -> list[Process]:
        """All but the sandbox's own, as they were at the last refresh."""
        return [each for each in self._members.values() if each.identity not in self._own]

    @property
    def agent(self) -> Command:
        return Command([each for each in self.processes if each.identity in self._agent])

    def is_active(self, process: Process) -> bool:
        """Whether the process is running, or has run between the last two refreshes."""
        return process.identity in self._active

    def is_job(self, command: Command) -> bool:
        """Whether the runner or the agent still waits for the command, which was thus not left behind with `&`."""
        own = {each.id for each in command.processes}
        return any(each.parent not in own and each.parent != self._first for each in command.processes)

    def refresh(self) -> None:
        before, names = self._members, [each for each in os.listdir(self._inner_proc) if each.isdecimal()]  # noqa: PTH208
        found = list(filter(None, (Process.find(each.id) for each in before))) if names == self._inner_names else []
        if len(found) != len(names) or any(each.identity not in before for each in found):
            found = self._search()
        self._inner_names, self._members = names, {each.identity: each for each in found}
        self._active = {
            each.identity
            for each in found
            if each.state in "RD" or each.identity not in before or each.ticks != before[each.identity].ticks
        }

    def mark_agent(self) -> None:
        """Take the processes below the runner for an outside agent's own, which are part of no command."""
        self.refresh()
        runner = [each.id for each in self._own if each.id != self._first]
        self._agent = {each.identity for each in _below(runner, self.processes)}

    def commands(self) -> list[Command]:
        by_id = {each.id: each for each in self.processes if each.identity not in self._agent and not each.has_ended}
        agents_sessions = {each.session for each in self.agent.processes}
        found: dict[int, Command] = defaultdict(Command)
        for top in (each for each in by_id.values() if each.parent not in by_id):
            found[top.id if top.session in agents_sessions else top.session].processes.append(top)
        children = _by_parent(by_id.values())
        for command in found.values():
            for each in command.processes:
                command.processes.extend(children.pop(each.id, []))
        return list(found.values())

    def kill(self, command: Command) -> None:
        """Kill the command, with whatever it forks meanwhile."""
        # A shell that saw its child die would go on to its next step, so all are stopped before any is killed.
        stopped = {each.identity: each for each in command.processes}
        new = command.processes
        for _ in range(MOST_PASSES):
            for each in new:
                each.send(signal.SIGSTOP)
            self.refresh()
            same = (each for each in self.commands() if any(one.identity in stopped for one in each.processes))
            if not (new := [one for each in same for one in each.processes if one.identity not in stopped]):
                break
            stopped |= {each.identity: each for each in new}
        # The kernel wakes a stopped process group whose parent dies.
        for each in reversed(stopped.values()):
            each.send(signal.SIGKILL)

    @contextmanager
    def paused(self) -> Iterator[set[Identity]]:
        """Stop every process for the block, and yield those that were active. One that was stopped before stays so."""
        seen: set[Identity] = set()
        stopped, active = [], set(self._active)
        try:
            for _ in range(MOST_PASSES):
                self.refresh()
                active |= self._active
                if not (new := [each for each in self.processes if each.identity not in seen]):
                    break
                seen |= {each.identity for each in new}
                for each in new:
                    if each.state not in "Tt":
                        stopped.append(each)
                        each.send(signal.SIGSTOP)
            yield active
        finally:
            for each in reversed(stopped):
                each.send(signal.SIGCONT)

    def _search(self) -> list[Process]:
        with os.scandir("/proc") as entries:
            present = {(each.name, each.inode()) for each in entries if each.name.isdecimal()}
        self._strangers &= present
        unknown = {key: process for key in present - self._strangers if (process := Process.find(key[0]))}
        members = _below([self._bubblewrap], unknown.values())
        # A process whose parent has just gone is neither known to be inside nor outside, and is looked at again.
        outside = [0, *(int(name) for name, _ in self._strangers)]
        others = (each for each in unknown.values() if each.id != self._bubblewrap)
        strangers = {each.id for each in _below(outside, others)}
        self._strangers |= {key for key, each in unknown.items() if each.id in strangers}
        return members


def _by_parent(processes: Iterable[Process]) -> dict[int, list[Process]]:
    children = defaultdict(list)
    for each in processes:
        children[each.parent].append(each)
    return children


def _below(ancestors: Collection[int], processes: Iterable[Process]) -> list[Process]:
    """Returns the descendants of the processes with these ids, parents first."""
    children = _by_parent(processes)
    found = [each for ancestor in ancestors for each in children.pop(ancestor, [])]
    for each in found:
        found.extend(children.pop(each.id, []))
    return found
