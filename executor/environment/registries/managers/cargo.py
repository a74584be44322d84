"""The sparse registries of the executor's Cargo. An index that is a git repository cannot be read with GET alone."""

import mmap
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from executor.environment.registries.managers import machine
from executor.environment.registries.registry import Credentials, Registry

SPARSE = "sparse+"
DEFAULT_SOURCE = "crates-io"


def registries(path: Sequence[Path], configured: Registry | None) -> list[Registry]:
    settings, default = _read("config"), partial(_default, path)
    indexes = {name: table.get("index", "") for name, table in settings.get("registries", {}).items()}
    for variable, index in machine.variables_like("CARGO_REGISTRIES_").items():
        if found := re.fullmatch("CARGO_REGISTRIES_(.+)_INDEX", variable):
            indexes[found[1].lower().replace("_", "-")] = index
    named = {name: _named(name, index, settings) for name, index in indexes.items()}

    sources, source = settings.get("source", {}), DEFAULT_SOURCE
    for _ in sources:  # no further than there are sources, which may name each other in a circle
        source = sources.get(source, {}).get("replace-with", source)
    if source == DEFAULT_SOURCE:
        main = configured or machine.registry_at("cargo", default())
    else:
        index = sources.get(source, {}).get("registry", "")
        same = next((name for name, each in indexes.items() if each == index), source)
        main = configured or named.get(same) or _named(source, index, settings)
    everything = [main and replace(machine.mark_if_default(default, main), role="main", name=""), *named.values()]
    authorities = machine.files_named(os.environ.get("CARGO_HTTP_CAINFO") or settings.get("http", {}).get("cainfo"))
    return [replace(each, authorities=authorities) for each in everything if each]


def hidden_files(_path: Sequence[Path]) -> dict[Path, bytes]:
    """Returns blanks for Cargo's settings, which a sandbox would see if it is shown Cargo's home for its programs."""
    return {_home() / f"{name}{suffix}": b"" for name in ("config", "credentials") for suffix in ("", ".toml")}


def _named(name: str, index: str, settings: dict[str, Any]) -> Registry | None:
    if not index.startswith(SPARSE):
        return None
    registry = machine.registry_at("cargo", index.removeprefix(SPARSE), "named", name)
    in_files = [each.get("registries", {}).get(name, {}).get("token") for each in (_read("credentials"), settings)]
    tokens = [os.environ.get(f"CARGO_REGISTRIES_{name.upper().replace('-', '_')}_TOKEN"), *in_files]
    if registry and (token := next(filter(None, tokens), None)):
        # Cargo sends a token unchanged, so a token that needs a scheme already starts with it.
        return replace(registry, credentials=Credentials("", str(token), token_prefix=""))
    return registry


def _home() -> Path:
    return Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")


def _read(name: str) -> dict[str, Any]:
    return machine.toml_of(_home() / name) or machine.toml_of(_home() / f"{name}.toml")


def _default(path: Sequence[Path]) -> str:
    """Returns Cargo's default index. No command prints it, so it is read from the program's file."""
    if not (cargo := machine.program("cargo", path)):
        return ""
    if (rustup := cargo.with_name("rustup")).exists() and rustup.samefile(cargo):
        variables = machine.variables_like("RUSTUP_", "CARGO_HOME", "HOME") | {"RUSTUP_AUTO_INSTALL": "0"}
        cargo = Path(machine.output([rustup, "which", "cargo"], variables).strip())
    return _address_in(cargo, machine.changed_at(cargo)) if cargo.is_file() else ""


@lru_cache(maxsize=8)
def _address_in(program: Path, _changed_at: int) -> str:
    with program.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        found = re.search(rb"sparse\+(https://index(?:\.[a-z0-9-]+)+/)", content)
        return found[1].decode() if found else ""
