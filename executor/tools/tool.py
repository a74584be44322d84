"""The base class of the worker's tools, and what a call gives back: a result that is redacted and cut to size."""

from dataclasses import dataclass
from typing import ClassVar

from pydantic import BaseModel

from executor.llm.images import Image
from executor.workspace.ready_clone import Workspace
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


def error_result(error: Exception | str) -> Result:
    return Result(fit_to_show(f"Error: {error}"), is_error=True)


def fit_to_show(text: str) -> str:
    return head_and_tail(redact(storable(text)), LONGEST_RESULT)
