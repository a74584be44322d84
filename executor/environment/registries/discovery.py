"""Which registries this executor has: those under `[registries]`, or else those of its own package managers."""

import sys
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Protocol

from executor.environment.registries.managers import cargo, go, machine, maven, npm, python
from executor.environment.registries.registry import Credentials, Registry
from executor.sandbox.bubblewrap import SYSTEM
from executor.setup_plan import Ecosystem
from superagent.config import redaction, store
from superagent.config.registries import RegistrySettings
from superagent.config.schema import Execution


class Manager(Protocol):
    def registries(self, path: Sequence[Path], configured: Registry | None, /) -> list[Registry]: ...

    def hidden_files(self, path: Sequence[Path], /) -> dict[Path, bytes]: ...


MANAGERS: dict[Ecosystem, Manager] = {"python": python, "npm": npm, "go": go, "cargo": cargo, "maven": maven}


def registries(path: Sequence[Path] = ()) -> tuple[Registry, ...]:
    """Returns the registries, each ecosystem's main one first. Package managers are looked for in `path`, then PATH.

    Files are read at each call, and what a program printed is kept. Nothing is asked over the network.
    """
    tables = dict(store.current().registries)
    with ThreadPoolExecutor(len(MANAGERS)) as pool:
        by_ecosystem = list(pool.map(lambda name: _discover(name, tables[name], path), MANAGERS))
    found = tuple(dict.fromkeys(registry for each in by_ecosystem for registry in each))
    for registry in found:
        if credentials := registry.credentials:
            for secret in credentials.spellings:
                redaction.remember(secret, f"{registry.ecosystem} registry {credentials.kind}")
    return found


def hidden_files(execution: Execution, path: Sequence[Path] = ()) -> dict[Path, bytes]:
    """Returns what a sandbox shows in place of package managers' own settings, by each path where it would see them."""
    shown = [*map(Path, SYSTEM), Path(sys.base_prefix).resolve(), *execution.read_only_paths, *path]
    real = {directory: directory.resolve() for directory in shown}
    hidden: dict[Path, bytes] = {}
    for name, manager in MANAGERS.items():
        try:
            named = manager.hidden_files(path).items()
            files = {file.resolve(): text for file, text in named if machine.is_file(file)}
        except machine.UNREADABLE:
            machine.warn_unreadable(f"the settings for {name}")
            continue
        for file, text in files.items():
            hidden |= {place / file.relative_to(to): text for place, to in real.items() if file.is_relative_to(to)}
    return hidden


def _discover(ecosystem: Ecosystem, table: RegistrySettings, path: Sequence[Path]) -> list[Registry]:
    password = table.password.get_secret_value()
    credentials = Credentials(table.username, password) if table.username or password else None
    configured = Registry(ecosystem, table.url, credentials=credentials) if table.url else None
    try:
        return MANAGERS[ecosystem].registries(path, configured)
    except machine.UNREADABLE:
        machine.warn_unreadable(f"the settings for {ecosystem}")
        return [configured] if configured else []
