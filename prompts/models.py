"""The stored versions of the team's prompt texts."""

import uuid
from functools import cached_property

from django.db import models

from prompts import builtin
from prompts.schema import Prompts
from superagent.config.immutable import Immutable


class PromptVersion(Immutable):
    """All of the team's texts, as they stood after one save."""

    number = models.PositiveIntegerField(primary_key=True)
    # Processes cache by this, not by the number: after a restore, a number can come to mean other texts.
    revision = models.UUIDField(default=uuid.uuid4, unique=True)
    document = models.JSONField()
    bases = models.JSONField(help_text="For each override, the default that it was based on.")
    author = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    @cached_property
    def prompts(self) -> Prompts:
        """The team's texts, without the overrides of parts that an upgrade has removed."""
        overrides = {part: text for part, text in self.document["overrides"].items() if part in builtin.parts()}
        return Prompts.model_validate(self.document | {"overrides": overrides})
