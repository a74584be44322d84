"""The registries of the executor's npm, whose settings pnpm and Yarn read too."""

import os
import re
from base64 import b64decode
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from executor.environment.registries.managers import machine
from executor.environment.registries.registry import Credentials, Registry

# Distributions put these keys in npm's own files to say where things are. Their values hold no secret.
HARMLESS = ("prefix", "globalconfig", "globalignorefile", "nodedir", "python")


def registries(path: Sequence[Path], configured: Registry | None) -> list[Registry]:
    settings, default = _settings(_files(path)), partial(_default, path)
    authorities = machine.files_named(settings.get("cafile"), os.environ.get("NODE_EXTRA_CA_CERTS"))
    main = configured or machine.registry_at("npm", settings.get("registry") or default())
    scopes = [key.removesuffix(":registry") for key in settings if re.fullmatch(r"@[\w.~-]+:registry", key)]
    scoped = [machine.registry_at("npm", settings[f"{scope}:registry"], "named", scope) for scope in scopes]
    found = []
    for each in filter(None, (main, *scoped)):
        credentials = each.credentials or _credentials(each, settings, is_main=each is main and not configured)
        found.append(replace(machine.mark_if_default(default, each), credentials=credentials, authorities=authorities))
    return found


def hidden_files(path: Sequence[Path]) -> dict[Path, bytes]:
    prefixes = [Path("/usr"), Path("/usr/local"), *(each.parent for each in path)]
    files = [*_files(path), *(prefix / "etc" / name for prefix in prefixes for name in ("npmrc", "yarnrc"))]
    harmless = {file: [f"{key}={value}\n" for key, value in _lines(file) if key in HARMLESS] for file in files}
    return {file: "".join(lines).encode() for file, lines in harmless.items()}


def _credentials(registry: Registry, settings: Mapping[str, str], *, is_main: bool) -> Credentials | None:
    """Returns the credentials for the longest prefix of the address. Those for no address are the main registry's."""
    address = f"//{registry.base.origin.authority}{registry.base.target}"
    directories = [address[: found.start()] for found in re.finditer("/", address)][:1:-1]
    prefixes = [f"{directory}{end}:" for directory in directories for end in ("/", "")]
    for prefix in [*prefixes, *([""] if is_main else [])]:
        try:
            if token := settings.get(f"{prefix}_authtoken") or settings.get(f"{prefix}_authToken"):
                return Credentials("", token)
            if pair := settings.get(f"{prefix}_auth"):
                user, _, password = b64decode(pair + "==").decode().partition(":")
                return Credentials(user, password)
            if (name := settings.get(f"{prefix}username")) and (encoded := settings.get(f"{prefix}_password")):
                return Credentials(name, b64decode(encoded + "==").decode())
        except ValueError:
            machine.warn_unreadable("npm's credentials")
    return None


def _settings(files: Iterable[Path]) -> dict[str, str]:
    return {_expanded(key): _expanded(value) for file in files for key, value in _lines(file)} | _variables()


def _variables() -> dict[str, str]:
    """Returns the settings in `npm_config_` variables of any case. Lower case wins, as in a script that npm runs."""
    found = ((re.fullmatch(r"(?i)npm_config_(.+)", name), value) for name, value in sorted(os.environ.items()))
    return {name[1] if name[1].startswith("//") else name[1].lower(): value for name, value in found if name and value}


def _files(path: Sequence[Path]) -> list[Path]:
    """Returns npm's built-in, global and user's settings files, of which a later file wins."""
    npm, node = machine.program("npm", path), machine.program("node", path)
    built_in = [npm.resolve().parent.parent / "npmrc"] if npm else []
    user = Path(_variables().get("userconfig") or Path.home() / ".npmrc").expanduser()
    given = _settings([*built_in, user])
    prefix = given.get("prefix") or (node.resolve().parent.parent if node else "/usr")
    return [*built_in, Path(given.get("globalconfig") or Path(prefix, "etc/npmrc")).expanduser(), user]


def _lines(file: Path) -> Iterator[tuple[str, str]]:
    for line in machine.text_of(file).splitlines():
        if found := re.match(r"""\s*([^#;=\s][^=]*?)\s*=\s*(?:"(.*)"|'(.*)'|([^#;]*))""", line):
            yield found[1], found[2] or found[3] or (found[4] or "").strip()


def _expanded(text: str) -> str:
    return re.sub(r"\$\{([^${}?]+)\??\}", lambda found: os.environ.get(found[1], ""), text)


def _default(path: Sequence[Path]) -> str:
    if not (npm := machine.program("npm", path)):
        return ""
    # npm runs without the machine's settings, and neither writes a log nor looks for its own update.
    unset = ["--userconfig=/dev/null/user", "--globalconfig=/dev/null/global", "--logs-max=0", "--no-update-notifier"]
    variables = {"PATH": machine.search_path(path), "HOME": str(Path.home())}
    return machine.output([npm, "config", "get", "registry", *unset], variables).strip()
