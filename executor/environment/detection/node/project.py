"""Telling whether a directory holds a Node project, and putting its commands together."""

from pydantic_core import from_json

from executor.environment.detection import version_notes
from executor.environment.detection.detection_state import Detected, Folder
from executor.environment.detection.node import install_commands, managers, manifests, verify_commands
from executor.environment.detection.node.manifests import Package
from executor.environment.detection.shell import path_prefixer
from executor.setup_plan import Project, SetupStep

MANIFESTS = ("package.json",)


def read(folder: Folder) -> Detected | None:
    not_set_up = Project(directory=folder.directory, ecosystem="npm", manager="npm")
    if not (package := folder.parse("package.json", Package, from_json)):
        return Detected(not_set_up)
    members = manifests.members(folder, package)
    # A package.json with none of these only says how the modules beside it are loaded.
    if folder.directory != "." and not (members or package.scripts or package.dependencies or package.dev_dependencies):
        return None
    found = folder.survey.toolchains.versions
    if "node" not in found:
        version_notes.note_missing(folder, "package.json", "Node")
        return Detected(not_set_up, members)
    choice = managers.choose(folder, package)
    if "npm" not in found and (choice.fetch or choice.manager is managers.Manager.NPM):
        version_notes.note_missing(folder, "package.json", "npm")
        return Detected(not_set_up, members)
    is_other_node = _note_node_mismatch(folder, package, found["node"])
    commands = install_commands.commands(folder, choice, is_other_node=is_other_node)
    programs = [str(choice.programs)] if choice.programs else []
    activated = path_prefixer(folder, choice.manager.program, programs[0] if programs else "")
    tests = verify_commands.tests(folder, package.scripts, choice.manager, has_members=bool(members))
    project = Project(
        directory=folder.directory,
        ecosystem="npm",
        manager=choice.manager.title,
        steps=tuple(SetupStep(command=each) for each in (choice.fetch, activated(commands.set_up)) if each),
        tests=tuple(map(activated, tests)),
        linters=tuple(map(activated, verify_commands.linters(package.scripts, choice.manager))),
        install=activated(commands.install),
        add=activated(commands.add),
        path=(*programs, str(folder.in_sandbox / "node_modules/.bin")),
        variables=commands.variables,
    )
    return Detected(project, members)


def _note_node_mismatch(folder: Folder, package: Package, found: str) -> bool:
    """Returns whether `engines` excludes the machine's Node. Notes such a mismatch, and one with .nvmrc."""
    if file := folder.nearest(".nvmrc", ".node-version"):
        pinned = folder.text(file).strip().partition("\n")[0]
        wanted = "" if pinned.startswith(("lts", "#")) else version_notes.series(pinned, 1)
        version_notes.note_if_unmet(folder, file, "Node", found, wanted, shown=pinned)
    return version_notes.note_if_unmet(folder, "package.json", "Node", found, package.engines.get("node", ""))
