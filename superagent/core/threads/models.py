"""The rows that record what came in: Sources, Threads, Triggers with their Candidates, and Deliveries."""

from datetime import datetime

from django.db import models

from policy import standing
from policy.gate import Addressing, Admission, Basis, GateFacts, Standing
from policy.schema import Policy
from superagent.config.causes import CauseField
from superagent.config.immutable import Immutable
from superagent.core.ports.channel import Channel
from superagent.core.ports.events import Actor, Message, Place, ThreadFacts
from superagent.core.ports.forge import Workplace
from superagent.core.ports.source_kind import SourceKind, source_kind
from superagent.core.threads.too_old import is_too_old


class Source(models.Model):
    """The row for a `[sources.<name>]` table. A Source is switched off, never deleted."""

    name = models.CharField(max_length=50, primary_key=True)
    kind = models.CharField(max_length=20)
    enabled = models.BooleanField(default=True)
    state = models.JSONField(default=dict, help_text="What its kind must remember between runs.")
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def port(self) -> SourceKind:
        return source_kind(self.kind)

    def standing_of(self, actor: Actor, policy: Policy) -> Standing:
        if self.port.lists_everyone or actor.is_operator:
            return Standing.LISTED
        name = actor.id if self.port.is_chat else actor.name  # in a chat anyone can take any name
        return standing.standing_of(policy, self.name, actor_id=actor.id, name=name, is_bot=actor.is_bot)

    def people_in(self, group: str) -> dict[str, str]:
        """Ask the service for the people of a group, and return their names by id. Raises the Source's errors."""
        return {actor.id: actor.name for actor in self.port.members(self.name, group) if actor.id and not actor.is_bot}

    def gate_facts(
        self, policy: Policy, sender: Standing, addressing: Addressing, scope: str, *, follow_up: bool = False
    ) -> GateFacts:
        receives_all, row = self.port.receives_all(self.name, scope), policy.of(self.name).row(scope)
        return GateFacts(sender, addressing, follow_up, receives_all, policy.mode_of(self.name), row)


class Position(models.Model):
    """How far a Source has been polled."""

    source = models.OneToOneField(Source, models.PROTECT, primary_key=True)
    stream = models.TextField()
    seconds = models.PositiveBigIntegerField(default=0, help_text="Between polls; 0 while polling is off.")
    started_at = models.DateTimeField(help_text="Nothing earlier is taken.")
    cursor = models.TextField(blank=True)


class Alias(models.Model):
    """What a Source calls someone whom its events name only by id."""

    source = models.ForeignKey(Source, models.PROTECT, related_name="+", db_index=False)
    actor_id = models.TextField()
    name = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_alias", fields=["source", "actor_id"])]


class Thread(models.Model):
    source = models.ForeignKey(Source, models.PROTECT, db_index=False)
    key = models.TextField()
    name = models.TextField()
    title = models.TextField()
    url = models.TextField()
    private = models.BooleanField()
    opening = models.JSONField(null=True, help_text="The first message, as the latest Trigger showed it.")
    taken_at = models.DateTimeField(null=True, help_text="When it first became a Ticket's own.")
    taken_title = models.TextField(blank=True)
    taken_opening = models.JSONField(null=True, help_text="With the title, as they stood then.")
    stop = models.ForeignKey("Trigger", models.PROTECT, null=True, related_name="+", help_text="The latest.")
    stopped_at = models.DateTimeField(null=True, help_text="When its Ticket was last stopped from outside its Source.")

    class Meta:
        constraints = [models.UniqueConstraint(name="one_thread_per_key", fields=["source", "key"])]

    @property
    def place(self) -> Place:
        return Place(self.source_id, self.key)

    @property
    def facts(self) -> ThreadFacts:
        opening = Message.model_validate(self.opening) if self.opening else None
        return ThreadFacts(self.key, self.name, self.title, self.url, self.private, opening)

    def channel(self) -> Channel:
        return self.source.port.channel(self.source_id, self.key)

    def workplace(self) -> Workplace:
        return self.source.port.workplace(self.source_id, self.key)

    def is_switched_on(self) -> bool:
        """Returns whether both the Thread's Source and its Workplace's Source are switched on."""
        sources = Source.objects.filter(name__in=[self.source_id, self.workplace().source])
        return not sources.filter(enabled=False).exists()

    def has_stopped(self, trigger: "Trigger") -> bool:
        """Returns whether a stop covers the Trigger. The Source's clock decides, not the order of arrival."""
        if self.stopped_at and trigger.happened_at < self.stopped_at:
            return True
        if self.stop is None:
            return False
        return trigger.order <= self.stop.order or trigger.request_key == self.stop.request_key


