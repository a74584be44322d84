from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Layout:
    """Where a Ticket's files are, as seen from one side of the sandbox."""

    home: Path
    exchange: Path  # where the worker's commits are handed to the host
    origin: Path  # the mirror; read-only

    @property
    def clone(self) -> Path:
        return self.home / "repo"
