"""Telling from an address's shape which package it is about, in the layouts of registries and their mirrors."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from executor.environment.registries.location import DEEPEST_ENCODING
from executor.environment.withheld.packages import Package
from executor.setup_plan import Ecosystem

Segments = Sequence[str]

# A number alone does not begin the version, as it is part of names such as `utf-8-validate`.
VERSION_START = re.compile(r"[-_]v?(?=\d++(?:(?:a|b|rc)\d*+)?[.!+])")
_PYTHON_FILE = re.compile(r"(.+)\.(whl|egg|zip|tar|tar\.(?:gz|bz2|xz))(?:\.metadata|\.asc)?")
_NPM_PAGE = re.compile(r"(?:@[\w.~-]+/)?[\w.~-]+")
_CHECKSUM = r"(?:\.(?:md5|sha1|sha256|sha512|asc))?"
_MAVEN_FILE = re.compile(rf"\.(?:pom|module|[jwae]ar){_CHECKSUM}$")


@dataclass(frozen=True)
class Subject:
    """What an address asks for. The name of a Go module or a Maven artifact may begin with the mirror's own path."""

    package: Package  # with a version only if the address is that of one release's file
    is_index: bool = False  # whether it is the page that lists the package's releases


def decoded(text: str) -> str:
    """Returns the text as the most lenient server would read it."""
    for _ in range(DEEPEST_ENCODING):
        text = unicodedata.normalize("NFKC", unquote(text))
    return text.casefold()


def segments_of(path: str) -> list[str]:
    return [each for each in path.split("/") if each]


def subjects_of(segments: Segments, ecosystems: Collection[Ecosystem]) -> list[Subject]:
    """Returns each reading of a path that has one of these ecosystems' shapes, or any ecosystem's if none is given."""
    return [subject for each in ecosystems or READERS for subject in READERS[each](segments)] if segments else []


def index_at(ecosystem: Ecosystem, below_registry: Segments) -> Subject | None:
    """Returns the page of a Python or npm package, which only its place below a registry tells."""
    name = "/".join(below_registry)
    if (ecosystem == "python" and re.fullmatch(r"[\w.-]+", name)) or (ecosystem == "npm" and _NPM_PAGE.fullmatch(name)):
        return Subject(Package.named(ecosystem, name), is_index=True)
    return None


def python_file(file_name: str) -> Package | None:
    if not (found := _PYTHON_FILE.fullmatch(file_name)):
        return None
    name, version = _name_and_version(found[1])
    if found[2] in {"whl", "egg"}:
        parts = found[1].split("-")
        name, version = parts[:2] if parts[1:] and parts[1][:1].isdecimal() else (name, version.partition("-")[0])
    return Package.named("python", name, version) if version else None


def _name_and_version(stem: str) -> tuple[str, str]:
    found = VERSION_START.search(f"{stem}.")
    return (stem[: found.start()], stem[found.end() :]) if found else (stem, "")


def _python(segments: Segments) -> Iterator[Subject]:
    if package := python_file(segments[-1]):
        yield Subject(package)


def _npm(segments: Segments) -> Iterator[Subject]:
    """Reads `NAME/-/FILE.tgz`. A registry may go by the name or by the file's, so both count."""
    match segments:
        case ["download", scope, name, version, _] if scope.startswith("@"):  # GitHub's layout
            yield Subject(Package.named("npm", f"{scope}/{name}", version))
    if "-" not in segments[1:-1] or not segments[-1].endswith(".tgz"):
        return
    *above, name = segments[: segments.index("-", 1)]
    scope = f"{above[-1]}/" if above and above[-1].startswith("@") else ""
    stem = segments[-1].removesuffix(".tgz")
    if stem.startswith(f"{name}-") and re.match(r"\d+\.\d+\.\d", version := stem.removeprefix(f"{name}-")):
        yield Subject(Package.named("npm", scope + name, version))
    else:
        yield from (Subject(Package.named("npm", scope + each)) for each in (name, _name_and_version(stem)[0]))


def _go(segments: Segments) -> Iterator[Subject]:
    path = "/".join(segments).replace("!", "")  # a proxy's address has `!a` for `A`
    module, _, rest = path.partition("@")
    if (module.endswith("/") and (rest == "latest" or rest.startswith("v/"))) or (rest and "/lookup/" in f"/{module}"):
        release = re.fullmatch(r"v/([^/]+)\.(?:info|mod|zip)|(v\d[^/]*)", rest)
        yield Subject(Package("go", module.rstrip("/"), (release[1] or release[2]) if release else ""))


def _cargo(segments: Segments) -> Iterator[Subject]:
    last = segments[-1]
    prefix = [str(len(last))] if len(last) < 3 else ["3", last[0]] if len(last) == 3 else [last[:2], last[2:4]]
    if list(segments[-len(prefix) - 1 : -1]) == prefix:
        yield Subject(Package.named("cargo", last), is_index=True)
    elif last.endswith(".crate") and all(release := _name_and_version(last.removesuffix(".crate"))):
        yield Subject(Package.named("cargo", *release))
    elif last == "download" and len(segments) > 2 and re.match(r"\d+\.\d+\.\d", segments[-2]):
        yield Subject(Package.named("cargo", segments[-3], segments[-2]))


def _maven(segments: Segments) -> Iterator[Subject]:
    *folders, file = segments
    if len(folders) > 1 and re.fullmatch(rf"maven-metadata\.xml{_CHECKSUM}", file):
        for end in (len(folders), len(folders) - 1)[: 2 if folders[-1][:1].isdecimal() else 1]:
            yield Subject(Package("maven", f"{'.'.join(folders[: end - 1])}:{folders[end - 1]}"))
    elif len(folders) > 2 and _MAVEN_FILE.search(file):
        *group, artifact, version = folders
        if file.startswith(f"{artifact}-{version.removesuffix('-snapshot')}"):
            yield Subject(Package("maven", f"{'.'.join(group)}:{artifact}", version))


READERS: dict[Ecosystem, Callable[[Segments], Iterator[Subject]]] = {
    "python": _python,
    "npm": _npm,
    "go": _go,
    "cargo": _cargo,
    "maven": _maven,
}
