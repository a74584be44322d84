"""Setting a project or a workspace up with uv."""

from collections.abc import Sequence

from executor.causes import SetupNote
from executor.environment.detection import version_notes
from executor.environment.detection.python import install_commands
from executor.environment.detection.python.install_commands import UV_PIP, Recipe
from executor.environment.detection.python.interpreter import Interpreter
from executor.environment.detection.python.manifests import LockFile, Manifests, Uv, read_lock
from executor.environment.detection.python.requirements import ListKind, RequirementList
from executor.environment.detection.shell import quoted, with_rescue
from executor.setup_plan import SetupStep

OPTIONS = {ListKind.EXTRA: "--extra", ListKind.GROUP: "--group"}


def recipe(manifests: Manifests, interpreter: Interpreter, lists: Sequence[RequirementList]) -> Recipe:
    settings = manifests.pyproject.tool.uv or Uv()
    selection = ["--all-packages"] if settings.workspace else []
    selection += [word for each in lists if each.kind in OPTIONS for word in (OPTIONS[each.kind], each.name)]
    options = ["--python", str(interpreter.python.program), *selection]
    lock = read_lock(manifests.folder, "uv.lock")
    if is_foreign := bool(lock and _is_foreign(manifests, settings, lock)):
        manifests.folder.survey.note(SetupNote.OTHER_REGISTRY(file=manifests.folder.path("uv.lock")))
    if lock and not install_commands.note_if_stale(manifests, "uv.lock", lock, lists):
        command = _from_lock(manifests, options, can_sync=interpreter.is_supported and not is_foreign)
    else:
        command = _by_resolving(manifests, options, lists)
    steps = [
        SetupStep(command=install_commands.create_environment(interpreter)),
        SetupStep(command=command, required=False),
    ]
    steps += install_commands.list_steps(manifests, [each for each in lists if each.kind is ListKind.OTHER], UV_PIP)
    # Without this variable, every uv command would look for the pinned Python, and fail.
    variables = {} if interpreter.is_as_pinned else {"UV_PYTHON": version_notes.series(interpreter.python.version, 2)}
    return Recipe("uv", steps, quoted("uv", "sync", "--inexact", *selection), add="uv add NAME", variables=variables)


def _is_foreign(manifests: Manifests, settings: Uv, lock: LockFile) -> bool:
    """Whether the lock file names a registry in whose place the executor has a mirror."""
    survey = manifests.folder.survey
    own = [settings.index_url, *settings.extra_index_url, *(index.url for index in settings.index)]
    named = {each.source.registry.rstrip("/") for each in lock.package if "://" in each.source.registry}
    unknown = named - {each.rstrip("/") for each in own}
    return bool(survey.mirror("python")) and not all(survey.is_registry(each) for each in unknown)


def _from_lock(manifests: Manifests, selection: Sequence[str], *, can_sync: bool) -> str:
    """Returns the command that installs the locked versions: by `uv sync`, or from an export that has no addresses."""
    exported = manifests.folder.write("locked.txt", [])
    export = quoted("uv", "export", "--quiet", "--frozen", *selection, "-o", exported)
    from_export = f"{export} && uv pip sync --python .venv --allow-empty-requirements {quoted(exported)}"
    rescue = [
        f"{export} --no-hashes --no-header --no-annotate",
        f'while read -r line; do {UV_PIP} --no-deps -r - <<< "$line" || true; done < {quoted(exported)}',
        install_commands.link_source(manifests),
    ]
    command = quoted("uv", "sync", "--frozen", *selection) if can_sync else from_export
    return with_rescue(manifests.folder, command, rescue, install_commands.ONE_BY_ONE)


def _by_resolving(manifests: Manifests, selection: Sequence[str], lists: Sequence[RequirementList]) -> str:
    """Returns the command by which uv locks anew, keeping what versions it can. Set-up then restores the lock file."""
    declared = install_commands.write_all_requirements(manifests, lists)
    rescue = [install_commands.one_by_one(UV_PIP, declared), install_commands.link_source(manifests)]
    return with_rescue(manifests.folder, quoted("uv", "sync", *selection), rescue, install_commands.ONE_BY_ONE)
