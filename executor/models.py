"""The executor's tables: workers' histories, refused hosts, published diffs and each repository's set-up."""

from django.db import models

from executor.setup_plan import CommandResult, Environment
from superagent.config.immutable import Immutable
from superagent.core.threads.models import Source
from superagent.core.tickets.models import Ticket


class Step(Immutable):
    """One message of a worker's history, in pydantic-ai's format. A history only ever grows."""

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="history")
    # JSON as text: PostgreSQL's jsonb refuses NUL and reorders keys, which would change the prompt's bytes.
    message = models.TextField()
    delegated = models.TextField(blank=True, help_text="For a sub-agent's message, the id of the call that started it.")
    replaces = models.BigIntegerField(null=True, help_text="For a summary, the id of the last Step that it stands for.")
    created_at = models.DateTimeField(auto_now_add=True)


class RefusedHost(models.Model):
    """A host that a Ticket's worker tried to reach, spelled as `allowed_hosts` would have it."""

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="refused_hosts")
    host = models.CharField(max_length=260)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(name="one_refusal_per_host", fields=["ticket", "host"])]


class Diff(models.Model):
    """The changes that a Ticket last handed over for publishing."""

    ticket = models.OneToOneField(Ticket, models.PROTECT, primary_key=True)
    sha = models.CharField(max_length=64)
    patch = models.TextField()
    is_cut = models.BooleanField(default=False, help_text="Only its start is stored.")


class Setup(models.Model):
    """The latest set-up of a Source's repository, for the panel: the web process has no work volume."""

    class State(models.TextChoices):
        UNTRIED = "untried"
        RUNNING = "running"
        INTERRUPTED = "interrupted"
        NOTHING = "nothing"  # no project was found that could be set up
        READY = "ready"
        PARTIAL = "partial"  # some command failed, and Tickets go on without what it would have made
        FAILED = "failed"  # `prepare` failed, or the repository could not be checked out

    source = models.OneToOneField(Source, models.PROTECT, primary_key=True, related_name="setup")
    rebuilds = models.PositiveIntegerField(default=0, help_text="How often a person has asked to start from nothing.")
    state = models.CharField(max_length=12, choices=State, default=State.UNTRIED)
    result = models.JSONField(default=dict, help_text="An Environment. While it runs, what was detected.")
    log = models.TextField(blank=True, help_text="Redacted. It grows with each command, which starts a line with `$ `.")
    size_bytes = models.PositiveBigIntegerField(null=True, help_text="Of its layer; null while there is none.")
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)
    tests = models.JSONField(null=True, help_text="A CommandResult for each test command; null if they were not tried.")
    tests_basis = models.TextField(blank=True, help_text="The fingerprint of the settings that they were tried with.")

    @property
    def environment(self) -> Environment:
        return Environment.model_validate(self.result)

    @property
    def test_results(self) -> list[CommandResult]:
        return [CommandResult.model_validate(each) for each in self.tests or []]
