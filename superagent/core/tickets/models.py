"""Tickets, the rows that belong to a Ticket, and the ledger of model calls."""

from functools import cached_property

from django.db import models
from django.db.models import Q
from django.utils import timezone

from policy.gate import Admission
from policy.models import PolicyVersion
from policy.schema import VISUAL_RULE
from superagent.config.causes import CauseField
from superagent.config.immutable import Immutable
from superagent.core.effects.models import Effect, Purpose
from superagent.core.ports.forge import Forge, PullState, PullText, Workplace
from superagent.core.ports.snapshot import Snapshot
from superagent.core.threads.models import Source, Thread, Trigger
from superagent.core.tickets.evidence_record import Evidence
from superagent.core.tickets.stage import NEEDS_A_PERSON, AssignmentState, Stage, Status

BRANCH_PREFIX = "superagent/"  # before a Ticket's name, in the name of its own branch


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
    created_at = models.DateTimeField(auto_now_add=True)

    outcome = models.CharField(max_length=10, choices=Outcome, blank=True, help_text="Empty while it is open.")
    stage = models.CharField(max_length=20, choices=Stage, blank=True, db_index=True, help_text="Empty once ended.")
    since = models.DateTimeField(default=timezone.now, help_text="When it entered this stage, or ended.")
    waited_seconds = models.PositiveBigIntegerField(default=0, help_text="For a person, in its earlier stages.")
    report = models.ForeignKey("Report", models.PROTECT, null=True, related_name="+", help_text="Latest, until lifted.")
    question = models.TextField(blank=True)
    asked_by_host = models.BooleanField(default=False, help_text="Its latest question is the host's, not the worker's.")
    start_error = CauseField(help_text="Why its turn could not start.")
    crashes = models.PositiveSmallIntegerField(default=0, help_text="Since the last completed step.")
    rounds = models.JSONField(default=dict, help_text="When its worker has heard CI and each bot.")
    objections = models.JSONField(default=list, help_text="Of today's Policy to its Mandate, as its worker was told.")
    advice_turns = models.PositiveSmallIntegerField(default=0, help_text="Since the latest explicit message.")
    advice_characters = models.PositiveIntegerField(default=0, help_text="From unlisted senders, since the same.")
    advised_at = models.DateTimeField(null=True, help_text="When its latest turn was queued, if only for their words.")

    base_branch = models.TextField(blank=True)
    base_sha = models.CharField(max_length=64, blank=True)
    pull_branch = models.TextField(blank=True, help_text="Of the pull request it was asked on, if it may push there.")
    why_separate = CauseField(help_text="Why it may not push to the pull request it was asked on.")
    branch = models.TextField(blank=True, help_text="Recorded before the first push.")
    unpublished = CauseField(help_text="Why its latest commits were kept but are not out.")
    evidence = models.ForeignKey(
        "CommitEvidence", models.PROTECT, null=True, related_name="+", help_text="Of its head."
    )

    micro_usd = models.BigIntegerField(default=0)
    tokens = models.BigIntegerField(default=0)
    steps = models.IntegerField(default=0)
    cap_multiplier = models.IntegerField(default=1, help_text="How many times its caps it may spend.")
    at_cap = models.BooleanField(default=False)

    class Meta:
        indexes = [
            models.Index(name="open_tickets", fields=["outcome"], condition=Q(outcome="")),
            models.Index(name="ended_tickets", fields=["stage", "since"], condition=Q(stage="")),
        ]

    @property
    def is_open(self) -> bool:
        return not self.outcome

    @property
    def seconds_waited(self) -> int:
        """How long the Ticket has waited for a person in all, up to this moment."""
        now = (timezone.now() - self.since).total_seconds() if self.stage in NEEDS_A_PERSON else 0
        return self.waited_seconds + max(round(now), 0)

    @property
    def status(self) -> Status | None:
        return Status(self.report.status) if self.report else None

    @property
    def is_stuck(self) -> bool:
        return self.status in {Status.BLOCKED, Status.FAILED}

    @property
    def owes_report(self) -> bool:
        return self.status in {None, Status.PROGRESS} and not self.question

    @property
    def is_unasked(self) -> bool:
        """Whether the Ticket is inferred work that has had no explicit message since."""
        return self.mandate.is_inferred and not self.inputs.filter(explicit=True).exists()

    @property
    def is_weighing_advice(self) -> bool:
        """Whether only unlisted senders' words led to the latest turn, and the worker has published nothing in it."""
        if self.advised_at is None:
            return False
        return not self.effects.filter(purpose=Purpose.PUBLICATION, created_at__gte=self.advised_at).exists()

    @property
    def began_in_its_repository(self) -> bool:
        return self.thread.source_id == self.mandate.workplace_id

    @property
    def live_assignments(self) -> "models.QuerySet[Assignment]":
        """The Assignments that have not ended. There is at most one."""
        return self.assignments.exclude(state=AssignmentState.ENDED)

    @property
    def effects(self) -> models.QuerySet[Effect]:
        return Effect.objects.filter(ticket_id=self.id)

    @property
    def pull_request(self) -> "PullRequest | None":
        """The Ticket's latest pull request. Prefetched rows are used if there are any."""
        return max(self.pull_requests.all(), key=lambda pull: pull.id, default=None)

    @property
    def open_pull_request(self) -> "PullRequest | None":
        return next((pull for pull in self.pull_requests.all() if pull.state == PullState.OPEN), None)

    @property
    def is_merged(self) -> bool:
        return any(pull.state == PullState.MERGED for pull in self.pull_requests.all())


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
    def is_active(self) -> bool:
        return not hasattr(self, "end")

    @property
    def is_inferred(self) -> bool:
        return self.strength == Admission.INFERRED

    @property
    def is_visual(self) -> bool:
        return VISUAL_RULE in self.rules

    @property
    def place_of_work(self) -> Workplace:
        return Workplace(self.workplace_id, self.repository)

    @property
    def snapshot(self) -> Snapshot:
        return Snapshot.model_validate(self.request)

    def forge(self) -> Forge:
        return self.workplace.port.forge(self.place_of_work)


