"""Writing the audit record, which says who did what."""

from superagent.config.text import shorten, storable
from superagent.ops.models import AuditEntry

Outcome = AuditEntry.Outcome


def record(actor: str, action: str, subject: str = "", outcome: Outcome = Outcome.DONE) -> None:
    """Add an entry in the caller's transaction. The subject names a thing, and never quotes what someone typed."""
    action, subject = shorten(action, 100), shorten(storable(subject), 2000)
    AuditEntry.objects.create(actor=storable(actor), action=action, subject=subject, outcome=outcome)
