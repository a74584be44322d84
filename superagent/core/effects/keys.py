"""Idempotency keys that outlast the database: after a restore, the same act gets the same key again."""

import uuid
from datetime import datetime

from superagent.core.effects.models import Effect
from superagent.core.threads.models import Source, Trigger

RESTORED_AT = "restored_at"  # in each Source's state


def key_for(about: Trigger, act: str) -> uuid.UUID:
    """Returns the key of an act on a message, from what the Source calls that message and from no row's id."""
    return uuid.uuid5(uuid.NAMESPACE_URL, f"superagent:{about.source_id}:{about.key}:{act}")


def look_since(effect: Effect) -> datetime | None:
    """Returns the time from which the Effect may have been done already, or None if it certainly has not."""
    if effect.trigger and predates_restore(effect.trigger):
        return effect.trigger.happened_at
    return effect.created_at if effect.attempts > 1 else None


def predates_restore(trigger: Trigger) -> bool:
    """Whether the message was written before a restore, so that the database may have forgotten its answer."""
    restored_at = Source.objects.get(name=trigger.source_id).state.get(RESTORED_AT)
    return bool(restored_at and trigger.happened_at < datetime.fromisoformat(restored_at))
