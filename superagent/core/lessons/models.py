"""The lessons, and where an outside agent's model was shown them."""

from django.db import models
from django.utils import timezone

from superagent.config.causes import CauseField
from superagent.core.ports.forge import Workplace
from superagent.core.threads.models import Source, Trigger
from superagent.core.tickets.models import Ticket


class Lessons(models.QuerySet["Lesson"]):
    def active(self) -> "Lessons":
        return self.filter(state=Lesson.State.ACTIVE)

    def of(self, workplace: Workplace) -> "Lessons":
        """Returns the repository's lessons, newest first, with their messages."""
        own = self.filter(workplace=workplace.source, repository__iexact=workplace.repository)
        return own.select_related("trigger__thread__source").order_by("-said_at", "-id")


class Lesson(models.Model):
    """Words of an allowed person, which code has found in their message. It posts nothing and grants nothing."""

    class State(models.TextChoices):
        ACTIVE = "active"
        RETIRED = "retired"  # for good

    workplace = models.ForeignKey(Source, models.PROTECT, related_name="+")
    repository = models.TextField()
    trigger = models.ForeignKey(Trigger, models.PROTECT, related_name="lessons", help_text="Has the author and link.")
    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="lessons", help_text="Whose worker kept it.")
    text = models.TextField(help_text="The quotation, as its author spelled it.")
    sentence = models.TextField(help_text="The whole sentences around it, which is what a worker is given.")
    paths = models.JSONField(default=list, help_text="The files, directories and globs that it is limited to.")
    shown_paths = models.JSONField(default=list, help_text="Those that the repository had. A worker sees no other.")
    fingerprint = models.CharField(max_length=64, help_text="Of its author, its sentence and a private Thread.")
    state = models.CharField(max_length=10, choices=State, default=State.ACTIVE)
    reason = CauseField(help_text="Why it was retired.")
    created_at = models.DateTimeField(auto_now_add=True)
    said_at = models.DateTimeField(default=timezone.now, help_text="When it was last kept from a new message.")
    retired_at = models.DateTimeField(null=True)
    reread_at = models.DateTimeField(null=True, help_text="When its message was last read. Null if that is due.")

    objects = Lessons.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="one_active_lesson_per_wording",
                fields=["workplace", "repository", "fingerprint"],
                condition=models.Q(state="active"),
            )
        ]

    @property
    def is_private(self) -> bool:
        """Whether it was said outside the repository, as in a chat or in the panel."""
        return self.trigger.source_id != self.workplace_id


class Insertion(models.Model):
    """Lessons that the gateway added to an outside agent's conversation. Each later request has them in that place."""

    ticket = models.ForeignKey(Ticket, models.PROTECT, related_name="+", db_index=False)
    after = models.CharField(max_length=80, help_text="Names the agent's message that they follow.")
    text = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_insertion_per_place", fields=["ticket", "after"])]
