"""Secrets: given as a string, a variable or a file; stored encrypted under the secret key."""

import base64
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.utils.crypto import salted_hmac
from pydantic import BeforeValidator, JsonValue, PlainSerializer, SecretStr, ValidationInfo

from superagent.config.logs import conceal


def _cipher(secret_key: str | None = None) -> Fernet:
    key = salted_hmac("superagent.config.secrets", "", secret_key, algorithm="sha256").digest()
    return Fernet(base64.urlsafe_b64encode(key))


def seal(secret: str) -> str:
    return _cipher().encrypt(conceal(secret).encode()).decode()


def _seal(secret: SecretStr) -> dict[str, str]:
    return {"sealed": seal(secret.get_secret_value())}


def unseal(sealed: str, secret_key: str | None = None) -> str:
    """Decrypt a sealed secret with `secret_key`, or by default with this installation's key."""
    try:
        return conceal(_cipher(secret_key).decrypt(sealed).decode())
    except InvalidToken:
        raise ImproperlyConfigured(
            "SUPERAGENT_SECRET_KEY: this key cannot read the stored secrets. Set it to the key they were stored with, "
            f"or put that key back in {settings.STATE_DIRECTORY / 'secret_key'}."
        ) from None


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


def secrets_in(document: JsonValue, *path: str) -> Iterator[tuple[str, str]]:
    """Yields each secret's dotted key and its value."""
    match document:
        case {"sealed": str(sealed)}:
            key = ".".join(path)
            yield key, conceal(unseal(sealed), key)
        case dict() | list():
            for name, value in document.items() if isinstance(document, dict) else enumerate(document):
                yield from secrets_in(value, *path, str(name))
