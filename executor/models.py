from django.db import models

from superagent.config.immutable import Immutable
from superagent.core.tickets.models import Ticket


class Step(Immutable):
    """One message of a worker's history, in pydantic-ai's format. A history only ever grows."""

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="history")
    # JSON as text: PostgreSQL's jsonb refuses NUL and reorders keys, which would change the prompt's bytes.
    message = models.TextField()
    delegated = models.TextField(blank=True, help_text="For a sub-agent's message, the id of the call that started it.")
    replaces = models.BigIntegerField(null=True, help_text="For a summary, the id of the last Step that it stands for.")
    created_at = models.DateTimeField(auto_now_add=True)


class RefusedHost(models.Model):
    """A host that a Ticket's worker tried to reach, spelled as `allowed_hosts` would have it."""

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="refused_hosts")
    host = models.CharField(max_length=260)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(name="one_refusal_per_host", fields=["ticket", "host"])]


class Diff(models.Model):
    """The changes that a Ticket last handed over for publishing."""

    ticket = models.OneToOneField(Ticket, models.PROTECT, primary_key=True)
    sha = models.CharField(max_length=64)
    patch = models.TextField()
    is_cut = models.BooleanField(default=False, help_text="Only its start is stored.")
