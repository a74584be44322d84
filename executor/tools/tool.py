from dataclasses import dataclass
from typing import ClassVar

from pydantic import BaseModel

from executor.workspace import Workspace


class ToolError(Exception):
    """The call did not do what was asked. The message tells the model what to do about it."""


@dataclass(frozen=True)
class Result:
    text: str
    ends_turn: bool = False


class Tool(BaseModel):
    """One call. The fields are its arguments, and a subclass's docstring is what the model reads."""

    name: ClassVar[str]

    @classmethod
    def description(cls) -> str:
        return " ".join((cls.__doc__ or "").split())

    def run(self, workspace: Workspace) -> Result:
        raise NotImplementedError
