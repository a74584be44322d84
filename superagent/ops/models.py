"""The tables for the audit record, seen problems, probes' results, the first run's end, identities and forms."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth import get_user_model
from django.contrib.auth.hashers import make_password
from django.db import models

from superagent.config.causes import CauseField
from superagent.config.immutable import Immutable


class AuditEntry(Immutable):
    """Who did what. It holds names, of people, routes and keys, and never a value."""

    class Outcome(models.TextChoices):
        DONE = "done"
        DECLINED = "declined"
        FORBIDDEN = "forbidden"

    at = models.DateTimeField(auto_now_add=True)
    actor = models.TextField(db_index=True)
    action = models.CharField(max_length=100)
    subject = models.TextField(blank=True)
    outcome = models.CharField(max_length=10, choices=Outcome, default=Outcome.DONE)


class Sighting(models.Model):
    """A system problem, from when it is first seen until it is over. Alert chats are told once per row."""

    key = models.CharField(max_length=64, primary_key=True)
    first_at = models.DateTimeField()
    last_at = models.DateTimeField()
    told = models.BooleanField(default=False)


class ProbeResult(models.Model):
    """What a probe last found."""

    name = models.CharField(max_length=30, primary_key=True)
    basis = models.TextField(help_text="The fingerprint of the settings that were tried.")
    passed = models.BooleanField()
    detail = CauseField()
    at = models.DateTimeField(auto_now=True)


class FirstRunEnd(models.Model):
    """While this one row exists, the overview does not offer the checklist."""

    class Meta:
        constraints = [models.CheckConstraint(name="one_first_run_end", condition=models.Q(id=1))]


class Identities(models.QuerySet["Identity"]):
    def end_sessions(self) -> None:
        """End their sessions for good. Django ties a session to the password, and each unusable one is random."""
        get_user_model().objects.filter(identity__in=self).update(password=make_password(None))


class Identity(models.Model):
    """Who an account is at a sign-in provider. Such an account has no password, and its role is not on its row."""

    account = models.OneToOneField(settings.AUTH_USER_MODEL, models.CASCADE, related_name="identity")
    authority = models.TextField(help_text="The issuer, or the address of the GitHub server.")
    subject = models.TextField(help_text="The provider's stable id.")
    known_as = models.TextField(blank=True, help_text="The login or verified address at the last sign-in. Only shown.")
    groups = models.JSONField(default=list, help_text="The configured groups that they were in at the last sign-in.")
    given_role = models.PositiveSmallIntegerField(null=True, help_text="By an admin, in place of the configured one.")

    objects = Identities.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_account_per_identity", fields=["authority", "subject"])]


class BoundName(models.Model):
    """The one id that a configured login, address or organization stands for."""

    authority = models.TextField()
    name = models.TextField()
    subject = models.TextField()

    class Meta:
        constraints = [models.UniqueConstraint(name="one_id_per_name", fields=["authority", "name"])]


class Submission(models.Model):
    """A form that was sent. While its row exists, the same form is not carried out again."""

    KEPT = timedelta(days=14)

    fingerprint = models.CharField(max_length=64, primary_key=True)
    led_to = models.TextField(blank=True, help_text="The page that followed. Empty while the form is carried out.")
    at = models.DateTimeField(auto_now_add=True, db_index=True)


class UnsentForm(models.Model):
    """A form that was not carried out because the session of its page had ended."""

    KEPT = timedelta(days=1)

    browser = models.CharField(max_length=32, help_text="The random value of a cookie, which outlasts the session.")
    page = models.TextField(help_text="The path of the page that shows it again.")
    action = models.TextField(help_text="The path to which it was sent.")
    sealed = models.TextField(blank=True, help_text="Its fields, encrypted, as some may be secrets.")
    at = models.DateTimeField(auto_now_add=True)
