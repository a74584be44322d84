"""Telling whether a directory holds a Python project, and which package manager it is for."""

from collections.abc import Callable, Sequence

from executor.causes import SetupNote
from executor.environment.detection import version_notes
from executor.environment.detection.detection_state import Detected, Folder
from executor.environment.detection.python import interpreter, pip, poetry, requirements, uv, verify_commands
from executor.environment.detection.python.install_commands import Recipe
from executor.environment.detection.python.manifests import Manifests
from executor.environment.detection.python.requirements import ListKind, RequirementList
from executor.environment.detection.shell import path_prefixer
from executor.setup_plan import Project

Manager = Callable[[Manifests, interpreter.Interpreter, Sequence[RequirementList]], Recipe]

REQUIREMENTS_FILES = (
    *("requirements.txt", "requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt"),
    *("requirements-test.txt", "requirements_test.txt", "test-requirements.txt", "requirements/base.txt"),
    *("requirements/dev.txt", "requirements/test.txt", "requirements/tests.txt", "requirements/common.txt"),
)
MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", *REQUIREMENTS_FILES, "Pipfile")


def read(folder: Folder) -> Detected | None:
    manifests = Manifests.read(folder)
    manager = _manager(manifests)
    lists = requirements.choose_lists(manifests, for_pip=manager is pip.recipe)
    if manager is pip.recipe and folder.has("Pipfile") and not any(each.requirements for each in lists):
        folder.survey.note_gap(SetupNote.PIPENV(file=folder.path("Pipfile")))
    if not _is_project(manifests, lists):
        return None
    members = _members(manifests)
    if not (python := interpreter.choose(manifests)):
        version_notes.note_missing(folder, next(name for name in MANIFESTS if folder.has(name)), "Python")
        return Detected(Project(directory=folder.directory, ecosystem="python", manager="pip"), members)
    if not any("pytest" in each.names for each in lists) and verify_commands.needs_pytest(folder):
        lists.append(RequirementList(ListKind.OTHER, "pytest", requirements.parsed(["pytest"])))
    recipe = manager(manifests, python, lists)
    installed = {name for each in lists for name in each.names}
    programs = str(folder.in_sandbox / ".venv/bin")
    activated = path_prefixer(folder, "python", programs)
    project = Project(
        directory=folder.directory,
        ecosystem="python",
        manager=recipe.manager,
        steps=tuple(recipe.steps),
        tests=tuple(map(activated, verify_commands.tests(folder, installed))),
        linters=tuple(map(activated, verify_commands.linters(manifests, installed))),
        install=activated(recipe.install),
        add=activated(recipe.add),
        path=(programs,),
        variables=recipe.variables,
    )
    return Detected(project, members)


def _manager(manifests: Manifests) -> Manager:
    folder, pyproject = manifests.folder, manifests.pyproject
    suits_uv = bool(pyproject.project or (pyproject.tool.uv and pyproject.tool.uv.workspace))
    if suits_uv and folder.has("uv.lock"):
        return uv.recipe
    if pyproject.tool.poetry or (pyproject.project and folder.has("poetry.lock")):
        return poetry.recipe
    return uv.recipe if suits_uv and pyproject.tool.uv else pip.recipe


def _is_project(manifests: Manifests, lists: Sequence[RequirementList]) -> bool:
    """Whether the folder holds a project. A manifest may hold only a linter's settings, and setup.py be any module."""
    folder, pyproject = manifests.folder, manifests.pyproject
    if folder.directory != "." and folder.has("__init__.py") and not folder.has("pyproject.toml", "requirements.txt"):
        return False
    if manifests.is_package or pyproject.tool.poetry or (pyproject.tool.uv and pyproject.tool.uv.workspace):
        return True
    if any(each.kind is ListKind.FILE or each.requirements for each in lists):
        return True
    return any(name.startswith(("test", "tests/")) for name in verify_commands.test_files(folder))


def _members(manifests: Manifests) -> list[str]:
    if not (settings := manifests.pyproject.tool.uv) or not (workspace := settings.workspace):
        return []
    return [*workspace.members, *(f"!{each}" for each in workspace.exclude)]
