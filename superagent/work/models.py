"""The tables for stored work, the pause and shared waits."""

from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import Exists, Q
from django.db.models.functions import Now

from superagent.config.causes import CauseField

# This many failures in a row are shown as a problem. Fewer are a hiccup.
FAILURES_IN_A_ROW = 3


class Priority(models.IntegerChoices):
    """Lower goes first; within one priority, whatever was due first."""

    PERSON = 0  # woken by an explicit message: may take the one slot beyond the limit
    WAKE = 1
    LAUNCH = 2
    UNASKED = 3  # nobody with authority waits for it


class Pause(models.Model):
    """While this one row exists, nobody can claim work of the kinds that a pause holds."""

    by = models.TextField()
    since = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.CheckConstraint(name="one_pause", condition=Q(id=1))]


class Hold(models.Model):
    """A wait that an outside service has asked for, and that every process keeps to."""

    name = models.CharField(max_length=200, primary_key=True)
    until = models.DateTimeField()
    reason = models.TextField()


class WorkQuerySet(models.QuerySet["Work"]):
    def claimable(self) -> Self:
        free = Q(lease_until=None) | Q(lease_until__lt=Now())
        unpaused = ~Q(kind__in=settings.PAUSED_KINDS) | ~Exists(Pause.objects.all())
        return self.filter(free, unpaused, due_at__lte=Now())


class Work(models.Model):
    """Something that is still to be done. The row goes when it is done and nothing woke it meanwhile."""

    kind = models.CharField(max_length=30)
    key = models.CharField(max_length=200)
    queue = models.CharField(max_length=10)
    priority = models.PositiveSmallIntegerField(choices=Priority, default=Priority.WAKE)
    due_at = models.DateTimeField(db_default=Now())
    scheduled_at = models.DateTimeField(db_default=Now(), help_text="From when `due_at` was counted.")
    wakes = models.PositiveBigIntegerField(default=0)
    attempt = models.PositiveBigIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)
    slot = models.PositiveSmallIntegerField(null=True)
    failures = models.PositiveIntegerField(default=0, help_text="In a row.")
    error = CauseField()
    witness = models.CharField(max_length=32, blank=True, help_text="Another role's process, alive at the last claim.")
    excused_deaths = models.PositiveIntegerField(default=0, help_text="Holders in a row that died with their witness.")
    lone_deaths = models.PositiveIntegerField(default=0, help_text="Holders that died alone, since one gave it back.")
    is_suspect = models.BooleanField(default=False, help_text="It was claimed as its queue's one suspect.")

    objects = WorkQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_row_per_work", fields=["kind", "key"]),
            models.UniqueConstraint(name="one_holder_per_slot", fields=["slot"]),
            models.UniqueConstraint(name="one_suspect_per_queue", fields=["queue"], condition=Q(is_suspect=True)),
        ]
        indexes = [models.Index(name="work_in_order", fields=["queue", "priority", "due_at"])]

    def __str__(self) -> str:
        return f"{self.kind} {self.key}"
