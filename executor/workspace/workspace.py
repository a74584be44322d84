"""A worker's clone in its sandbox, whether it works on a Ticket or on a rehearsal's case."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

from executor.directories import WorkerDirectory
from executor.environment.instructions import Instructions
from executor.environment.instructions.directory_notes import DirectoryNotes
from executor.environment.repository import Repository
from executor.environment.sandboxes import Sandboxes
from executor.sandbox.session import Sandbox
from executor.workspace.jobs import Jobs
from superagent.work.lease import Lease


@dataclass(frozen=True)
class Workspace(ABC):
    lease: Lease
    directory: WorkerDirectory
    sandbox: Sandbox
    sandboxes: Sandboxes  # for the host's own checks
    surroundings: str  # what the worker is told of its environment and its network, as they were when the turn began

    @abstractmethod
    def tell_worker(self, note: str) -> None:
        """Leave a note, which the worker reads before its next step."""

    @abstractmethod
    def has_news(self) -> bool:
        """Whether someone has written what is worth ending the worker's wait for."""

    @abstractmethod
    def is_publishing(self) -> bool:
        """Whether something that the worker has published is not out yet."""

    @property
    def repository(self) -> Repository:
        return self.sandboxes.repository

    @cached_property
    def jobs(self) -> Jobs:
        return Jobs(self.sandbox)

    @cached_property
    def instructions(self) -> Instructions:
        return Instructions(self.repository.tree)

    def guidance(self) -> str:
        """Returns what a worker is told of its surroundings and of the repository's instructions."""
        return "\n\n".join(filter(None, [self.surroundings, self.instructions.for_prompt()]))

    def pass_on_notices(self) -> None:
        """Leave a note about the bounds that the sandbox has reached, unless a command's result has told of them."""
        self.sandbox.look_at_disk()
        if notices := self.sandbox.with_notices(""):
            self.tell_worker(notices)

    @property
    def directory_notes(self) -> DirectoryNotes:
        return DirectoryNotes(self.instructions, self.sandbox.layout)
