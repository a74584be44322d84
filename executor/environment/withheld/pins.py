"""Finding the releases that a tree pins. They existed at its time, so they cannot hold a later fix."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from packaging.version import Version

from executor.environment.detection.detection_state import load_toml
from executor.environment.withheld.documents import is_borrowed, list_at, parsed, table_at, text_at, texts_of, value_at
from executor.environment.withheld.manifests import Published
from executor.environment.withheld.packages import Package
from executor.git.tree import LARGEST_FILE, Tree

MOST_LOCKS = 60

_NPM_NAME, _NPM_VERSION = r"((?:@[\w.~-]{1,214}/)?[\w.~-]{1,214})", r"(\d+\.\d+\.\d+[0-9A-Za-z.+-]{0,200})"
_YARN_CLASSIC = re.compile(rf'(?m)^  resolved "?https?://\S{{1,300}}?/{_NPM_NAME}/-/\S{{1,300}}?-{_NPM_VERSION}\.tgz')
_YARN_MODERN = re.compile(rf'(?m)^  resolution: "{_NPM_NAME}@npm:{_NPM_VERSION}')
_PNPM = re.compile(rf"(?m)^  '?/?{_NPM_NAME}[@/](?>{_NPM_VERSION})[^\n]{{0,2000}}:\n    resolution: \{{integrity")
_GO_SUM = re.compile(r"(?m)^(\S{1,300}) (v[^\s/]{1,200})(?:/go\.mod)? h1:")
_REQUIREMENTS = re.compile(r"(?:requirements|constraints)(?:[^/]{0,50}|/[^/]{1,50})\.txt$")
# The last group shows that a tool resolved the pin in an index, and that nobody just wrote it down.
_REQUIREMENT = re.compile(
    r"(?m)^([\w.-]{1,200})(?:\[[^]\n]{0,200}\])? ?== ?([\w.!+]{1,100})(?![\w.!+*])"
    r"([^\n]{0,300}\n?[ \t]{0,20}(?:--hash|# via))?"
)


def pinned_by(tree: Tree, published: Published) -> set[Package]:
    """Returns the releases from registries that the tree's lock files name, whoever publishes them."""
    paths = (path for path in tree.files if posixpath.basename(path) in READERS or _REQUIREMENTS.search(path))
    locked, written = set[Package](), set(published.needs)
    for path, text in texts_of(tree, (p for p in paths if not is_borrowed(p)), most=MOST_LOCKS, largest=LARGEST_FILE):
        if read := READERS.get(posixpath.basename(path)):
            locked.update(read(text))
            continue
        for name, version, is_resolved in _REQUIREMENT.findall(text):
            (locked if is_resolved else written).add(Package.named("python", name, version))
    # A version that someone wrote down may be the tree's own, which was released later.
    own = defaultdict(list)
    for each in published.packages:
        own[each.unversioned].append(each.version)
    earlier = {each for each in written if _is_before(each.version, own.get(each.unversioned, []))}
    return {each for each in locked | earlier if each.version}


def _is_before(version: str, others: Iterable[str]) -> bool:
    with suppress(ValueError):
        known = [Version(Version(each.removesuffix("-snapshot")).base_version) for each in others if each]
        return Version(Version(version).base_version) < min(known)
    return False


def _python_lock(text: str) -> Iterator[Package]:
    """Reads the lock files of uv, Poetry and PDM."""
    for entry in list_at(parsed(text, load_toml), "package"):
        source = table_at(entry, "source")
        is_released = not source or "registry" in source or source.get("type") == "legacy"
        if is_released and not any(value_at(entry, key) for key in ("path", "editable", "git", "url")):
            yield Package.named("python", text_at(entry, "name"), text_at(entry, "version"))


def _pipfile_lock(text: str) -> Iterator[Package]:
    for group in table_at(parsed(text, json.loads)).values():
        for name, entry in table_at(group).items():
            if list_at(entry, "hashes"):
                yield Package.named("python", name, text_at(entry, "version").removeprefix("=="))


def _package_lock(text: str) -> Iterator[Package]:
    document = parsed(text, json.loads)
    installed = ((place, each) for place, each in table_at(document, "packages").items() if "node_modules/" in place)
    entries = [(text_at(each, "name") or place.rpartition("node_modules/")[2], each) for place, each in installed]
    entries += table_at(document, "dependencies").items()
    while entries:
        name, entry = entries.pop()
        entries += [pair for pair in table_at(entry, "dependencies").items() if isinstance(pair[1], dict)]
        version, resolved = text_at(entry, "version"), text_at(entry, "resolved")
        if version.startswith("npm:"):  # an alias, in the first format
            name, _, version = version.removeprefix("npm:").rpartition("@")
        if resolved.startswith(("http:", "https:")) if resolved else text_at(entry, "integrity"):
            yield Package.named("npm", name, version)


def _yarn_lock(text: str) -> Iterator[Package]:
    found = [*_YARN_CLASSIC.findall(re.sub(r"(?i)%2f", "/", text)), *_YARN_MODERN.findall(text)]
    return (Package.named("npm", name, version) for name, version in found)


def _pnpm_lock(text: str) -> Iterator[Package]:
    return (Package.named("npm", name, version) for name, version in _PNPM.findall(text))


def _cargo_lock(text: str) -> Iterator[Package]:
    for entry in list_at(parsed(text, load_toml), "package"):
        if text_at(entry, "source").startswith(("registry+", "sparse+")):
            yield Package.named("cargo", text_at(entry, "name"), text_at(entry, "version"))


def _go_sum(text: str) -> Iterator[Package]:
    return (Package.named("go", name, version) for name, version in _GO_SUM.findall(text))


READERS: dict[str, Callable[[str], Iterator[Package]]] = {
    **dict.fromkeys(("uv.lock", "poetry.lock", "pdm.lock"), _python_lock),
    "Pipfile.lock": _pipfile_lock,
    **dict.fromkeys(("package-lock.json", "npm-shrinkwrap.json"), _package_lock),
    "yarn.lock": _yarn_lock,
    "pnpm-lock.yaml": _pnpm_lock,
    "Cargo.lock": _cargo_lock,
    **dict.fromkeys(("go.sum", "go.work.sum"), _go_sum),
}