class Correlation(models.Model):
    """A Thread refers to another, which need not be stored. It adds context, and never routes."""

    thread = models.ForeignKey(Thread, models.PROTECT, related_name="correlations", db_index=False)
    source = models.ForeignKey(Source, models.PROTECT, related_name="+", db_index=False)
    key = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_correlation", fields=["thread", "source", "key"])]
        indexes = [models.Index(name="correlations_to", fields=["source", "key"])]


class Trigger(Immutable):
    source = models.ForeignKey(Source, models.PROTECT, db_index=False)
    key = models.TextField()
    thread = models.ForeignKey(Thread, models.PROTECT, related_name="triggers")
    scope = models.TextField()
    actor_id = models.TextField()
    actor_name = models.TextField()
    actor_is_bot = models.BooleanField()
    actor_is_operator = models.BooleanField(default=False, help_text="It was made in the panel, and never posted.")
    addressing = models.CharField(max_length=10, choices=[(value, value) for value in map(str, Addressing)])
    text = models.TextField()
    url = models.TextField()
    handle = models.TextField()
    happened_at = models.DateTimeField()
    sequence = models.BigIntegerField(default=0)
    is_edit = models.BooleanField(default=False, help_text="Its text is a new version of the message at its address.")
    about = models.TextField(blank=True, help_text="What it is attached to.")
    group = models.TextField(blank=True, help_text="Shared by the Triggers that were sent as one request.")
    strand = models.TextField(blank=True, help_text="The side conversation in which it is answered.")
    unconfirmed = models.BooleanField(default=False, help_text="Someone else may have changed its text.")
    received_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_trigger_per_event", fields=["source", "key"])]
        indexes = [
            models.Index(name="triggers_of_source", fields=["source", "id"]),
            models.Index(name="triggers_by_time", fields=["source", "received_at"]),
        ]

    @property
    def actor(self) -> Actor:
        return Actor(
            id=self.actor_id, name=self.actor_name, is_bot=self.actor_is_bot, is_operator=self.actor_is_operator
        )

    @property
    def sender_name(self) -> str:
        """The name to show. A sender who was known only by id when this was stored may have got a name since."""
        if self.actor_name != self.actor_id:
            return self.actor_name
        known = Alias.objects.filter(source=self.source_id, actor_id=self.actor_id).values_list("name", flat=True)
        return known.first() or self.actor_name

    @property
    def message(self) -> Message:
        return Message(actor=self.actor, text=self.text, url=self.url, at=self.happened_at, about=self.about)

    @property
    def request_key(self) -> str:
        """The key by which allowances are counted. A group's Triggers share one, and so count as one message."""
        return f"{self.thread_id}/{self.group}" if self.group else str(self.id)

    @property
    def is_addressed(self) -> bool:
        return self.addressing != Addressing.NONE

    @property
    def order(self) -> tuple[datetime, int, int]:
        """The sort key among the Thread's Triggers, by the Source's clock."""
        return self.happened_at, self.sequence, self.id


