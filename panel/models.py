"""The tables for the forms that were carried out, and for those that wait for their sender to sign in again."""

from django.db import models


class Submission(models.Model):
    """A form that was sent. While its row exists, the same form is not carried out again."""

    fingerprint = models.CharField(max_length=64, primary_key=True)
    led_to = models.TextField(blank=True, help_text="The page that followed. Empty while the form is carried out.")
    at = models.DateTimeField(auto_now_add=True, db_index=True)


class UnsentForm(models.Model):
    """A form that was not carried out because the session of its page had ended."""

    browser = models.CharField(max_length=32, help_text="The random value of a cookie, which outlasts the session.")
    page = models.TextField(help_text="The path of the page that shows it again.")
    action = models.TextField(help_text="The path to which it was sent.")
    sealed = models.TextField(blank=True, help_text="Its fields, encrypted, as some may be secrets.")
    at = models.DateTimeField(auto_now_add=True)
