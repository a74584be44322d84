"""Access to the machine's programs, settings files and registry addresses, shared by the package managers' readers."""

import logging
import netrc
import os
import shutil
import subprocess
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from executor.environment.registries.location import Location
from executor.environment.registries.registry import Credentials, Registry, Role
from executor.setup_plan import Ecosystem

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 20
# What a file of the wrong shape raises in the code that reads it.
UNREADABLE = (OSError, ValueError, TypeError, AttributeError, LookupError, SyntaxError)


def program(name: str, path: Sequence[Path]) -> Path | None:
    found = shutil.which(name, path=search_path(path))
    return Path(found) if found else None


def search_path(path: Sequence[Path]) -> str:
    return os.pathsep.join([*map(str, path), os.environ.get("PATH", os.defpath)])


def output(command: Sequence[str | Path], variables: Mapping[str, str], *, depends_on: Sequence[Path] = ()) -> str:
    """Returns the command's output, or "" if it fails. It is cached until the program or `depends_on` changes."""
    times = tuple(changed_at(file) for file in (Path(command[0]), *depends_on))
    try:
        return _output(tuple(map(str, command)), tuple(variables.items()), times)
    except (OSError, subprocess.TimeoutExpired):
        return ""


@lru_cache(maxsize=64)
def _output(command: tuple[str, ...], variables: tuple[tuple[str, str], ...], _times: tuple[int, ...]) -> str:
    # The command runs in the root directory, where no repository's settings apply.
    done = subprocess.run(
        command, env=dict(variables), cwd="/", stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_SECONDS
    )
    return "" if done.returncode else done.stdout.decode(errors="replace")


def is_file(file: Path) -> bool:
    """Unlike `Path.is_file`, this gives False for a file in a directory that this user may not search."""
    return os.path.isfile(file)  # noqa: PTH113


def changed_at(file: Path) -> int:
    try:
        return file.stat().st_mtime_ns
    except OSError:
        return 0


def variables_like(*prefixes: str) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.startswith(prefixes)}


def config_home() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def config_directories() -> list[Path]:
    return [Path(each) for each in (os.environ.get("XDG_CONFIG_DIRS") or "/etc/xdg").split(os.pathsep) if each]


def text_of(file: Path) -> str:
    """Returns the file's text, or "" if it cannot be read."""
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return ""


def toml_of(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(text_of(file))
    except tomllib.TOMLDecodeError:
        warn_unreadable(str(file))
        return {}


@lru_cache(maxsize=64)
def warn_unreadable(settings: str) -> None:
    """Logs once that the settings are unreadable, without the parser's error, which may quote a password."""
    log.warning("The registries in %s could not be read, and are left out.", settings)


def files_named(*names: str | None) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(Path(name).expanduser() for name in names if name))


def registry_at(ecosystem: Ecosystem, address: str, role: Role = "main", name: str = "") -> Registry | None:
    """Returns the registry at an address, with the credentials in it, or None if it is no http or https address."""
    try:
        parts, location = urlsplit(address.strip()), Location.parse(address.strip())
    except ValueError:
        return None
    user, password = unquote(parts.username or ""), unquote(parts.password or "")
    credentials = Credentials(user, password) if user or password else None
    return Registry(ecosystem, str(location).partition("?")[0], credentials=credentials, role=role, name=name)


def mark_if_default(default: Callable[[], str], registry: Registry) -> Registry:
    """Returns the registry with `is_default` set. No default is plain http or has a port, which saves asking."""
    could_be = registry.url.startswith("https://") and not urlsplit(registry.url).port
    return replace(registry, is_default=could_be and registry.url.rstrip("/") == default().rstrip("/"))


def with_netrc(registry: Registry) -> Registry:
    given = registry.credentials
    file = Path(os.environ.get("NETRC") or Path.home() / ".netrc").expanduser()
    if (given and given.password) or not is_file(file):
        return registry
    try:
        entries = netrc.netrc(file).hosts
    except (OSError, ValueError, netrc.NetrcParseError):
        warn_unreadable(str(file))
        return registry
    fallback = entries.get("default") if registry.ecosystem == "python" else None  # pip and uv use it, Go does not
    entry = entries.get(registry.base.origin.endpoint.host, fallback)
    if not entry or not entry[2] or (given and given.username != entry[0]):
        return registry
    return replace(registry, credentials=Credentials(entry[0], entry[2]))
