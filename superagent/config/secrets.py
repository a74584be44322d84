"""Secrets: given as a string, a variable or a file; stored encrypted under the secret key."""

import base64
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.utils.crypto import salted_hmac
from pydantic import BeforeValidator, JsonValue, PlainSerializer, SecretStr, ValidationInfo

from superagent.config.logs import conceal

LOST = ""  # stands for the sealed form of a secret whose key was lost, and reads as no secret


class WrongKey(ImproperlyConfigured):
    def __init__(self, message: str = "") -> None:
        super().__init__(
            message
            or "SUPERAGENT_SECRET_KEY: this key cannot read the stored secrets. Set it to the key they were stored "
            f"with, or put that key back in {settings.STATE_DIRECTORY / 'secret_key'}. If that key is lost for good, "
            "run `superagent key forget-secrets`, which keeps everything else and lists the secrets to enter again."
        )


def key_fingerprint(secret_key: str | None = None) -> str:
    """Returns what tells keys apart without giving one away. Backups hold it, so its salt must stay."""
    return salted_hmac("superagent backup", "", secret_key, algorithm="sha256").hexdigest()


def _cipher(secret_key: str | None = None) -> Fernet:
    key = salted_hmac("superagent.config.secrets", "", secret_key, algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def seal(secret: str, secret_key: str | None = None) -> str:
    return _cipher(secret_key).encrypt(conceal(secret).encode()).decode()


def _seal(secret: SecretStr) -> dict[str, str]:
    return {"sealed": seal(secret.get_secret_value())}


def read_with(secret_key: str | None, sealed: str) -> str | None:
    """Returns the secret, or None if this key did not seal it."""
    try:
        return conceal(_cipher(secret_key).decrypt(sealed).decode())
    except InvalidToken:
        return None


def unseal(sealed: str, secret_key: str | None = None) -> str:
    """Decrypt a sealed secret with `secret_key`, or by default with this installation's key."""
    if (secret := "" if sealed == LOST else read_with(secret_key, sealed)) is None:
        raise WrongKey
    return secret


def _resolve(given: object, info: ValidationInfo) -> str:
    match given:
        case str():
            return given.strip()
        case {"sealed": str(sealed), **rest} if not rest:
            return unseal(sealed)
        case {"env": str(name), **rest} if not rest:
            if value := os.environ.get(name, "").strip():
                return value
            raise ValueError(f"the environment variable {name} is not set")
        case {"file": str(name), **rest} if not rest:
            path = (info.context or {}).get("directory", Path()) / Path(name).expanduser()
            try:
                return str(path.read_text(encoding="utf-8-sig").strip())
            except OSError as error:
                raise ValueError(f"cannot read {path}: {error.strerror}") from None
    raise ValueError('must be a string, { env = "NAME" } or { file = "PATH" }')


Secret = Annotated[SecretStr, BeforeValidator(_resolve), PlainSerializer(_seal, when_used="json")]
NO_SECRET = SecretStr("")


def is_reference(value: object) -> bool:
    """Whether this table stands for one secret, and so is replaced whole."""
    match value:
        case {"env": str(), **rest} | {"file": str(), **rest} | {"sealed": str(), **rest}:
            return not rest
    return False


def sealed_in(document: JsonValue, *path: str) -> Iterator[tuple[str, str]]:
    """Yields each secret's dotted key and its sealed form."""
    match document:
        case {"sealed": str(sealed), **rest} if not rest:
            yield ".".join(path), sealed
        case dict() | list():
            for name, value in document.items() if isinstance(document, dict) else enumerate(document):
                yield from sealed_in(value, *path, str(name))


def secrets_in(document: JsonValue) -> Iterator[tuple[str, str]]:
    """Yields each secret's dotted key and its value."""
    return ((key, conceal(unseal(sealed), key)) for key, sealed in sealed_in(document))


def lost_in(document: JsonValue) -> list[str]:
    return sorted(key for key, sealed in sealed_in(document) if sealed == LOST)


def with_sealed(document: Any, change: Callable[[str, str], str], *path: str) -> Any:
    """Returns a copy in which each sealed form is what `change` makes of its dotted key and itself."""
    match document:
        case {"sealed": str(sealed), **rest} if not rest:
            return {"sealed": change(".".join(path), sealed)}
        case dict():
            return {name: with_sealed(value, change, *path, name) for name, value in document.items()}
        case list():
            return [with_sealed(value, change, *path, str(number)) for number, value in enumerate(document)]
    return document
