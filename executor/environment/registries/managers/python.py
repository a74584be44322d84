"""The indexes of the executor's uv and pip."""

import configparser
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import uv

from executor.environment.registries.managers import machine
from executor.environment.registries.registry import Credentials, Registry, Role

# An index's name, which is empty unless it comes from uv's settings, and its address.
Index = tuple[str, str]


def registries(path: Sequence[Path], configured: Registry | None) -> list[Registry]:
    pip = _pip_settings(path)
    authorities = machine.files_named(*map(os.environ.get, ("PIP_CERT", "REQUESTS_CA_BUNDLE")), pip.get("cert"))
    found = [configured] if configured else list(_discovered(pip))
    return [replace(machine.mark_if_default(_default, each), authorities=authorities) for each in found]


def hidden_files(path: Sequence[Path]) -> dict[Path, bytes]:
    return dict.fromkeys(_site_files(path), b"")


def _discovered(pip: dict[str, str]) -> Iterator[Registry]:
    """Yields the indexes: variables before files, uv's before pip's. If uv and pip differ, both are reachable."""
    uv_main, uv_extra = _uv_indexes()
    in_variables = (_variable("UV_DEFAULT_INDEX") or _variable("UV_INDEX_URL")) + _variable("PIP_INDEX_URL")
    in_files = [*uv_main[:1], *_indexes(pip.get("index-url", ""))]
    first, *others = in_variables or in_files or [("", _default())]
    extra = [*_variable("UV_INDEX"), *_variable("UV_EXTRA_INDEX_URL"), *uv_extra]
    extra += _variable("PIP_EXTRA_INDEX_URL") or _indexes(pip.get("extra-index-url", ""))
    by_role: dict[Role, list[Index]] = {"main": [first], "extra": extra, "other": others}
    for role, indexes in by_role.items():
        for name, address in indexes:
            if registry := machine.registry_at("python", address, role):
                yield machine.with_netrc(_with_variables(registry, name))


def _with_variables(registry: Registry, name: str) -> Registry:
    prefix = f"UV_INDEX_{re.sub('[^A-Z0-9]', '_', name.upper())}_"
    if name and (password := os.environ.get(f"{prefix}PASSWORD")):
        return replace(registry, credentials=Credentials(os.environ.get(f"{prefix}USERNAME", ""), password))
    return registry


def _variable(name: str) -> list[Index]:
    return _indexes(os.environ.get(name, ""))


def _indexes(words: str) -> list[Index]:
    return re.findall(r"(?:([\w.-]+)=)?(\S+)", words)


def _uv_indexes() -> tuple[list[Index], list[Index]]:
    """Returns uv's default indexes and its extra indexes, the user's before the system's."""
    files = [each / "uv/uv.toml" for each in (machine.config_home(), *machine.config_directories(), Path("/etc"))]
    if os.environ.get("UV_NO_CONFIG", "").lower() in {"1", "true"}:
        files = []
    main: list[Index] = []
    extra: list[Index] = []
    for file in machine.files_named(os.environ.get("UV_CONFIG_FILE")) or files:
        settings = machine.toml_of(file)
        try:
            for index in settings.get("index", []):
                if not index.get("explicit"):
                    (main if index.get("default") else extra).append((str(index.get("name", "")), str(index["url"])))
            for table in (settings, settings.get("pip", {})):
                main += _indexes(table.get("index-url", ""))
                extra += _indexes(" ".join(table.get("extra-index-url", [])))
        except machine.UNREADABLE:
            machine.warn_unreadable(str(file))
    return main, extra


def _pip_settings(path: Sequence[Path]) -> dict[str, str]:
    """Returns pip's settings, read in pip's own order, in which a later file wins."""
    named = os.environ.get("PIP_CONFIG_FILE")
    if named == os.devnull:
        return {}
    system = [*(each / "pip/pip.conf" for each in machine.config_directories()), Path("/etc/pip.conf")]
    user = [Path.home() / ".pip/pip.conf", machine.config_home() / "pip/pip.conf"]
    sections: dict[str, dict[str, str]] = {"global": {}, "install": {}}
    for file in (*system, *user, *_site_files(path), *machine.files_named(named)):
        parser = configparser.RawConfigParser(strict=False)
        try:
            parser.read_string(machine.text_of(file))
        except configparser.Error:
            machine.warn_unreadable(str(file))
            continue
        for name in sections.keys() & parser.sections():
            sections[name] |= {key.replace("_", "-"): value for key, value in parser.items(name)}
    return sections["global"] | sections["install"]


def _site_files(path: Sequence[Path]) -> list[Path]:
    prefixes = [Path("/usr"), Path("/usr/local"), Path(sys.base_prefix), Path(sys.prefix)]
    return [prefix / "pip.conf" for prefix in (*prefixes, *(each.parent for each in path))]


def _default() -> str:
    explained = machine.output([uv.find_uv_bin(), "help", "lock"], {"NO_COLOR": "1"})
    found = re.search(r"--default-index <.*?default:\s+<(https://[^>\s]+)>", explained, re.DOTALL)
    return found[1] if found else ""
