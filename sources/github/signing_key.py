"""Which values of `signing_key` can sign a commit with nobody at hand."""

from functools import lru_cache

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import load_ssh_private_key
from django.utils.translation import gettext
from pydantic import SecretStr

from superagent.config.fields import gettext_noop as _

MAKE_ONE = _('Make one with: ssh-keygen -t ed25519 -N "" -f FILE')


def usable_for_signing(key: SecretStr) -> SecretStr:
    if key and (fault := _fault(key.get_secret_value())):
        raise ValueError(f"{gettext(fault)} {gettext(MAKE_ONE)}")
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
        return (
            _("must have no passphrase.") if "password" in str(error) else _("is damaged, or of an unsupported type.")
        )
    return None
