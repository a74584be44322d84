"""The base class of the worker's tools, and what a call gives back: a result that is redacted and cut to size."""

from dataclasses import dataclass
from typing import ClassVar

from pydantic import BaseModel

from executor.llm.images import Image
from executor.workspace.ready_clone import TicketWorkspace
from executor.workspace.workspace import Workspace
from superagent.config.redaction import redact
from superagent.config.text import head_and_tail, storable

LONGEST_RESULT = 30_000


class ToolError(Exception):
    """The call did not do what was asked. The message tells the model what to do about it."""


@dataclass(frozen=True)
class Result:
    text: str
    ends_turn: bool = False
    waits: bool = False  # the turn stays open, but the worker has nothing to do until a job ends or someone writes
    images: tuple[Image, ...] = ()
    is_error: bool = False
    shows_failure: bool = False  # the call worked, but what it ran did not
    running_jobs: frozenset[int] = frozenset()  # that the call started or looked at, and that had not ended


class Tool(BaseModel):
    """One call. The fields are its arguments, and a subclass's docstring is what the model reads."""

    name: ClassVar[str]
    is_outward: ClassVar[bool] = False  # whether people see its result, and take it for a fact

    @classmethod
    def description(cls) -> str:
        return " ".join((cls.__doc__ or "").split())

    def makes_a_claim(self, workspace: Workspace) -> bool:
        """Whether this call must not be run after one that failed or has not ended."""
        return self.is_outward

    def rests_on_commits(self) -> bool:
        """Whether this outward call is about the worker's commits, so that one that is being made comes first."""
        return True

    def run(self, workspace: TicketWorkspace) -> Result:
        raise NotImplementedError


class CloneTool(Tool):
    """A tool that needs only the clone and its sandbox, and so runs in a rehearsal too."""

    def run(self, workspace: Workspace) -> Result:
        raise NotImplementedError


def error_result(error: Exception | str) -> Result:
    return Result(fit_to_show(f"Error: {error}"), is_error=True)


def fit_to_show(text: str) -> str:
    return head_and_tail(redact(storable(text)), LONGEST_RESULT)
