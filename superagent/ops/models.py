"""The tables for the audit record, problems that were seen, probes' results and the end of the first run."""

from django.db import models

from superagent.config.causes import CauseField
from superagent.config.immutable import Immutable


class AuditEntry(Immutable):
    """Who did what. It holds names, of people, routes and keys, and never a value."""

    class Outcome(models.TextChoices):
        DONE = "done"
        DECLINED = "declined"
        FORBIDDEN = "forbidden"

    at = models.DateTimeField(auto_now_add=True)
    actor = models.TextField(db_index=True)
    action = models.CharField(max_length=100)
    subject = models.TextField(blank=True)
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.DONE)


class Sighting(models.Model):
    """A system problem, from when it is first seen until it is over. Alert chats are told once per row."""

    key = models.CharField(max_length=64, primary_key=True)
    first_at = models.DateTimeField()
    last_at = models.DateTimeField()
    told = models.BooleanField(default=False)


class ProbeResult(models.Model):
    """What a probe last found."""

    name = models.CharField(max_length=30, primary_key=True)
    basis = models.TextField(help_text="The fingerprint of the settings that were tried.")
    passed = models.BooleanField()
    detail = CauseField()
    at = models.DateTimeField(auto_now=True)


class FirstRunEnd(models.Model):
    """While this one row exists, the overview does not offer the checklist."""

    class Meta:
        constraints = [models.CheckConstraint(name="one_first_run_end", condition=models.Q(id=1))]
