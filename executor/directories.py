"""Where things are on the work volume."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings

from executor.sandbox.layout import Layout
from superagent.core.tickets.models import Mandate


def mirror_directory(mandate: Mandate) -> Path:
    """One per Source and repository: a Source that is given another repository starts with an empty mirror."""
    digest = hashlib.sha256(mandate.repository.lower().encode()).hexdigest()[:12]
    return Path(settings.WORK_DIRECTORY, "mirrors", f"{mandate.workplace_id}-{digest}.git")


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
    def lock_file(self) -> Path:
        return self.root / "sandbox.lock"

    def create(self, mirror: Path) -> Layout:
        layout = Layout(home=self.root / "home", exchange=self.root / "exchange", origin=mirror)
        layout.home.mkdir(parents=True, exist_ok=True)
        layout.exchange.mkdir(exist_ok=True)
        return layout
