"""The base class of the worker's tools, and what a call gives back."""

from dataclasses import dataclass
from typing import ClassVar

from pydantic import BaseModel

from executor.llm.images import Image
from executor.workspace.ready_clone import Workspace


class ToolError(Exception):
    """The call did not do what was asked. The message tells the model what to do about it."""


@dataclass(frozen=True)
class Result:
    text: str
    ends_turn: bool = False
    waits: bool = False  # the turn stays open, but the worker has nothing to do until a job ends or someone writes
    image: Image | None = None
    is_error: bool = False


class Tool(BaseModel):
    """One call. The fields are its arguments, and a subclass's docstring is what the model reads."""

    name: ClassVar[str]

    @classmethod
    def description(cls) -> str:
        return " ".join((cls.__doc__ or "").split())

    def run(self, workspace: Workspace) -> Result:
        raise NotImplementedError
