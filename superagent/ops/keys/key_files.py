"""The generated secret key's file, and the earlier keys that are kept beside it for older backups."""

import fcntl
import os
from pathlib import Path

from django.conf import settings

from superagent.config.secrets import key_fingerprint

NAME = "secret_key"


def in_use() -> Path | None:
    """Returns the file that this process has its key from, or None if that came from the environment."""
    return None if os.environ.get("SUPERAGENT_SECRET_KEY") else Path(settings.STATE_DIRECTORY, NAME)


def all_keys() -> dict[Path, str]:
    home = Path(settings.STATE_DIRECTORY)
    return {path: path.read_text().strip() for path in [*home.glob(NAME), *sorted(home.glob(f"{NAME}.old-*"))]}


def old_key_file() -> Path:
    """Returns where this process's key is kept once it has been replaced."""
    return Path(settings.STATE_DIRECTORY, f"{NAME}.old-{key_fingerprint()[:8]}")


def keep_as_old() -> None:
    _write(old_key_file(), settings.SECRET_KEY)


def replace(file: Path, key: str) -> None:
    keep_as_old()
    _write(file.resolve(), key)


def _write(path: Path, key: str) -> None:
    """The file is there whole or as it was, also after a power cut, and only its owner can read it."""
    draft, directory = path.with_name(f".{NAME}.draft"), os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(directory, fcntl.LOCK_EX)  # roles that start together all finish a rotation
        draft.touch(0o600)
        with draft.open("w") as file:
            file.write(key)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
        os.fsync(directory)
    finally:
        os.close(directory)
