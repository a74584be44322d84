"""Decisions, their reason codes, and the Evidence that is kept for reviewing them."""

from django.db import models

from policy.models import PolicyVersion
from superagent.config.causes import CauseField
from superagent.config.immutable import Immutable
from superagent.core.ports.snapshot import Case
from superagent.core.threads.models import Thread, Trigger
from superagent.core.tickets.models import Ticket


class Reason(models.TextChoices):
    """A Decision's reason codes, beside an assessment's shortfalls. `gate_refused` is followed by the gate's basis."""

    GATE_REFUSED = "gate_refused"
    SOURCE_DISABLED = "source_disabled"
    STOPPED = "stopped"
    TOO_OLD = "too_old"
    UNCONFIRMED = "unconfirmed"
    BOT_ROUNDS = "bot_rounds"
    TOO_MANY = "too_many"
    DISMISSED = "dismissed"
    EXPLICIT_REQUEST = "explicit_request"
    NO_WORK_REQUESTED = "no_work_requested"
    CANNOT_DO = "cannot_do"
    OUT_OF_REACH = "out_of_reach"
    STOP_REQUESTED = "stop_requested"
    FOLLOW_UP = "follow_up"
    DUPLICATE = "duplicate"
    THREAD_CLOSED = "thread_closed"
    TURNED_DOWN = "turned_down"
    RULE_MATCHED = "rule_matched"
    OBSERVE_MODE = "observe_mode"
    BACKTEST = "backtest"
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
    rules = models.JSONField(default=list, help_text="The ids of those that the model found to match.")
    answer = models.JSONField(null=True, help_text="The model's, if one was asked and gave a valid one.")
    explanation = CauseField(help_text="The model's reason, or why there is none.")
    ticket = models.ForeignKey(Ticket, models.PROTECT, null=True, related_name="decisions")
    policy_version = models.ForeignKey(PolicyVersion, models.PROTECT)
    created_at = models.DateTimeField(auto_now_add=True)


class Evidence(models.Model):
    """What the model was shown for a valid assessment, and that Decision's place in the sample for review."""

    class Counts(models.TextChoices):
        """Which figures of its mode it is in. Each figure has only a message's latest assessment."""

        EVERYWHERE = "everywhere"
        IN_ITS_VERSION = "in_its_version"  # the message was assessed again under another Policy version
        NOWHERE = "nowhere"

    class Stratum(models.TextChoices):
        """How it went beside its message's earlier assessment. Verdicts in one stratum say nothing of another."""

        FIRST = "first"
        SAME = "same"
        CHANGED = "changed"

    decision = models.OneToOneField(Decision, models.CASCADE, primary_key=True)
    stratum = models.CharField(max_length=7, choices=Stratum, default=Stratum.FIRST)
    message = models.TextField(default="", help_text="What it judged. All assessments of one message have the same.")
    counts = models.CharField(max_length=14, choices=Counts, default=Counts.EVERYWHERE)
    worth_taking = models.BooleanField(null=True, help_text="By the latest verdict on any assessment of its message.")
    missed_rule = models.CharField(max_length=50, blank=True, help_text="The one that should take it.")
    mode = models.CharField(max_length=10, help_text="The Source's then, or `backtest`.")
    positive = models.BooleanField(help_text="An accept or a would-accept.")
    weight = models.PositiveSmallIntegerField(help_text="How many Decisions it stands for. 0 if it was not drawn.")
    case = models.JSONField()
    digest = models.CharField(max_length=64, blank=True, help_text="Of all that a backtest's answer depends on.")
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)

    class Meta:
        indexes = [
            models.Index(name="backtested", fields=["digest"], condition=~models.Q(digest="")),
            models.Index(name="assessments_of_message", fields=["message"]),
            models.Index(name="drawn_for_review", fields=["created_at"], condition=models.Q(weight__gt=0)),
        ]

    @property
    def shown(self) -> Case:
        return Case.model_validate(self.case)
