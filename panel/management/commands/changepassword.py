"""`superagent changepassword`: the way back in when nobody can sign in, so it also lifts the lock."""

import getpass
from typing import Any

from axes.utils import reset
from django.contrib.auth.management.commands import changepassword

from superagent.ops import audit


class Command(changepassword.Command):
    help = "Give a person a new password, and lift a lock after failed sign-ins."

    def handle(self, *args: Any, **options: Any) -> str | None:
        done = super().handle(*args, **options)
        name = options["username"] or getpass.getuser()
        reset(username=name)
        audit.record("changepassword", "set-password", name)
        return done
