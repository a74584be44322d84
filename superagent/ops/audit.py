"""The record of who did what."""

from superagent.config.text import shorten, storable
from superagent.ops.models import AuditEntry

Outcome = AuditEntry.Outcome


def record(actor: str, action: str, subject: str = "", outcome: Outcome = Outcome.DONE) -> None:
    """As part of the caller's transaction. The subject names a thing, and never quotes what someone typed into it."""
    AuditEntry.objects.create(
        actor=storable(actor), action=shorten(action, 100), subject=shorten(storable(subject), 2000), outcome=outcome
    )
