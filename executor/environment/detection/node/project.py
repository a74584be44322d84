"""Telling whether a directory holds a Node project, and putting its commands together."""

from executor.environment.detection import versions
from executor.environment.detection.node import install_commands, managers, manifests, verify_commands
from executor.environment.detection.node.manifests import Package
from executor.environment.detection.shell import first_on_path
from executor.environment.detection.survey import Folder, Found
from executor.setup_plan import Project, Step

MANIFESTS = ("package.json",)


def read(folder: Folder) -> Found | None:
    not_set_up = Project(directory=folder.directory, ecosystem="npm", manager="npm")
    if not (package := manifests.read_package(folder)):
        return Found(not_set_up)
    members = manifests.members(folder, package)
    # Such a file only says how the modules beside it are loaded.
    if folder.directory != "." and not (members or package.scripts or package.dependencies or package.dev_dependencies):
        return None
    found = folder.survey.toolchains.versions
    if "node" not in found:
        versions.note_missing(folder, "package.json", "Node")
        return Found(not_set_up, members)
    choice = managers.choose(folder, package)
    if "npm" not in found and (choice.fetch or choice.manager is managers.Manager.NPM):
        versions.note_missing(folder, "package.json", "npm")
        return Found(not_set_up, members)
    commands = install_commands.commands(folder, choice, is_other_node=_is_other_node(folder, package, found["node"]))
    programs = [str(choice.programs)] if choice.programs else []
    is_active = not programs or folder.survey.claim(choice.manager.program, programs[0])

    def activated(command: str) -> str:
        return command if is_active else first_on_path(programs[0], command)

    project = Project(
        directory=folder.directory,
        ecosystem="npm",
        manager=choice.manager.title,
        steps=tuple(Step(command=each) for each in (choice.fetch, activated(commands.set_up)) if each),
        tests=tuple(
            map(activated, verify_commands.tests(folder, package.scripts, choice.manager, has_members=bool(members)))
        ),
        linters=tuple(map(activated, verify_commands.linters(package.scripts, choice.manager))),
        install=activated(commands.install),
        add=activated(commands.add),
        path=(*programs, str(folder.in_sandbox / "node_modules/.bin")),
        variables=commands.variables,
    )
    return Found(project, members)


def _is_other_node(folder: Folder, package: Package, found: str) -> bool:
    """Whether `engines` excludes the machine's Node. A note tells of that, and of another version in .nvmrc."""
    if file := folder.nearest(".nvmrc", ".node-version"):
        pinned = folder.text(file).strip().partition("\n")[0]
        wanted = "" if pinned.startswith(("lts", "#")) else versions.series(pinned, 1)
        versions.note_if_unmet(folder, file, "Node", found, wanted, shown=pinned)
    return versions.note_if_unmet(folder, "package.json", "Node", found, package.engines.get("node", ""))
