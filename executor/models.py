"""The executor's tables: histories, refused hosts, published diffs, previews, set-ups and what models have shown."""

from typing import Self

from django.db import models
from django.utils.crypto import salted_hmac

from executor.setup_plan import CommandResult, Environment
from superagent.config.causes import CauseField
from superagent.config.immutable import Immutable
from superagent.config.schema import ModelSettings
from superagent.core.rehearsals.models import Case
from superagent.core.threads.models import Source
from superagent.core.tickets.models import Ticket


class StoredMessage(Immutable):
    """One message of a worker's history, in pydantic-ai's format. A history only ever grows."""

    id: int
    # JSON as text: PostgreSQL's jsonb refuses NUL and reorders keys, which would change the prompt's bytes.
    message = models.TextField()
    delegated = models.TextField(blank=True, help_text="For a sub-agent's message, the id of the call that started it.")
    replaces = models.BigIntegerField(null=True, help_text="For a summary, the id of the last Step that it stands for.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True


class Step(StoredMessage):
    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="history")


class CaseStep(StoredMessage):
    case = models.ForeignKey(Case, models.CASCADE, related_name="history")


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


class Preview(models.Model):
    """A preview that someone has opened. Its stored work says whether it runs."""

    ticket = models.OneToOneField(Ticket, models.PROTECT, primary_key=True)
    used_at = models.DateTimeField(db_index=True)
    holder = models.TextField(blank=True, help_text="Names the lease under which its application last answered.")
    failure = CauseField(help_text="Why it does not run, until it is opened again.")
    output = models.TextField(blank=True, help_text="The end of what failed, redacted.")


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


class ModelRecord(models.Model):
    """What calls have shown of a model under one set of settings. Any change of those starts from nothing."""

    key = models.CharField(max_length=64, primary_key=True, help_text="A keyed hash of the settings.")
    limits = models.JSONField(default=dict)
    learned_at = models.DateTimeField(null=True)
    outage = CauseField(help_text="Why it fails every request, if it does.")
    failing_since = models.DateTimeField(null=True)
    retry_at = models.DateTimeField(null=True)
    needs_price = models.BooleanField(default=False, help_text="It has none, and has been used enough to matter.")

    @classmethod
    def of(cls, model: ModelSettings) -> Self:
        """Returns the model's record, which is stored only once it is changed."""
        described = (
            f"{model.model_dump_json(exclude={'api_key'}, exclude_defaults=True)} {model.api_key.get_secret_value()}"
        )
        key = salted_hmac("model record", described, algorithm="sha256").hexdigest()
        return cls.objects.filter(key=key).first() or cls(key=key)

    def change(self, **fields: object) -> None:
        """Store these fields alone, as other processes change the others."""
        for name, value in fields.items():
            setattr(self, name, value)
        fresh = ModelRecord(key=self.key, **fields)
        ModelRecord.objects.bulk_create([fresh], update_conflicts=True, update_fields=fields, unique_fields=["key"])
