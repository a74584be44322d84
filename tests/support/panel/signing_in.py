"""Signing in with a password through the page's own form, and ending every session."""

from django.contrib.sessions.models import Session

from tests.support.panel.forms import Form

PASSWORD = "correct horse battery"


def sign_in(client, page=None, name="ada"):
    """Returns the page that follows."""
    form = Form(page or client.get("/sign-in/"), "password")
    return form.send({"username": name, "password": PASSWORD}, follow=True)


def end_sessions():
    Session.objects.all().delete()
