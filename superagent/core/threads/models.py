from django.db import models

from policy.gate import Addressing, Admission, Basis, Standing
from superagent.config.immutable import Immutable
from superagent.core.ports import Actor, Channel, SourceKind, source_kind


class Source(models.Model):
    """Stands for a `[sources.<name>]` table. It is switched off, never deleted."""

    name = models.CharField(max_length=50, primary_key=True)
    kind = models.CharField(max_length=20)
    enabled = models.BooleanField(default=True)
    state = models.JSONField(default=dict, help_text="What its kind must remember between runs.")
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def port(self) -> SourceKind:
        return source_kind(self.kind)


class Thread(models.Model):
    source = models.ForeignKey(Source, models.PROTECT)
    key = models.TextField()
    name = models.TextField()
    title = models.TextField()
    url = models.TextField()
    private = models.BooleanField()
    opening = models.JSONField(null=True, help_text="The first message, as the latest Trigger showed it.")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_thread_per_key", fields=["source", "key"])]

    def channel(self) -> Channel:
        return self.source.port.channel(self.source_id, self.key)


class Trigger(Immutable):
    source = models.ForeignKey(Source, models.PROTECT, db_index=False)
    key = models.TextField()
    thread = models.ForeignKey(Thread, models.PROTECT, related_name="triggers")
    scope = models.TextField()
    actor_id = models.TextField()
    actor_name = models.TextField()
    actor_is_bot = models.BooleanField()
    addressing = models.CharField(max_length=10, choices=[(value, value) for value in map(str, Addressing)])
    text = models.TextField()
    url = models.TextField()
    handle = models.TextField()
    happened_at = models.DateTimeField()
    received_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_trigger_per_event", fields=["source", "key"])]

    @property
    def actor(self) -> Actor:
        return Actor(id=self.actor_id, name=self.actor_name, is_bot=self.actor_is_bot)

    @property
    def is_addressed(self) -> bool:
        return self.addressing != Addressing.NONE


class Candidate(models.Model):
    """What changes about a Trigger: how the gate last saw it, and who has it now."""

    class State(models.TextChoices):
        WAITING = "waiting"  # for an Eval
        OWNED = "owned"  # by a Ticket
        DECIDED = "decided"
        UNAVAILABLE = "unavailable"  # its Eval failed for good, and a person must know

    trigger = models.OneToOneField(Trigger, models.PROTECT, primary_key=True)
    thread = models.ForeignKey(Thread, models.PROTECT, related_name="candidates", db_index=False)
    state = models.CharField(max_length=12, choices=State, default=State.WAITING)
    standing = models.CharField(max_length=12, blank=True, choices=[(value, value) for value in map(str, Standing)])
    admission = models.CharField(max_length=10, blank=True, choices=[(value, value) for value in map(str, Admission)])
    basis = models.CharField(max_length=24, blank=True, choices=[(value, value) for value in map(str, Basis)])
    tries = models.PositiveSmallIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(name="candidates_of_thread", fields=["thread", "state"]),
            models.Index(name="unavailable_candidates", fields=["state"], condition=models.Q(state="unavailable")),
        ]

    @property
    def is_explicit(self) -> bool:
        return self.admission == Admission.EXPLICIT


class Delivery(models.Model):
    """One webhook that carried a valid signature, and what became of it."""

    class Outcome(models.TextChoices):
        STORED = "stored"
        DUPLICATE = "duplicate"
        FILTERED = "filtered"
        FAILED = "failed"

    source = models.ForeignKey(Source, models.PROTECT, null=True, db_index=False)
    guid = models.TextField()
    event = models.TextField()
    outcome = models.CharField(max_length=10, choices=Outcome)
    reason = models.TextField(blank=True)
    payload = models.BinaryField(null=True, help_text="Kept whole for as long as it could not be translated.")
    received_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [
            models.Index(name="kept_deliveries", fields=["outcome"], condition=models.Q(payload__isnull=False)),
        ]
