"""What is taken from the machine: the state directory, the secret key and the servers' addresses."""

import contextlib
import hashlib
import os
import re
import secrets
import sys
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, quote, urlsplit

import environ
import platformdirs
from django.core.exceptions import ImproperlyConfigured

# Runs a command in a new process. -P: a `policy` or `panel` folder in the current directory must not stand in for ours.
SUPERAGENT = (sys.executable, "-P", "-m", "superagent")
# The kernel allows 104 to 108 bytes, depending on the system.
LONGEST_SOCKET_PATH = 100


def state_path() -> Path:
    return Path(os.environ.get("SUPERAGENT_HOME") or platformdirs.user_data_dir("superagent")).expanduser().resolve()


def state_directory() -> Path:
    home = state_path()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(f"SUPERAGENT_HOME: cannot use {home} as a directory: {error.strerror}") from error
    if not any(os.access(home / name, os.R_OK) for name in ("migrate.lock", "secret_key")):
        require_writable(home)  # one that is in use may have become read-only, and `status` must then say so
    return home


def require_writable(home: Path) -> None:
    if not os.access(home, os.W_OK):
        raise ImproperlyConfigured(f"SUPERAGENT_HOME: this user cannot write to {home}")


def secret_key(home: Path) -> str:
    """Returns SUPERAGENT_SECRET_KEY, or else a generated key. Processes that start together get the same key."""
    if given := os.environ.get("SUPERAGENT_SECRET_KEY"):
        return given
    path = home / "secret_key"
    if not path.exists():
        with tempfile.NamedTemporaryFile("w", dir=home) as draft:
            draft.write(secrets.token_urlsafe(48))
            draft.flush()
            os.fsync(draft.fileno())
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


def database(home: Path) -> dict[str, Any]:
    config: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": str(home / "db.sqlite3")}
    if url := os.environ.get("DATABASE_URL"):
        if url.partition("://")[0] not in {"postgres", "postgresql", "sqlite"}:
            raise ImproperlyConfigured("DATABASE_URL: must start with postgresql:// or sqlite://")
        try:
            config = environ.Env.db_url_config(url)
        except ValueError as error:
            raise ImproperlyConfigured(
                "DATABASE_URL: is no valid address. Percent-encode special characters in the password."
            ) from error
    if config["ENGINE"].endswith("sqlite3"):
        config["ENGINE"] = "superagent.config.sqlite3"
        # Every thread has a connection, and any write empties the caches of all the others. So 256 KB each will do.
        pragmas = "PRAGMA journal_mode=WAL; PRAGMA cache_size=-256"
        # The usual 128 compiled statements would cost each thread over 1 MB. A webhook's few still stay.
        options = {"transaction_mode": "IMMEDIATE", "timeout": 8, "init_command": pragmas, "cached_statements": 16}
    else:
        options = {"connect_timeout": 5}
    return config | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True, "OPTIONS": options | config.get("OPTIONS", {})}


def shared_redis_url() -> str | None:
    """Returns REDIS_URL, with SUPERAGENT_REDIS_PASSWORD in it unless it has a password of its own."""
    if not (url := os.environ.get("REDIS_URL")):
        return None
    scheme, _, rest = url.partition("://")
    if scheme not in {"redis", "rediss", "unix"}:
        raise ImproperlyConfigured("REDIS_URL: must start with redis://, rediss:// or unix://")
    user, _, place = rest.rpartition("@")
    if (password := os.environ.get("SUPERAGENT_REDIS_PASSWORD")) and ":" not in user:
        return f"{scheme}://{user}:{quote(password, safe='')}@{place}"
    return url


def private_redis_socket(home: Path) -> Path:
    """Returns a path in the state directory, or in /tmp if that path would be too long for a socket."""
    path = home / "run" / "redis.sock"
    if len(os.fsencode(path)) <= LONGEST_SOCKET_PATH:
        return path
    return Path("/tmp") / f"superagent-{hashlib.sha256(os.fsencode(home)).hexdigest()[:16]}" / path.name


def public_address() -> SplitResult | None:
    if not (url := os.environ.get("SUPERAGENT_URL", "").strip().rstrip("/")):
        return None
    address = urlsplit(url)
    if address.scheme not in {"http", "https"} or not address.hostname or address.path:
        raise ImproperlyConfigured(f"SUPERAGENT_URL: must look like https://agent.example.com, not {url!r}")
    return address


def preview_url() -> str | None:
    """Returns the address of previews. A `*` at the start of its host name stands for a name for each preview."""
    if not (url := os.environ.get("SUPERAGENT_PREVIEW_URL", "").strip().rstrip("/").lower()):
        return None
    if not re.fullmatch(r"https?://(?:(?:\*\.)?[a-z0-9][a-z0-9.-]*|\[[0-9a-f:]+\])(?::[0-9]{1,5})?", url):
        examples = "https://*.previews.example.net or https://preview.example.net"
        raise ImproperlyConfigured(f"SUPERAGENT_PREVIEW_URL: must look like {examples}, not {url!r}")
    if (panel := public_address()) and panel.hostname == urlsplit(url).hostname:
        raise ImproperlyConfigured(
            "SUPERAGENT_PREVIEW_URL: needs another host name than SUPERAGENT_URL. Another port would share its cookies."
        )
    return url
