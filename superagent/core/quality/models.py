"""Reviews of Decisions with their history, and Trials with their Findings."""

from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from policy.models import PolicyVersion
from superagent.config.causes import CauseField
from superagent.core.evals.models import Decision
from superagent.core.threads.models import Source, Thread, Trigger


class Review(models.Model):
    """The verdict that stands on a Decision: the latest of its ReviewEntries that was not taken back."""

    class Verdict(models.TextChoices):
        RIGHT = "right", _("Right")
        WRONG = "wrong", _("Wrong")

    decision = models.OneToOneField(Decision, models.CASCADE, primary_key=True)
    verdict = models.CharField(max_length=5, choices=Verdict)
    rule = models.CharField(max_length=50, blank=True, help_text="Of a wrong ignore: the one that should have matched.")
    by = models.TextField()
    at = models.DateTimeField()
    started = models.ForeignKey(Trigger, models.PROTECT, null=True, related_name="+", help_text="By `start now`.")


class ReviewEntry(models.Model):
    """One verdict, as a person gave it. It is kept when another replaces it, and when they take it back."""

    decision = models.ForeignKey(Decision, models.CASCADE, related_name="review_history")
    verdict = models.CharField(max_length=5, choices=Review.Verdict)
    rule = models.CharField(max_length=50, blank=True)
    by = models.TextField()
    at = models.DateTimeField(default=timezone.now, db_index=True)
    is_start = models.BooleanField(default=False, help_text="It was given by starting the work.")
    taken_back_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["id"]

    @property
    def worth_taking(self) -> bool:
        """What the verdict says of the message, whichever way the Decision went."""
        wanted_it = self.decision.would_accept or self.decision.kind == Decision.Kind.ACCEPT
        return wanted_it == (self.verdict == Review.Verdict.RIGHT)

    @property
    def wanted_rule(self) -> str:
        """The rule that should take the message: the one that the verdict names, or that rightly matched."""
        was_rightly_wanted = self.worth_taking and self.verdict == Review.Verdict.RIGHT
        return next(iter(self.decision.rules), "") if was_rightly_wanted else self.rule


class Reservation(models.Model):
    """The message that a person has on the Review page. For a while, nobody else is given it."""

    by = models.TextField(unique=True)
    message = models.TextField(unique=True)
    at = models.DateTimeField(auto_now_add=True)


class ThreadState(models.Model):
    """Whether an assessed Thread was still open when it was last read."""

    class State(models.TextChoices):
        OPEN = "open"
        CLOSED = "closed"
        GONE = "gone"
        UNREADABLE = "unreadable"

    thread = models.OneToOneField(Thread, models.CASCADE, primary_key=True, related_name="+")
    state = models.CharField(max_length=10, choices=State)
    read_at = models.DateTimeField(auto_now=True)

    @property
    def is_over(self) -> bool:
        return self.state in {self.State.CLOSED, self.State.GONE}


class Trial(models.Model):
    """A run of model calls, within a limit, that starts no work."""

    class Kind(models.TextChoices):
        BACKTEST = "backtest"  # assesses a repository's history
        RERUN = "rerun"  # assesses the reviewed cases again
        REHEARSAL = "rehearsal"  # has a worker try past fixes; it has a Rehearsal, and no Findings

    class State(models.TextChoices):
        RUNNING = "running", _("Running")
        DONE = "done", _("Done")
        AT_LIMIT = "at_limit", _("Reached its limit")
        STOPPED = "stopped", _("Stopped")
        FAILED = "failed", _("Failed")

    kind = models.CharField(max_length=10, choices=Kind)
    source = models.ForeignKey(Source, models.PROTECT, null=True, related_name="+")
    days = models.PositiveIntegerField(default=0)
    policy_version = models.ForeignKey(PolicyVersion, models.PROTECT, related_name="+")
    by = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.RUNNING)
    note = CauseField(help_text="Why it ended early.")
    assumed = models.JSONField(default=list, help_text="The keys of the settings that a backtest does without.")
    total = models.PositiveIntegerField(null=True, help_text="How many Findings it will have, once that is known.")
    most_micro_usd = models.BigIntegerField()
    micro_usd = models.BigIntegerField(default=0)
    tokens = models.BigIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def is_running(self) -> bool:
        return self.state == self.State.RUNNING

    @property
    def usd(self) -> float:
        return self.micro_usd / 1e6

    @property
    def most_usd(self) -> float:
        return self.most_micro_usd / 1e6


class Finding(models.Model):
    """What a Trial made of one Thread, or of one reviewed case."""

    class Outcome(models.TextChoices):
        WOULD_ACCEPT = "would_accept", _("Would accept")
        EXPLICIT = "explicit", _("An explicit request")
        IGNORE = "ignore", _("Would ignore")
        REFUSED = "refused", _("Refused by the gate")
        BETTER = "better", _("Better")
        WORSE = "worse", _("Worse")
        STILL_WRONG = "still_wrong", _("Still wrong")
        STILL_RIGHT = "still_right", _("Still right")
        NO_ANSWER = "no_answer", _("No valid answer")

    trial = models.ForeignKey(Trial, models.CASCADE, related_name="findings", db_index=False)
    key = models.TextField()
    thread = models.TextField(help_text="Its name. It need not be stored.")
    title = models.TextField()
    url = models.TextField()
    outcome = models.CharField(max_length=12, choices=Outcome)
    codes = models.JSONField(default=list, help_text="The rules that matched, or else the reasons.")
    explanation = CauseField()
    accepts = models.BooleanField(null=True, help_text="Of a rerun: whether today's answer would take the work.")
    digest = models.CharField(max_length=64, blank=True, help_text="Of all that a rerun's answer depends on.")
    decision = models.ForeignKey(Decision, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_finding", fields=["trial", "key"])]
