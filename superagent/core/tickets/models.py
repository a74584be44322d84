from django.db import models
from django.db.models import Q
from django.utils import timezone

from policy.models import PolicyVersion
from superagent.config.immutable import Immutable
from superagent.core.effects.models import Effect
from superagent.core.ports import Forge, Snapshot, Workplace
from superagent.core.threads.models import Source, Thread, Trigger
from superagent.core.tickets.stage import AssignmentState, Stage, Status


class Ticket(models.Model):
    class Outcome(models.TextChoices):
        COMPLETED = "completed"
        DROPPED = "dropped"
        MERGED = "merged"
        CLOSED = "closed"
        STOPPED = "stopped"

    name = models.CharField(max_length=100, unique=True)
    title = models.TextField()
    thread = models.ForeignKey(Thread, models.PROTECT, related_name="+")
    request = models.ForeignKey(Trigger, models.PROTECT, related_name="+", help_text="What the next result answers.")
    created_at = models.DateTimeField(auto_now_add=True)

    outcome = models.CharField(max_length=10, choices=Outcome, blank=True, help_text="Empty while it is open.")
    stage = models.CharField(max_length=20, choices=Stage, blank=True, db_index=True, help_text="Empty once ended.")
    since = models.DateTimeField(default=timezone.now, help_text="When it entered this stage, or ended.")
    report = models.ForeignKey("Report", models.PROTECT, null=True, related_name="+", help_text="Latest, until lifted.")
    question = models.TextField(blank=True)
    delivery_error = models.TextField(blank=True, help_text="Why its turn could not start.")
    crashes = models.PositiveSmallIntegerField(default=0, help_text="Since the last completed step.")

    base_branch = models.TextField(blank=True)
    base_sha = models.CharField(max_length=64, blank=True)
    branch = models.TextField(blank=True, help_text="Recorded before the first push.")
    unpublished = models.TextField(blank=True, help_text="Why its latest commits were kept but are not out.")

    micro_usd = models.BigIntegerField(default=0)
    tokens = models.BigIntegerField(default=0)
    steps = models.IntegerField(default=0)
    allowances = models.IntegerField(default=1, help_text="How many times its caps it may spend.")
    at_cap = models.BooleanField(default=False)

    @property
    def is_open(self) -> bool:
        return not self.outcome

    @property
    def status(self) -> Status | None:
        return Status(self.report.status) if self.report else None

    @property
    def owes_report(self) -> bool:
        return self.status in {None, Status.PROGRESS} and not self.question

    @property
    def live_assignments(self) -> "models.QuerySet[Assignment]":
        """At most one."""
        return self.assignments.exclude(state=AssignmentState.ENDED)

    @property
    def effects(self) -> models.QuerySet[Effect]:
        return Effect.objects.filter(ticket_id=self.id)

    @property
    def pull_request(self) -> "PullRequest | None":
        """The latest. Works from prefetched rows."""
        return max(self.pull_requests.all(), key=lambda pull: pull.id, default=None)


class Mandate(Immutable):
    """What an accept granted. Wider work means a new Ticket."""

    ticket = models.OneToOneField(Ticket, models.PROTECT, primary_key=True)
    trigger = models.OneToOneField(Trigger, models.PROTECT, help_text="Has the Source, receiving scope and sender.")
    policy_version = models.ForeignKey(PolicyVersion, models.PROTECT)
    strength = models.CharField(max_length=10)
    basis = models.CharField(max_length=24, help_text="How the gate admitted it.")
    rules = models.JSONField(default=list)
    workplace = models.ForeignKey(Source, models.PROTECT)
    repository = models.TextField()
    scope = models.TextField()
    request = models.JSONField(help_text="The request and its Thread as they stood at the accept.")

    @property
    def status(self) -> str:
        return self.end.status if hasattr(self, "end") else "active"

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot.model_validate(self.request)

    def forge(self) -> Forge:
        return self.workplace.port.forge(Workplace(self.workplace_id, self.repository))


class MandateEnd(Immutable):
    class Status(models.TextChoices):
        WITHDRAWN = "withdrawn"
        REVOKED = "revoked"

    mandate = models.OneToOneField(Mandate, models.PROTECT, primary_key=True, related_name="end")
    status = models.CharField(max_length=10, choices=Status)
    reason = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)


class Subscription(models.Model):
    """A Ticket listening to one of its own Threads. It grants nothing."""

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="subscriptions")
    thread = models.ForeignKey(Thread, models.PROTECT, related_name="subscriptions", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_subscription", fields=["thread", "ticket"])]


class Assignment(models.Model):
    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="assignments")
    state = models.CharField(max_length=10, choices=AssignmentState, default=AssignmentState.PENDING)
    created_at = models.DateTimeField(auto_now_add=True)
    started_at = models.DateTimeField(null=True)
    ended_at = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_live_assignment", fields=["ticket"], condition=~Q(state="ended")),
        ]


class Input(models.Model):
    """A Trigger, or a note from the host, for the worker to read."""

    class State(models.TextChoices):
        UNREAD = "unread"
        READ = "read"
        WITHHELD = "withheld"  # reaches no model and wakes nothing
        RELEASED = "released"  # the Ticket ended without reading it

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="inputs", db_index=False)
    trigger = models.ForeignKey(Trigger, models.PROTECT, null=True, related_name="inputs")
    note = models.TextField(blank=True)
    listed = models.BooleanField(default=False)
    explicit = models.BooleanField(default=False)
    state = models.CharField(max_length=10, choices=State, default=State.UNREAD)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_input_per_trigger", fields=["ticket", "trigger"])]
        indexes = [models.Index(name="inputs_of_ticket", fields=["ticket", "state"])]


class Report(Immutable):
    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="reports")
    status = models.CharField(max_length=10, choices=Status)
    summary = models.TextField()
    question = models.TextField(blank=True)
    by_host = models.BooleanField(default=False)
    detail = models.TextField(blank=True, help_text="For operators; never posted.")
    created_at = models.DateTimeField(auto_now_add=True)


class PullRequest(models.Model):
    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="pull_requests")
    thread = models.OneToOneField(Thread, models.PROTECT, related_name="+")
    url = models.TextField()
    draft = models.BooleanField()


class Day(models.Model):
    """The ledger's total for one UTC day."""

    date = models.DateField(primary_key=True)
    micro_usd = models.BigIntegerField(default=0)
    tokens = models.BigIntegerField(default=0)


class Charge(models.Model):
    """One model call in the ledger: its worst case until it is settled."""

    day = models.ForeignKey(Day, models.PROTECT)
    ticket = models.ForeignKey(Ticket, models.PROTECT, null=True, related_name="charges")
    model = models.TextField()
    micro_usd = models.BigIntegerField()
    tokens = models.BigIntegerField()
    settled = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
