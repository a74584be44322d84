"""Replacing the secret key.

One transaction reseals the secrets, and stores the new key sealed under the old one. So whoever has the old key can
finish a rotation that was cut off at any moment. That copy goes when the new key is first used.
"""

import secrets
from pathlib import Path

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.db import transaction

from superagent.config import store
from superagent.config.models import Configuration
from superagent.config.secrets import WrongKey, key_fingerprint, read_with, seal
from superagent.ops import audit, database
from superagent.ops.keys import key_files
from superagent.ops.keys.resealing import reseal
from superagent.ops.models import ProbeResult
from superagent.work.wake import wake

REPLACED = (
    "SUPERAGENT_SECRET_KEY: `superagent key rotate` has replaced this key. Set the variable to the new one. If you do "
    "not have it, run that command with this key, and it prints it again."
)


def rotate() -> str:
    """Returns the new key, which is in the key file too if one is in use. Raises Declined or WrongKey."""
    with database.alone():
        database.migrate()
        new = pending_key() or _move_to_new_key()
        if file := key_files.in_use():
            _put_in(file, new)
        return new


def pending_key() -> str | None:
    """Returns the key that has replaced this process's, if nothing has used it yet."""
    return read_with(settings.SECRET_KEY, Configuration.objects.values_list("next_key", flat=True).first() or "")


def finish() -> bool:
    """Do what a rotation has left to do. Returns whether the key file has changed, so that this process is outdated."""
    if not (new := pending_key()):
        _drop_pending(settings.SECRET_KEY)
    elif file := key_files.in_use():
        _put_in(file, new)
    else:
        raise WrongKey(REPLACED)
    return bool(new)


@transaction.atomic
def _move_to_new_key() -> str:
    store.require_key()
    if key_files.in_use():
        key_files.keep_as_old()  # this also shows that the new key can be written there
    new = secrets.token_hex(32)
    reseal(old=settings.SECRET_KEY, new=new)
    Configuration.objects.update(next_key=seal(new))
    for name in ProbeResult.objects.order_by("name").values_list("name", flat=True):
        wake("probe", name)  # a result names its settings by a digest that depends on the key
    audit.record("key rotate", "rotate-key")
    return new


def _put_in(file: Path, new: str) -> None:
    try:
        key_files.replace(file, new)
    except OSError as error:
        raise ImproperlyConfigured(
            f"SUPERAGENT_HOME: the new secret key cannot be written to {file}: {error.strerror}. Nothing is lost. "
            "Make that file writable, and start again."
        ) from error
    _drop_pending(new)


def _drop_pending(key: str) -> None:
    if (used := Configuration.objects.filter(key_fingerprint=key_fingerprint(key)).exclude(next_key="")).exists():
        used.update(next_key="")
