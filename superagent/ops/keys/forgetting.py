"""Giving up the secrets that a lost key encrypted, so that they can be entered again."""

from contextlib import suppress

from django.conf import settings
from django.db import transaction

from superagent.config import store
from superagent.config.secrets import WrongKey, read_with, sealed_in
from superagent.core.declined import Declined
from superagent.ops import audit, database
from superagent.ops.keys import key_files, rotation
from superagent.ops.keys.resealing import reseal
from superagent.work import pause
from superagent.work.models import Pause

BY = "key forget-secrets"


def forget_unreadable() -> list[str]:
    """Returns the configuration's keys of the secrets to enter again. Work is paused until then, so that none fails."""
    with database.alone():
        database.migrate()
        with suppress(WrongKey):
            store.require_key()
            return store.current().lost_secrets
        _refuse_unless_lost()
        with transaction.atomic():
            if lost := reseal(old=settings.SECRET_KEY, new=settings.SECRET_KEY):
                pause.pause(by=BY)
            audit.record(BY, "forget-secrets", ", ".join(lost))
        return lost


def resume_once_entered() -> None:
    """End the pause that began when secrets were forgotten, if none is missing any more."""
    if Pause.objects.filter(by=BY).exists() and not store.current().lost_secrets:
        pause.resume()


def _refuse_unless_lost() -> None:
    if rotation.pending_key():
        raise Declined("The key is not lost: a rotation has not been finished. Run `superagent key rotate` again.")
    unreadable = [
        each for _, each in sealed_in(store.current().document) if read_with(settings.SECRET_KEY, each) is None
    ]
    for path, key in key_files.all_keys().items():
        if any(read_with(key, each) is not None for each in unreadable):
            raise Declined(f"The key is not lost: the one in {path} reads the secrets. Use that one.")