class MandateEnd(Immutable):
    class Status(models.TextChoices):
        WITHDRAWN = "withdrawn"
        REVOKED = "revoked"

    mandate = models.OneToOneField(Mandate, models.PROTECT, primary_key=True, related_name="end")
    status = models.CharField(max_length=10, choices=Status)
    reason = CauseField()
    created_at = models.DateTimeField(auto_now_add=True)


class Subscription(models.Model):
    """A Ticket listening to a Thread. It grants nothing."""

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="subscriptions")
    thread = models.ForeignKey(Thread, models.PROTECT, related_name="subscriptions", db_index=False)
    own = models.BooleanField(help_text="Otherwise it is for context only, and gives no ownership, strength or resume.")
    request = models.ForeignKey(Trigger, models.PROTECT, null=True, related_name="+", help_text="What made it own.")
    unfollowed = models.TextField(blank=True, help_text="The worker's reason. The Thread stays its own.")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_subscription", fields=["thread", "ticket"])]

    def was_own_at(self, trigger: Trigger) -> bool:
        """Returns whether the Thread was the Ticket's own when the message was written, however late it arrived."""
        return self.own and (self.request is None or self.request.order <= trigger.order)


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
    """A Trigger, or a word from the host, for the worker to read."""

    class Kind(models.TextChoices):
        MESSAGE = "message"
        CHECK = "check"  # a check failed
        CONFLICT = "conflict"
        CLOSED = "closed"  # someone else closed one of the Ticket's Threads
        POLICY = "policy"
        NOTE = "note"  # wakes nobody

    class State(models.TextChoices):
        UNREAD = "unread"
        READ = "read"
        WITHHELD = "withheld"  # reaches no model and wakes nothing
        HANDED_BACK = "handed_back"
        RELEASED = "released"  # the Ticket ended without dealing with the message

    class Wants(models.TextChoices):
        """What a request still waits for. The field is empty for other messages, and for a request that is done."""

        NEWS = "news"  # a result, but only if work comes of the message
        WORD = "word"  # an answer or a result
        RESULT = "result"

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="inputs", db_index=False)
    kind = models.CharField(max_length=10, choices=Kind, default=Kind.MESSAGE)
    trigger = models.ForeignKey(Trigger, models.PROTECT, null=True, related_name="inputs")
    key = models.TextField(blank=True, help_text="Of a fact that may be seen many times, and is told once.")
    note = models.TextField(blank=True, help_text="The host's words, or why the worker handed the message back.")
    listed = models.BooleanField(default=False)
    explicit = models.BooleanField(default=False)
    owned = models.BooleanField(default=False)
    party = models.TextField(blank=True, help_text="Who spends a round if this wakes the worker: CI, or a bot.")
    wants = models.CharField(max_length=10, choices=Wants, blank=True)
    state = models.CharField(max_length=12, choices=State, default=State.UNREAD)
    read_after = models.BigIntegerField(null=True, help_text="The latest Report's id then. Only later ones answer it.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_input_per_trigger", fields=["ticket", "trigger"]),
            models.UniqueConstraint(name="one_input_per_fact", fields=["ticket", "key"], condition=~Q(key="")),
        ]
        indexes = [models.Index(name="inputs_of_ticket", fields=["ticket", "state"])]

    @property
    def message(self) -> Trigger:
        assert self.trigger, "only a message has a Trigger"
        return self.trigger

    @property
    def has_authority(self) -> bool:
        """Whether it is the host's word, or the Policy or an operator stands behind it."""
        return not self.trigger_id or self.listed or self.explicit or self.message.candidate.cleared


