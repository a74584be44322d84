from functools import cached_property
from typing import Any

from django.db import models

from policy.schema import Policy
from superagent.config.immutable import Immutable


class PolicyVersion(Immutable):
    """The whole Policy as it stood, defaults included, so that an upgrade never changes what a version meant."""

    number = models.PositiveIntegerField(primary_key=True)
    document = models.JSONField()
    author = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    @cached_property
    def policy(self) -> Policy:
        return Policy.model_validate(self.document)

    @property
    def typed(self) -> dict[str, Any]:
        """The document without what a sync put there."""
        return self.policy.model_dump(mode="json", exclude={"sources": {"__all__": {"synced"}}})


class Pin(models.Model):
    """Whose a listed name was when it was first seen. Names can be given up and taken; the Source's ids cannot."""

    source = models.CharField(max_length=50)
    handle = models.TextField()
    actor_id = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_pin_per_name", fields=["source", "handle"])]
