"""The Effect, which is one row of the outbox."""

import uuid

from django.db import models
from django.utils import timezone

from superagent.config.causes import CauseField
from superagent.core.effects.actions import ACTION, EffectAction
from superagent.core.threads.models import Thread, Trigger


class Purpose(models.TextChoices):
    ACKNOWLEDGEMENT = "acknowledgement"
    ANSWER = "answer"
    RESULT = "result"
    CAVEAT = "caveat"
    QUESTION = "question"
    CLOSING = "closing"
    PUBLICATION = "publication"
    RESOLUTION = "resolution"
    REACTION = "reaction"
    NOTICE = "notice"
    REVIEW_REQUEST = "review_request"
    MERGE = "merge"
    RERUN = "rerun"
    EVIDENCE = "evidence"


class Effect(models.Model):
    """An outward action, done at most once per `allowance`, after the earlier Effects of its `lane` have ended."""

    class State(models.TextChoices):
        PENDING = "pending"
        SENT = "sent"
        CANCELLED = "cancelled"
        FAILED = "failed"

    allowance = models.CharField(max_length=200, unique=True)
    lane = models.CharField(max_length=100)
    purpose = models.CharField(max_length=20, choices=Purpose)
    payload = models.JSONField()
    thread = models.ForeignKey(Thread, models.PROTECT, related_name="+")
    trigger = models.ForeignKey(Trigger, models.PROTECT, null=True, related_name="effects")
    # No foreign key, as Tickets are built on this app. Null for the host's own notices, which need no Mandate.
    ticket_id = models.BigIntegerField(null=True, db_index=True)
    key = models.UUIDField(default=uuid.uuid4, help_text="The idempotency key that the receiver sees.")
    state = models.CharField(max_length=10, choices=State, default=State.PENDING)
    not_before = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    first_attempt_at = models.DateTimeField(null=True)
    error = CauseField()
    dismissed = models.BooleanField(default=False, help_text="It failed, and an operator has seen that.")
    url = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(name="pending_in_lane", fields=["lane", "id"], condition=models.Q(state="pending")),
            models.Index(name="pending_of_ticket", fields=["ticket_id"], condition=models.Q(state="pending")),
            models.Index(name="failed_effects", fields=["ended_at"], condition=models.Q(state="failed")),
        ]

    @property
    def action(self) -> EffectAction:
        return ACTION.validate_python(self.payload)
