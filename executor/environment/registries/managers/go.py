"""The module proxies and the checksum database of the executor's Go."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from executor.environment.registries.managers import machine
from executor.environment.registries.registry import Registry

ASKED = ("GOPROXY", "GOSUMDB", "GONOSUMDB", "GOROOT")


def registries(path: Sequence[Path], configured: Registry | None) -> list[Registry]:
    settings = _settings(path)
    listed = (machine.registry_at("go", each, "extra") for each in re.split("[,|]", settings.get("GOPROXY", "")))
    if not (found := [configured] if configured else [machine.with_netrc(each) for each in listed if each]):
        return []
    # GOSUMDB holds the database's name, perhaps with its key, and then perhaps its address.
    name, _, address = settings.get("GOSUMDB", "").strip().partition(" ")
    database = None
    if name not in {"", "off"}:
        database = machine.registry_at("go", address or f"https://{name.partition('+')[0]}", "other")
    variables = {"GOSUMDB": f"{name} {database.url}" if database and address else name}
    variables["GONOSUMDB"] = settings.get("GONOSUMDB", "")
    main = machine.mark_if_default(lambda: _default(path), found[0])
    main = replace(main, role="main", variables=tuple(each for each in variables.items() if each[1]))
    return [main, *found[1:], *([replace(database, is_default=not address)] if database else [])]


def hidden_files(path: Sequence[Path]) -> dict[Path, bytes]:
    if not (root := _settings(path).get("GOROOT")):
        return {}
    file = Path(root, "go.env")
    return {file: re.sub(r"://[^/\s]*@", "://", machine.text_of(file)).encode()}


def _settings(path: Sequence[Path]) -> dict[str, str]:
    variables = machine.variables_like("GO", "XDG_CONFIG_HOME")
    return _ask(path, variables) or {name: variables[name] for name in ASKED if name in variables}


def _default(path: Sequence[Path]) -> str:
    return _ask(path, {"GOENV": "off"}).get("GOPROXY", "").partition(",")[0]


def _ask(path: Sequence[Path], variables: Mapping[str, str]) -> dict[str, str]:
    if not (go := machine.program("go", path)):
        return {}
    # Another GOTOOLCHAIN could make Go download a toolchain.
    own = {"PATH": machine.search_path(path), "HOME": str(Path.home()), "GOTOOLCHAIN": "local", "GOFLAGS": ""}
    file = Path(os.environ.get("GOENV") or machine.config_home() / "go/env")
    printed = machine.output([go, "env", "-json", *ASKED], {**variables, **own}, depends_on=[file])
    return dict(json.loads(printed or "{}"))
