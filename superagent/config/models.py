"""The tables for the stored settings and for short-lived secrets."""

import uuid

from django.db import models


class Configuration(models.Model):
    """Every setting but the Policy, in the shape of the configuration file, with its secrets sealed. One row."""

    document = models.JSONField(default=dict)
    revision = models.UUIDField(default=uuid.uuid4)
    key_fingerprint = models.TextField(blank=True, help_text="Of the secret key, once that has been replaced.")
    next_key = models.TextField(blank=True, help_text="A new secret key until its first use, sealed under the old one.")

    class Meta:
        constraints = [models.CheckConstraint(name="one_configuration", condition=models.Q(id=1))]


class IssuedSecret(models.Model):
    name = models.TextField(blank=True)
    sealed = models.TextField()
    expires_at = models.DateTimeField()
