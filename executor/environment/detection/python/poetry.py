"""Setting a project up with Poetry, or with uv from Poetry's files where Poetry cannot do it."""

from collections import Counter
from collections.abc import Sequence

from executor.environment.detection.python import install_commands, requirements
from executor.environment.detection.python.install_commands import UV_PIP, Recipe
from executor.environment.detection.python.interpreter import Interpreter
from executor.environment.detection.python.manifests import LockFile, Manifests, Poetry, read_lock
from executor.environment.detection.python.requirements import ListKind, RequirementList
from executor.environment.detection.shell import quoted, with_rescue
from executor.setup_plan import SetupStep

VARIABLES = {"POETRY_VIRTUALENVS_IN_PROJECT": "true", "POETRY_KEYRING_ENABLED": "false", "POETRY_NO_INTERACTION": "1"}
WITHOUT_POETRY = "Poetry could not do it, so uv installed the same requirements, as far as that was possible."


def recipe(manifests: Manifests, interpreter: Interpreter, lists: Sequence[RequirementList]) -> Recipe:
    folder, settings = manifests.folder, manifests.pyproject.tool.poetry or Poetry()
    lock = read_lock(folder, "poetry.lock")
    if lock and install_commands.note_if_stale(manifests, "poetry.lock", lock, lists):
        lock = None
    locked = f"{UV_PIP} -c {quoted(folder.write('locked.txt', _pins(lock or LockFile())))}"
    steps = [install_commands.environment_step(manifests, lists, install_commands.create_environment(interpreter))]
    # Poetry knows no mirror: only a source that the project itself names takes the public registry's place.
    has_own_source = any(each.url and each.priority in ("primary", "default") for each in settings.source)
    if folder.survey.mirror("python") and not has_own_source:
        steps += install_commands.list_steps(manifests, lists, locked)
        steps += [install_commands.project_step(manifests, f"{locked} -e .")] if manifests.is_package else []
        return Recipe("Poetry", steps, install="", add="uv pip install NAME", variables=VARIABLES)

    if "poetry" not in folder.survey.toolchains.versions:
        python = quoted(folder.survey.toolchains.pythons[0].program)
        steps.append(SetupStep(command=f"uv tool install --quiet --python {python} poetry", required=False))
    groups = ["main", *(each.name for each in lists if each.kind is ListKind.GROUP)]
    extras = [word for each in lists if each.kind is ListKind.EXTRA for word in ("--extras", each.name)]
    install = quoted("poetry", "install", "--only", ",".join(groups), *extras)
    everything = install_commands.write_all_requirements(manifests, lists)
    rescue = [f"{locked} -r {quoted(everything)} || {install_commands.one_by_one(locked, everything)}"]
    rescue += [install_commands.link_source(manifests)]
    command = f"poetry check --lock --quiet || poetry lock; {install}" if folder.has("poetry.lock") else install
    steps.append(SetupStep(command=with_rescue(folder, command, rescue, WITHOUT_POETRY), required=False))
    steps += install_commands.list_steps(manifests, [each for each in lists if each.kind is ListKind.OTHER], locked)
    return Recipe("Poetry", steps, install=f"poetry lock && {install}", add="poetry add NAME", variables=VARIABLES)


def _pins(lock: LockFile) -> list[str]:
    """Returns the locked versions as constraints. Of a package's several versions, only those with a marker count."""
    packages = [each for each in lock.package if each.source.type in ("", "legacy")]
    counts = Counter(each.name for each in packages)
    lines = [f"{each.name}=={each.version}" for each in packages if counts[each.name] == 1]
    for each in (each for each in packages if counts[each.name] > 1):
        markers = [each.markers] if isinstance(each.markers, str) else each.markers.values()
        lines += [f"{each.name}=={each.version} ; {marker}" for marker in markers if marker and "extra" not in marker]
    return [str(each) for each in requirements.parsed(lines)]
