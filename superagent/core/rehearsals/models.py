"""A rehearsal, whose state and spending are its Trial's, and its cases."""

from django.db import models
from django.utils.translation import gettext_lazy as _

from superagent.config.causes import CauseField
from superagent.core.quality.models import Trial
from superagent.core.tickets.stage import Status


class Rehearsal(models.Model):
    trial = models.OneToOneField(Trial, models.CASCADE, primary_key=True)
    path = models.TextField(blank=True, help_text="Of a local repository. Otherwise the Trial names a Source.")
    repository = models.TextField()
    settings = models.JSONField(default=dict, help_text="For a local repository, in place of a Source's.")
    last = models.PositiveIntegerField(help_text="How many cases it looks for.")
    head = models.CharField(max_length=64, blank=True, help_text="From which it reads the history.")

    model = models.TextField()
    executor = models.TextField(help_text="builtin, or the outside agent's preset or program.")
    prompt_version = models.PositiveIntegerField(help_text="0 if the team has never changed a prompt.")
    worker_digest = models.CharField(max_length=64, help_text="Of the model's settings, the Executor and the prompts.")

    activity = CauseField(help_text="What it is doing, while it runs.")
    passed_over = CauseField(help_text="How many commits became no case, for each reason.")
    changed_at = models.DateTimeField(auto_now=True)

    @property
    def id(self) -> int:
        return self.trial_id

    @property
    def work_key(self) -> str:
        """No bare number, which the operations of a turn would take for a Ticket's."""
        return f"trial-{self.trial_id}"

    @property
    def directory_name(self) -> str:
        """After a restore, a new rehearsal can have the number of one whose directory is still there."""
        return f"{self.trial_id}-{self.trial.created_at:%Y%m%d%H%M%S}"


class Case(models.Model):
    """One past commit that changed code and tests, and what a worker made of the request behind it."""

    class State(models.TextChoices):
        UNPROVEN = "unproven", _("Not provable")
        WORKING = "working", _("Unfinished")
        RESOLVED = "resolved", _("Resolved")
        UNRESOLVED = "unresolved", _("Not resolved")
        UNJUDGED = "unjudged", _("Could not be judged")

    rehearsal = models.ForeignKey(Rehearsal, models.CASCADE, related_name="cases", db_index=False)
    commit = models.CharField(max_length=64, help_text="The real fix.")
    base = models.CharField(max_length=64, help_text="Its first parent, from which the worker starts.")
    position = models.PositiveIntegerField(help_text="How many commits lie between the fix and the rehearsal's head.")
    title = models.TextField()
    committed_at = models.DateTimeField()
    state = models.CharField(max_length=10, choices=State)
    verdict = CauseField(help_text="Why it is in that state, unless it is resolved.")
    output = models.TextField(blank=True, help_text="The end of the run that decided, redacted.")

    request = models.JSONField(default=list, help_text="The messages that the worker gets, the request first.")
    issue = models.TextField(blank=True, help_text="The name of the request's Thread. Empty for a commit's message.")
    issue_url = models.TextField(blank=True)
    command = models.TextField(blank=True, help_text="Runs the fix's tests.")
    must_pass = models.PositiveIntegerField(default=0, help_text="How many tests, if the runner counts them.")
    needs_new_names = models.BooleanField(default=False, help_text="Its tests do not even load without the fix.")
    real_patch = models.TextField(blank=True)
    is_real_patch_cut = models.BooleanField(default=False)

    has_ended = models.BooleanField(default=False, help_text="The worker's run has.")
    ending = CauseField(help_text="Why the run ended, unless by a Report without a question.")
    status = models.CharField(max_length=10, choices=Status, blank=True, help_text="Of the worker's last Report.")
    summary = models.TextField(blank=True, help_text="Of the same.")
    published = models.CharField(max_length=64, blank=True, help_text="The commit that `publish` last accepted.")
    judged = models.CharField(max_length=64, blank=True, help_text="That commit, or else the clone's last HEAD.")
    patch = models.TextField(blank=True)
    is_patch_cut = models.BooleanField(default=False)

    micro_usd = models.BigIntegerField(default=0)
    tokens = models.BigIntegerField(default=0)
    steps = models.IntegerField(default=0)
    seconds = models.FloatField(default=0, help_text="That the worker ran, without set-up and judging.")

    class Meta:
        ordering = ["position"]
        constraints = [models.UniqueConstraint(name="one_case_per_commit", fields=["rehearsal", "commit"])]

    @property
    def counts(self) -> bool:
        """Whether the case is part of the share resolved."""
        return self.state in {self.State.RESOLVED, self.State.UNRESOLVED}

    @property
    def usd(self) -> float:
        return self.micro_usd / 1e6


BULKY = ("request", "output", "real_patch", "patch")  # a Case's fields that a list does not need
