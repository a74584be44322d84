"""The directories of a sandbox, as the host or its commands see them."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Overlay:
    """A home directory that lies over a layer. It holds only what differs, and the layer is never written."""

    layer: Path
    scratch: Path  # a work directory for the kernel, on the home directory's file system


@dataclass(frozen=True)
class Layout:
    """Where a Ticket's files are, as seen from one side of the sandbox."""

    home: Path
    exchange: Path  # where the worker's commits are handed to the host
    origin: Path  # the mirror; read-only
    overlay: Overlay | None = None

    @property
    def clone(self) -> Path:
        return self.home / "repo"
