"""When a message is too old to act on without a person."""

from datetime import datetime, timedelta

STALE_AFTER = timedelta(days=1)


def is_too_old(*, written_at: datetime, first_seen_at: datetime) -> bool:
    return first_seen_at - written_at > STALE_AFTER
