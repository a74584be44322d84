"""The central repository and the mirrors of the executor's Maven, read without starting Java."""

import os
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from executor.environment.registries.managers import machine
from executor.environment.registries.registry import Credentials, Registry

CENTRAL = "central"


def registries(path: Sequence[Path], configured: Registry | None) -> list[Registry]:
    default = partial(_default, path)
    if configured:
        return [machine.mark_if_default(default, replace(configured, name=CENTRAL))]
    documents = list(_documents(path))
    servers = {_text(each, "id"): each for root in documents[::-1] for each in root.iterfind("{*}servers/{*}server")}
    mirrors = [each for root in documents for each in root.iterfind("{*}mirrors/{*}mirror")]
    mirrors = [each for each in mirrors if _text(each, "blocked") != "true"]
    # As in Maven, a mirror of `central` alone comes before a mirror whose pattern covers it.
    central = [each for each in mirrors if _text(each, "mirrorOf") == CENTRAL]
    central += [each for each in mirrors if _covers_central(_text(each, "mirrorOf"))]
    main = _mirror(central[0], servers) if central else machine.registry_at("maven", default(), name=CENTRAL)
    others = [_mirror(each, servers) for each in mirrors if each not in central[:1]]
    return [*([machine.mark_if_default(default, replace(main, role="main"))] if main else []), *filter(None, others)]


def hidden_files(path: Sequence[Path]) -> dict[Path, bytes]:
    return {home / "conf/settings.xml": b"<settings/>\n" for home in _homes(path)}


def _covers_central(mirror_of: str) -> bool:
    patterns = {each.strip() for each in mirror_of.split(",")}
    return bool(patterns & {CENTRAL, "*", "external:*"}) and f"!{CENTRAL}" not in patterns


def _mirror(mirror: Element, servers: dict[str, Element]) -> Registry | None:
    registry = machine.registry_at("maven", _text(mirror, "url"), "named", _text(mirror, "mirrorOf"))
    if not registry or (server := servers.get(_text(mirror, "id"))) is None:
        return registry
    for header in server.iterfind("{*}configuration/{*}httpHeaders/{*}property"):
        if _text(header, "name").lower() == "authorization":
            return replace(registry, credentials=Credentials("", _text(header, "value"), token_prefix=""))
    password = _text(server, "password")
    return replace(registry, credentials=Credentials(_text(server, "username"), password)) if password else registry


def _text(element: Element, child: str) -> str:
    text = (element.findtext(f"{{*}}{child}") or "").strip()
    return re.sub(r"\$\{env\.([^}]+)\}", lambda found: os.environ.get(found[1], ""), text)


def _documents(path: Sequence[Path]) -> Iterator[Element]:
    """Yields the user's settings, and then the global settings."""
    user = _argument("-s|--settings") or [Path.home() / ".m2/settings.xml"]
    for file in (*user, *(_argument("-gs|--global-settings") or list(hidden_files(path))[:1])):
        try:
            yield ElementTree.fromstring(machine.text_of(file).strip() or "<settings/>")
        except ElementTree.ParseError:
            machine.warn_unreadable(str(file))


def _argument(names: str) -> list[Path]:
    return [Path(each) for each in re.findall(rf"(?:^|\s)(?:{names})[\s=]+(\S+)", os.environ.get("MAVEN_ARGS", ""))]


def _homes(path: Sequence[Path]) -> list[Path]:
    """Returns the directories of the machine's Maven installations, the one in use first."""
    programs = [machine.program("mvn", path), *(each / "mvn" for each in (*path, Path("/usr/bin")))]
    return list(dict.fromkeys(each.resolve().parent.parent for each in programs if each and each.exists()))


def _default(path: Sequence[Path]) -> str:
    jars = [jar for home in _homes(path) for jar in sorted(home.glob("lib/maven-model-builder*.jar"))]
    return _central_in(jars[0], machine.changed_at(jars[0])) if jars else ""


@lru_cache(maxsize=8)
def _central_in(jar: Path, _changed_at: int) -> str:
    """Returns the central repository's address, from the POM in the jar that every project inherits from."""
    try:
        with zipfile.ZipFile(jar) as archive:
            pom = ElementTree.fromstring(archive.read("org/apache/maven/model/pom-4.0.0.xml"))
    except (zipfile.BadZipFile, KeyError):
        return ""
    return pom.findtext("{*}repositories/{*}repository/{*}url", "").strip()