HELD = (Input.State.UNREAD, Input.State.READ)


class Report(Immutable):
    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="reports")
    status = models.CharField(max_length=10, choices=Status)
    summary = models.TextField()
    question = models.TextField(blank=True)
    caveat = models.TextField(blank=True, help_text="What the reviewer is told even if no request awaits a result.")
    by_host = models.BooleanField(default=False)
    detail = models.TextField(blank=True, help_text="For operators; never posted.")
    created_at = models.DateTimeField(auto_now_add=True)


class PullRequest(models.Model):
    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="pull_requests")
    thread = models.ForeignKey(Thread, models.PROTECT, related_name="+")
    opened_by_agent = models.BooleanField(default=True, help_text="Otherwise this Ticket only pushed to it.")
    url = models.TextField()
    state = models.CharField(max_length=10, choices=[(value, value) for value in map(str, PullState)])
    draft = models.BooleanField()
    kept_draft = models.BooleanField(default=False, help_text="A person made it a draft, and the agent left it so.")
    written_title = models.TextField(blank=True, help_text="The title that the agent last gave it.")
    written_body = models.TextField(blank=True, help_text="The agent's part of its body. The rest is people's.")
    author_id = models.TextField(blank=True)
    base = models.TextField(blank=True)
    head_sha = models.CharField(max_length=64, blank=True, db_index=True)
    conflicted = models.BooleanField(default=False)
    conflicted_head = models.CharField(max_length=64, blank=True, help_text="The latest head seen to conflict.")
    red_checks = models.JSONField(default=list, help_text="The names of the checks that fail on its head.")
    told_checks = models.JSONField(default=list, help_text="The failures on its head that the worker has a note of.")
    trouble_told = models.JSONField(default=list, help_text="The red checks and conflict that the agent last named.")
    looks_without_answer = models.PositiveIntegerField(default=0, help_text="At whether it conflicts, in a row.")
    grounds = models.TextField(blank=True, help_text="A digest of what speaks for merging it, if enough does.")
    grounds_acted_on = models.TextField(blank=True)
    auto_merge = models.BooleanField(default=False, help_text="From before it is enabled until it is known to be off.")
    auto_merge_head = models.TextField(blank=True, help_text="Where it was seen on, unless the host withdrew it.")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_pull_request_row", fields=["ticket", "thread"])]

    @property
    def is_unfinished(self) -> bool:
        """Whether this is a draft that the Ticket opened. Someone else's draft says nothing about the Ticket's work."""
        return self.draft and self.opened_by_agent and not self.kept_draft

    @property
    def written(self) -> PullText:
        return PullText(self.written_title, self.written_body)


class CommitEvidence(models.Model):
    """What the host knows of one commit that a Ticket has published, or that someone has pushed to its branch."""

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="checked_commits", db_index=False)
    commit = models.CharField(max_length=64)
    findings = models.JSONField(help_text="An Evidence.")
    proof = models.CharField(max_length=12, blank=True, help_text="The proof's result, for counting.")
    pictures_url = models.TextField(blank=True, help_text="Of its Screenshots in the repository, with {name} for each.")
    stored_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_evidence_per_commit", fields=["ticket", "commit"])]

    @cached_property
    def record(self) -> Evidence:
        return Evidence.model_validate(self.findings)


class Screenshot(models.Model):
    """A picture of a page, named for its content. The web process has no work volume to read it from."""

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="screenshots", db_index=False)
    name = models.CharField(max_length=40)
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_screenshot_per_name", fields=["ticket", "name"])]


class Day(models.Model):
    """The ledger's total for one UTC day."""

    date = models.DateField(primary_key=True)
    micro_usd = models.BigIntegerField(default=0)
    tokens = models.BigIntegerField(default=0)
    inferred_micro_usd = models.BigIntegerField(default=0)
    inferred_tokens = models.BigIntegerField(default=0)


class Charge(models.Model):
    """One model call in the ledger. It is charged at its worst case until it is settled."""

    day = models.ForeignKey(Day, models.PROTECT)
    ticket = models.ForeignKey(Ticket, models.PROTECT, null=True, related_name="charges")
    model = models.TextField()
    micro_usd = models.BigIntegerField()
    tokens = models.BigIntegerField()
    inferred = models.BooleanField()
    settled = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
