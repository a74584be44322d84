"""The stored versions of the Policy, and the pins that tie listed names to ids."""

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
        """The part of the Policy that people wrote: the document without the members that a sync added."""
        return self.policy.model_dump(mode="json", exclude={"sources": {"__all__": {"synced"}}})


class Pin(models.Model):
    """The id that a listed name had when it was first seen. A name can pass to someone else; a Source's id cannot."""

    source = models.CharField(max_length=50)
    handle = models.TextField()
    actor_id = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_pin_per_name", fields=["source", "handle"])]
