from django.db import models

from policy.models import PolicyVersion
from superagent.config.immutable import Immutable
from superagent.core.threads.models import Thread, Trigger
from superagent.core.tickets.models import Ticket


class Reason(models.TextChoices):
    """Reason codes. For a message that the gate refused, the gate's own basis follows `gate_refused`."""

    GATE_REFUSED = "gate_refused"
    SOURCE_DISABLED = "source_disabled"
    NOT_ASSESSED = "not_assessed"
    EXPLICIT_REQUEST = "explicit_request"
    NO_WORK_REQUESTED = "no_work_requested"
    EVAL_FAILED = "eval_failed"
    DAILY_CAP = "daily_cap"


class Decision(Immutable):
    class Kind(models.TextChoices):
        ACCEPT = "accept"
        ATTACH = "attach"
        STOP = "stop"
        IGNORE = "ignore"
        UNAVAILABLE = "unavailable"

    thread = models.ForeignKey(Thread, models.PROTECT, related_name="decisions")
    triggers = models.ManyToManyField(Trigger, related_name="decisions")
    kind = models.CharField(max_length=12, choices=Kind)
    would_accept = models.BooleanField(default=False)
    reasons = models.JSONField()
    explanation = models.TextField(blank=True, help_text="The model's reason, or the error. No state depends on it.")
    ticket = models.ForeignKey(Ticket, models.PROTECT, null=True, related_name="decisions")
    policy_version = models.ForeignKey(PolicyVersion, models.PROTECT)
    created_at = models.DateTimeField(auto_now_add=True)