class Candidate(models.Model):
    """What changes about a Trigger: how the gate last saw it, and who has it now."""

    class State(models.TextChoices):
        WAITING = "waiting"  # waits for an Eval
        OWNED = "owned"  # a Ticket has the message
        WITHHELD = "withheld"  # kept from every model, until an operator releases the message
        DECIDED = "decided"
        UNAVAILABLE = "unavailable"  # the message could not be judged, and a person must know

    class Debt(models.TextChoices):
        OWED = "owed"
        SETTLED = "settled"

    trigger = models.OneToOneField(Trigger, models.PROTECT, primary_key=True)
    thread = models.ForeignKey(Thread, models.PROTECT, related_name="candidates", db_index=False)
    state = models.CharField(max_length=12, choices=State, default=State.WAITING)
    standing = models.CharField(max_length=12, blank=True, choices=[(value, value) for value in map(str, Standing)])
    admission = models.CharField(max_length=10, blank=True, choices=[(value, value) for value in map(str, Admission)])
    basis = models.CharField(max_length=24, blank=True, choices=[(value, value) for value in map(str, Basis)])
    follow_up = models.BooleanField(default=False, help_text="It was written on a Thread that was a Ticket's own.")
    debt = models.CharField(max_length=10, choices=Debt, blank=True, help_text="Empty if no answer was ever due.")
    cleared = models.BooleanField(default=False, help_text="An operator let it through, withheld or stale as it was.")
    may_stop = models.BooleanField(default=False, help_text="It is owned, and waits for its stop check.")
    tries = models.PositiveSmallIntegerField(default=0)

    class Meta:
        indexes = [
            models.Index(name="candidates_of_thread", fields=["thread", "state"]),
            # Not IN: SQLite uses a partial index for one of its alternatives only if they are joined by OR.
            models.Index(
                name="undecided_candidates",
                fields=["state"],
                condition=models.Q(state="waiting") | models.Q(state="unavailable"),
            ),
            models.Index(name="owed_candidates", fields=["debt"], condition=models.Q(debt="owed")),
        ]

    @property
    def is_explicit(self) -> bool:
        return self.admission == Admission.EXPLICIT

    @property
    def has_authority(self) -> bool:
        """Whether the Policy or an operator stands behind this rated message."""
        return self.is_explicit or self.cleared or Standing(self.standing).is_listed

    @property
    def is_stale(self) -> bool:
        """Whether the message was over a day old when first seen, so that only a person can tell if it still stands."""
        trigger = self.trigger
        return not self.cleared and is_too_old(written_at=trigger.happened_at, first_seen_at=trigger.received_at)

    @property
    def is_in_doubt(self) -> bool:
        """Whether the message's words may not be its sender's, which only a person can look up."""
        return self.trigger.unconfirmed and not self.cleared

    def move_to(self, state: State) -> None:
        self.state, self.tries, self.may_stop = state, 0, False
        self.save(update_fields=["state", "tries", "may_stop"])


class Delivery(models.Model):
    """One webhook that carried a valid signature, and what became of it."""

    class Outcome(models.TextChoices):
        STORED = "stored"
        DUPLICATE = "duplicate"
        FILTERED = "filtered"
        FAILED = "failed"

    # No Source is ever deleted. To enforce a constraint, PostgreSQL would have all webhooks share a lock on its row.
    source = models.ForeignKey(Source, models.PROTECT, null=True, db_index=False, db_constraint=False)
    kind = models.CharField(max_length=20)
    receiver = models.CharField(max_length=50, help_text="The name in the webhook's address.")
    guid = models.TextField()
    event = models.TextField()
    thread_key = models.TextField(blank=True, help_text="Of a Thread that need not be stored.")
    url = models.TextField(blank=True)
    sender = models.TextField(blank=True)
    scope = models.TextField(blank=True)
    outcome = models.CharField(max_length=10, choices=Outcome)
    reason = CauseField()
    payload = models.BinaryField(null=True, help_text="Kept whole for as long as it could not be translated.")
    group = models.TextField(blank=True, help_text="Of a part that is kept until the other parts are gathered.")
    received_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [
            # Not db_index, for which PostgreSQL would keep a second index up at every webhook.
            models.Index(name="deliveries_of_thread", fields=["thread_key"]),
            models.Index(name="kept_deliveries", fields=["id"], condition=models.Q(payload__isnull=False)),
        ]
