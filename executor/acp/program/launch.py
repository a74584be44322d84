"""How an agent's program is launched: the model that it is offered, its command line, its variables and its files."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from executor.sandbox.layout import Layout

WireName = Literal["chat", "responses", "messages"]


@dataclass(frozen=True)
class ModelOffer:
    """The model, as the gateway offers it inside the sandbox."""

    url: str
    token: str  # opens the gateway for this turn, and nothing else
    wire: WireName
    provider: str
    name: str
    context_tokens: int
    most_output: int

    @property
    def variables(self) -> dict[str, str]:
        """The model's address, key and name, in the variables that the providers' own libraries read."""
        prefix, url = ("ANTHROPIC", self.url) if self.wire == "messages" else ("OPENAI", f"{self.url}/v1")
        return {f"{prefix}_BASE_URL": url, f"{prefix}_API_KEY": self.token, f"{prefix}_MODEL": self.name}


@dataclass(frozen=True)
class Launch:
    command: Sequence[str]
    variables: Mapping[str, str] = field(default_factory=dict)
    files: Mapping[Path, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Program:
    launch: Callable[[ModelOffer, Layout], Launch]
    shown: Sequence[Path] = ()  # the paths that the sandbox has to show for the program, read-only
