"""Validating that a `signing_key` can sign a commit without a person at hand."""

from functools import lru_cache

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_ssh_private_key
from django.utils.translation import gettext
from pydantic import SecretStr

from superagent.config.fields import gettext_noop as _


def usable_for_signing(key: SecretStr) -> SecretStr:
    if key and (fault := _fault(key.get_secret_value())):
        remedy = gettext('Make one with: ssh-keygen -t ed25519 -N "" -f FILE')
        raise ValueError(f"{gettext(fault)} {remedy}")
    return key


@lru_cache(maxsize=16)  # settings are validated whenever they are read, and checking an RSA key is slow
def _fault(key: str) -> str | None:
    if "BEGIN PGP" in key:
        return _("must be an SSH key: OpenPGP keys are not supported.")
    if not key.startswith("-----BEGIN OPENSSH PRIVATE KEY-----"):
        return _("must be a private key in OpenSSH's format, not a public key or a file's name.")
    try:
        load_ssh_private_key(key.encode(), password=None)
    except (TypeError, ValueError, UnsupportedAlgorithm) as error:
        is_locked = "password" in str(error)  # the library has no type of its own for that
        return _("must have no passphrase.") if is_locked else _("is damaged, or of an unsupported type.")
    return None
