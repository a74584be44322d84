"""`superagent changepassword`: the way back in when nobody can sign in, so it also lifts the lock."""

import getpass
from typing import Any

from axes.utils import reset
from django.contrib.auth.management.commands import changepassword
from django.core.management import CommandError

from superagent.ops import audit
from superagent.ops.models import Identity


class Command(changepassword.Command):
    help = "Give a person a new password, and lift a lock after failed sign-ins."

    def handle(self, *args: Any, **options: Any) -> str | None:
        name = options["username"] or getpass.getuser()
        if Identity.objects.filter(account__username=name).exists():
            raise CommandError(f"{name} signs in at a provider, and can have no password. Name someone who has one.")
        done = super().handle(*args, **options)
        reset(username=name)
        audit.record("changepassword", "set-password", name)
        return done
