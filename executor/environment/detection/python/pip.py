"""Setting a project up with pip."""

from collections.abc import Sequence

from executor.environment.detection.python import install_commands
from executor.environment.detection.python.install_commands import Recipe
from executor.environment.detection.python.interpreter import Interpreter
from executor.environment.detection.python.manifests import Manifests
from executor.environment.detection.python.requirements import ListKind, RequirementList
from executor.environment.detection.shell import quoted
from executor.setup_plan import SetupStep


def recipe(manifests: Manifests, interpreter: Interpreter, lists: Sequence[RequirementList]) -> Recipe:
    python = quoted(interpreter.python.program)
    # Debian's Python has no pip of its own without the package python3-venv.
    create = f"{python} -m venv .venv" if interpreter.python.has_pip else f"uv venv --clear --seed --python {python}"
    pip = ".venv/bin/pip install" + ("" if interpreter.is_supported else " --ignore-requires-python")
    steps = [install_commands.environment_step(manifests, lists, f"test -x .venv/bin/pip || {create}")]
    steps += install_commands.list_steps(manifests, lists, pip)
    files = [word for each in lists if each.kind is ListKind.FILE for word in ("-r", f"./{each.name}")]
    editable = []
    if manifests.is_package:
        extras = [each for each in lists if each.kind is ListKind.EXTRA]
        editable = _editable(extras)
        # Only a build tells what these extras require.
        unread = [each for each in extras if not each.requirements]
        steps.append(install_commands.project_step(manifests, f"{pip} -e ."))
        steps += [SetupStep(command=f"{pip} {quoted(*_editable(unread))}", required=False)] if unread else []
    install = quoted("pip", "install", *files, *editable) if files or editable else ""
    return Recipe("pip", steps, install, add="pip install NAME", variables={"PIP_DISABLE_PIP_VERSION_CHECK": "1"})


def _editable(extras: Sequence[RequirementList]) -> list[str]:
    return ["-e", f".[{','.join(each.name for each in extras)}]" if extras else "."]
