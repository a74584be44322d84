"""Translating Poetry's own notation for dependencies into the standard requirements that other installers take."""

import posixpath

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from executor.environment.detection import version_notes
from executor.environment.detection.detection_state import Folder
from executor.environment.detection.python.manifests import Poetry, PoetryDependencies, PoetryDependency


def main(poetry: Poetry, folder: Folder) -> list[str]:
    needed = {name: [each for each in found if not each.optional] for name, found in poetry.dependencies.items()}
    return _lines(needed, folder)


def extras(poetry: Poetry, folder: Folder) -> dict[str, list[str]]:
    known: PoetryDependencies = {canonicalize_name(name): found for name, found in poetry.dependencies.items()}
    return {
        extra: _lines({name: known.get(canonicalize_name(name), []) for name in names}, folder)
        for extra, names in poetry.extras.items()
    }


def groups(poetry: Poetry, folder: Folder) -> dict[str, list[str]]:
    found = {name: _lines(group.dependencies, folder) for name, group in poetry.group.items()}
    if poetry.dev_dependencies:
        found.setdefault("dev", []).extend(_lines(poetry.dev_dependencies, folder))
    return found


def _lines(dependencies: PoetryDependencies, folder: Folder) -> list[str]:
    return [_line(name, each, folder) for name, found in dependencies.items() if name != "python" for each in found]


def _line(name: str, dependency: PoetryDependency, folder: Folder) -> str:
    conditions = " and ".join(f"({each})" for each in (dependency.markers, _marker(dependency.python)) if each)
    line = f"{name}[{','.join(dependency.extras)}]{_origin(dependency, folder)}"
    return f"{line} ; {conditions}" if conditions else line


def _origin(dependency: PoetryDependency, folder: Folder) -> str:
    if dependency.path:
        return f" @ {(folder.survey.layout.clone / posixpath.normpath(folder.path(dependency.path))).as_uri()}"
    if dependency.git:
        revision = dependency.rev or dependency.tag or dependency.branch
        return f" @ git+{dependency.git}{'@' if revision else ''}{revision}"
    if dependency.url:
        return f" @ {dependency.url}"
    # A standard requirement has no alternatives, and the last one is usually the newest.
    return version_notes.specifiers(dependency.version)[-1]


def _marker(pythons: str) -> str:
    try:
        alternatives = [sorted(SpecifierSet(each), key=str) for each in version_notes.specifiers(pythons) if each]
    except InvalidSpecifier:
        return ""
    conditions = ([f"python_full_version {each.operator} '{each.version}'" for each in one] for one in alternatives)
    return " or ".join(map(" and ".join, conditions))
