"""Setting a project or a workspace up with uv."""

from collections.abc import Sequence

from executor.environment.detection import versions
from executor.environment.detection.python import installing
from executor.environment.detection.python.installing import UV_PIP, Recipe
from executor.environment.detection.python.interpreter import Interpreter
from executor.environment.detection.python.manifests import Lock, Manifests, Uv, read_lock
from executor.environment.detection.python.requirements import Kind, Listed
from executor.environment.detection.shell import or_else, words
from executor.environment.plan import Step
from superagent.config.fields import gettext_noop as _

OPTIONS = {Kind.EXTRA: "--extra", Kind.GROUP: "--group"}


def recipe(manifests: Manifests, interpreter: Interpreter, lists: Sequence[Listed]) -> Recipe:
    settings = manifests.pyproject.tool.uv or Uv()
    selection = ["--all-packages"] if settings.workspace else []
    selection += [word for each in lists if each.kind in OPTIONS for word in (OPTIONS[each.kind], each.name)]
    lock = read_lock(manifests.folder, "uv.lock")
    if is_foreign := bool(lock and _is_foreign(manifests, settings, lock)):
        sentence = _("{file} names another registry than this machine's, and uv rewrites it unless given --frozen.")
        manifests.folder.survey.note(sentence.format(file=manifests.folder.path("uv.lock")))
    if lock and not installing.is_out_of_date(manifests, "uv.lock", lock, lists):
        command = _from_lock(manifests, interpreter, selection, is_foreign=is_foreign)
    else:
        command = _by_resolving(manifests, interpreter, selection, lists)
    steps = [Step(command=command, required=False)]
    steps += installing.list_steps(manifests, [each for each in lists if each.kind is Kind.OTHER], UV_PIP)
    return Recipe(
        manager="uv",
        steps=steps,
        install=words("uv", "sync", "--inexact", *selection),
        add="uv add NAME",
        # Otherwise every command of uv's would look for the pinned Python, and fail.
        variables={} if interpreter.is_as_pinned else {"UV_PYTHON": versions.series(interpreter.python.version, 2)},
    )


def _is_foreign(manifests: Manifests, settings: Uv, lock: Lock) -> bool:
    """Whether the lock file names a registry in whose place the executor has a mirror."""
    survey = manifests.folder.survey
    own = [settings.index_url, *settings.extra_index_url, *(index.url for index in settings.index)]
    named = {each.source.registry.rstrip("/") for each in lock.package if "://" in each.source.registry}
    unknown = named - {each.rstrip("/") for each in own}
    return bool(survey.mirror("python")) and not all(survey.is_registry(each) for each in unknown)


def _from_lock(manifests: Manifests, interpreter: Interpreter, selection: Sequence[str], *, is_foreign: bool) -> str:
    """An export holds the locked versions and hashes without the addresses."""
    python = ["--python", str(interpreter.python.program)]
    exported = manifests.folder.scratch("locked.txt")
    export = f"mkdir -p {words(exported.parent)} && " + words(
        *("uv", "export", "--quiet", "--frozen", "--no-header", "--no-annotate", *python, *selection, "-o", exported)
    )
    environment = f"{{ {installing.new_environment(interpreter)}; }}"
    if is_foreign or not interpreter.is_supported:
        command = (
            f"{environment} && {export} && uv pip sync --python .venv --allow-empty-requirements {words(exported)}"
        )
    else:
        command = words("uv", "sync", "--frozen", *python, *selection)
    each = f'while read -r line; do {UV_PIP} --quiet --no-deps -r - <<< "$line"; done < {words(exported)}'
    rescue = f"{environment} && {export} --no-hashes && {{ {each}; {installing.link_source(manifests)}; }}"
    return or_else(command, rescue, installing.ONE_BY_ONE)


def _by_resolving(
    manifests: Manifests, interpreter: Interpreter, selection: Sequence[str], lists: Sequence[Listed]
) -> str:
    """uv writes the lock file anew, which is undone afterwards, and keeps what it can of the locked versions."""
    command = words("uv", "sync", "--python", interpreter.python.program, *selection)
    declared = [each for listed in lists for each in listed.requirements]
    file = manifests.folder.write("declared.txt", map(str, declared))
    rescue = [f"{{ {installing.new_environment(interpreter)}; }}", installing.one_by_one(UV_PIP, file)]
    return or_else(command, " && ".join([*rescue, installing.link_source(manifests)]), installing.ONE_BY_ONE)
