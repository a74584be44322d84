"""Detecting a repository's projects in the files of one commit, and making its set-up Plan."""

import posixpath
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase

from executor.causes import SetupNote
from executor.environment.detection import cargo, go, maven
from executor.environment.detection.detection_state import Detected, Folder, Survey
from executor.environment.detection.node import project as node
from executor.environment.detection.python import project as python
from executor.environment.registries.registry import Registry
from executor.environment.toolchains.machine_toolchains import Toolchains
from executor.git.tree import Tree
from executor.sandbox.layout import Layout
from executor.setup_plan import Plan, Project

MOST_PROJECTS = 6
DEEPEST = 3
MOST_READ = 40  # directories with a manifest, of which many may turn out to hold no project
MOST_NAMED = 5  # directories that the note about left-out projects names
# A directory with one of these names does not hold the repository's own software.
NOT_PROJECTS = frozenset(
    {"example", "examples", "sample", "samples", "demo", "demos", "playground", "playgrounds", "tutorial", "tutorials"}
    | {"test", "tests", "testing", "testdata", "fixture", "fixtures", "e2e", "bench", "benches", "benchmark"}
    | {"benchmarks", "fuzz", "doc", "docs", "documentation", "website", "template", "templates", "requirements"}
    | {"vendor", "vendored", "third_party", "third-party", "external", "node_modules", "bower_components"}
    | {"site-packages", "venv", "dist", "build", "target"}
)

# A reader returns None if the manifests in the folder describe no project.
Reader = Callable[[Folder], Detected | None]
READERS: list[tuple[Sequence[str], Reader]] = [(each.MANIFESTS, each.read) for each in (python, node, go, cargo, maven)]


def detect(tree: Tree, toolchains: Toolchains, registries: Sequence[Registry], layout: Layout) -> Plan:
    """Returns the commit's Plan without running any of its code. A fault in its files becomes a note in the Plan."""
    survey = Survey(tree, toolchains, registries, layout)
    projects = tuple(_projects(survey))
    addresses = tuple(address for sample in survey.addresses.values() for address in sample)
    notes = tuple(survey.notes)
    return Plan(projects=projects, notes=notes, has_gaps=survey.has_gaps, files=survey.files, addresses=addresses)


def _projects(survey: Survey) -> list[Project]:
    found: list[tuple[Reader, Detected]] = []
    left_out, passed_over, read = [], [], 0
    for directory, reader in _candidates(survey.tree):
        if any(_is_member(directory, each) for other, each in found if other is reader):
            continue
        if not _may_hold_a_project(directory):
            passed_over.append(directory)
        elif len(found) == MOST_PROJECTS or read == MOST_READ or directory.count("/") >= DEEPEST:
            left_out.append(directory)
        else:
            read += 1
            if detected := reader(Folder(survey, directory)):
                found.append((reader, detected))
    if names := list(dict.fromkeys(left_out if found else left_out + passed_over)):
        listed = ", ".join(names[:MOST_NAMED] + ["…"] * (len(names) > MOST_NAMED))
        survey.note(SetupNote.TOO_MANY_PROJECTS(names=listed))
    return [each.project for _reader, each in found]


def _candidates(tree: Tree) -> list[tuple[str, Reader]]:
    """Returns each directory that has a manifest, with that manifest's reader. The outermost comes first."""
    readers = {name: number for number, (manifests, _reader) in enumerate(READERS) for name in manifests}
    places = set()
    for path in tree.files:
        # A manifest's name may hold one directory, as requirements/base.txt does.
        for name in (path.rpartition("/")[2], "/".join(path.split("/")[-2:])):
            if name in readers:
                places.add((path.removesuffix(name).rstrip("/"), readers[name]))
    ordered = sorted(places, key=lambda place: (place[0].count("/"), place))
    return [(directory or ".", READERS[number][1]) for directory, number in ordered]


def _may_hold_a_project(directory: str) -> bool:
    # A colon would split PATH, and git gives a name that is not UTF-8 with the replacement character.
    if not directory.isprintable() or {":", "\ufffd"} & set(directory):
        return False
    parts = [] if directory == "." else directory.lower().split("/")
    return not any(part in NOT_PROJECTS or part.startswith((".", "_", "{{")) for part in parts)


def _is_member(directory: str, owner: Detected) -> bool:
    """Whether the directory is a member of the owner's workspace, or lies inside a member."""
    relative = posixpath.relpath(f"/{directory}", f"/{owner.project.directory}")

    def matches(pattern: str) -> bool:
        if relative.startswith("../") and not pattern.startswith("../"):
            return False
        return fnmatchcase(f"{relative}/", f"{posixpath.normpath(pattern.replace('**/', '*'))}/*")

    excluded = any(matches(each[1:]) for each in owner.members if each.startswith("!"))
    return not excluded and any(matches(each) for each in owner.members if not each.startswith("!"))
