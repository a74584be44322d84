"""How far each of a repository's lists has been read, by GitHub's clock."""

import hashlib
from datetime import datetime, timedelta

from pydantic import BaseModel

from sources.github.payloads.objects import timestamp

# An item can show up in a list somewhat later than its own time.
OVERLAP = timedelta(minutes=2)


class Position(BaseModel):
    at: datetime
    seen: dict[str, datetime] = {}  # the items within the overlap that have been dealt with


class Cursor(BaseModel):
    marks: dict[str, Position] = {}  # each list's position, under the key that is stored


class Window:
    """One reading of one list. It moves only with what it finds, so a quiet list is asked for at the same address."""

    def __init__(self, position: Position | None, started_at: datetime) -> None:
        self.started_at = started_at.replace(microsecond=0)
        self.previous = max(position.at, self.started_at) if position else self.started_at
        self.since = max(self.previous - OVERLAP, self.started_at)
        self._before = Position(at=self.previous, seen=position.seen if position else {})
        self._is_held = False
        self._found: dict[str, datetime] = {}
        self._newest = self.previous

    @property
    def query(self) -> dict[str, str]:
        """The query asks for newest first: a change during the reading then repeats an item and skips none."""
        # `since` is documented as "after", and the clock counts whole seconds.
        since = timestamp(self.since - timedelta(seconds=1))
        return {"sort": "updated", "direction": "desc", "since": since}

    def is_news(self, at: datetime, *identity: object, moves: bool = True) -> bool:
        """Notes the item as seen, and returns whether it is new. Only the list's own items may move the position."""
        if at < self.since:
            return False
        digest = hashlib.sha256(repr(identity).encode()).hexdigest()[:16]
        self._found[digest] = at
        if moves:
            self._newest = max(self._newest, at)
        return digest not in self._before.seen

    def hold(self) -> None:
        """Keeps the position where it was, so that the next reading finds again what could not be dealt with now."""
        self._is_held = True

    @property
    def position(self) -> Position:
        if self._is_held:
            return self._before
        seen = {digest: at for digest, at in (self._before.seen | self._found).items() if at >= self._newest - OVERLAP}
        return Position(at=self._newest, seen=seen)
