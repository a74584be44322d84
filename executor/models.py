from django.db import models

from superagent.config.immutable import Immutable
from superagent.core.tickets.models import Ticket


class Step(Immutable):
    """One message of the built-in worker's history, in pydantic-ai's format. A history only ever grows."""

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="history")
    # JSON as text: PostgreSQL's jsonb refuses NUL and reorders keys, which would change the prompt's bytes.
    message = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
