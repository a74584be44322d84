"""Where things are on the work volume."""

import hashlib
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from executor.sandbox.layout import Layout
from superagent.core.ports.forge import Workplace


def mirror_directory(workplace: Workplace) -> Path:
    return Path(settings.WORK_DIRECTORY, "mirrors", f"{_name_of(workplace)}.git")


def layers_directory(workplace: Workplace) -> Path:
    return Path(settings.WORK_DIRECTORY, "layers", _name_of(workplace))


def _name_of(workplace: Workplace) -> str:
    """One per Source and repository: a Source that is given another repository starts with nothing."""
    return f"{workplace.source}-{hashlib.sha256(workplace.repository.lower().encode()).hexdigest()[:12]}"


def tickets_on_disk() -> list[int]:
    return [int(each.name) for each in Path(settings.WORK_DIRECTORY).glob("tickets/*") if each.name.isdecimal()]


def remove_tree(path: Path) -> None:
    """A worker's tree may be read-only, or too deep for shutil. Neither program follows a link in it."""
    if path.exists():
        subprocess.run(["chmod", "-Rf", "u+rwX", "--", path], check=False)
        subprocess.run(["rm", "-rf", "--", path], check=True)


@dataclass(frozen=True)
class TicketDirectory:
    ticket_id: int

    @property
    def root(self) -> Path:
        return Path(settings.WORK_DIRECTORY, "tickets", str(self.ticket_id))

    @property
    def kept(self) -> Path:
        """The host's repository of this Ticket's checked commits. No sandbox sees it."""
        return self.root / "kept.git"

    @property
    def refused_call(self) -> Path:
        """The size of an outside agent's call that waits for room under the day's cap. No sandbox sees it."""
        return self.root / "refused_call"

    @property
    def lock_file(self) -> Path:
        return self.root / "sandbox.lock"

    @property
    def is_ready(self) -> bool:
        """Whether its clone was made and prepared to the end, and is still there. No sandbox sees the mark."""
        return (self.root / "ready").exists() and os.path.lexists(self.root / "home" / "repo" / ".git")

    def mark_ready(self) -> None:
        (self.root / "ready").touch()

    def clear(self) -> None:
        """Remove all that a sandbox could write."""
        (self.root / "ready").unlink(missing_ok=True)
        remove_tree(self.root / "home")
        remove_tree(self.root / "exchange")

    def create(self, mirror: Path) -> Layout:
        layout = Layout(home=self.root / "home", exchange=self.root / "exchange", origin=mirror)
        layout.home.mkdir(parents=True, exist_ok=True)
        layout.exchange.mkdir(exist_ok=True)
        return layout
