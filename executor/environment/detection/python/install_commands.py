"""The steps that put lists of requirements, and then the project itself, into a virtual environment."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from executor.causes import SetupNote
from executor.environment.detection import version_notes
from executor.environment.detection.python.interpreter import Interpreter
from executor.environment.detection.python.manifests import LockFile, Manifests
from executor.environment.detection.python.requirements import ListKind, RequirementList
from executor.environment.detection.shell import quoted, with_rescue
from executor.setup_plan import SetupStep

UV_PIP = "uv pip install --python .venv"
ONE_BY_ONE = "The requirements were then installed one by one, as far as that was possible."
LINKED = "The project could not be built, so its source directory was put on the module path instead."
WRITE_LINK = 'import site, sys; print(sys.argv[1], file=open(site.getsitepackages()[0] + "/_project.pth", "w"))'


@dataclass(frozen=True)
class Recipe:
    """The part of a Project that depends on its package manager."""

    manager: str
    steps: Sequence[SetupStep]
    install: str
    add: str
    variables: dict[str, str]


def create_environment(interpreter: Interpreter) -> str:
    python = quoted(interpreter.python.program)
    return f"test -x .venv/bin/python || uv venv --quiet --no-project --python {python} .venv"


def environment_step(manifests: Manifests, lists: Sequence[RequirementList], create: str) -> SetupStep:
    """Returns a step that makes the environment, anew once a requirement has gone: some installers never uninstall."""
    names = quoted(manifests.folder.write("names.txt", sorted({name for listed in lists for name in listed.names})))
    remove_if_stale = f"if grep -qsvxFf {names} .venv/names.txt; then rm -rf .venv; fi"
    return SetupStep(command=f"{remove_if_stale}; {{ {create}; }} && cp {names} .venv/names.txt")


def write_all_requirements(manifests: Manifests, lists: Sequence[RequirementList]) -> Path:
    return manifests.folder.write("declared.txt", (str(each) for listed in lists for each in listed.requirements))


def one_by_one(installer: str, file: Path) -> str:
    """Returns a command that installs each requirement in the file alone, and succeeds even if some fail."""
    return f"xargs -r -d '\\n' -n 1 {installer} -- < {quoted(file)} || true"


def list_steps(manifests: Manifests, lists: Sequence[RequirementList], installer: str) -> list[SetupStep]:
    """Returns a step for each list, so that a list or a requirement that fails does not lose the others."""
    steps = []
    for listed in lists:
        if listed.kind is ListKind.FILE or listed.requirements:
            name = f"{listed.kind.name.lower()}-{listed.name.replace('/', '-').removesuffix('.txt')}.txt"
            lines = map(str, listed.requirements)
            file = manifests.folder.write("main.txt" if listed.kind is ListKind.MAIN else name, lines)
            whole = quoted("-r", f"./{listed.name}" if listed.kind is ListKind.FILE else file)
            command = with_rescue(manifests.folder, f"{installer} {whole}", [one_by_one(installer, file)], ONE_BY_ONE)
            steps.append(SetupStep(command=command, required=False))
    return steps


def link_source(manifests: Manifests) -> str:
    """Returns a command that makes the project importable without building it."""
    folder = manifests.folder
    has_src = any(name.startswith("src/") and name.endswith(".py") for name in folder.files)
    source = folder.in_sandbox / "src" if has_src and not folder.has("src/__init__.py") else folder.in_sandbox
    return quoted(".venv/bin/python", "-c", WRITE_LINK, source)


def project_step(manifests: Manifests, install: str) -> SetupStep:
    """Returns the step that installs the project itself. A failed build counts only if it names a build system."""
    link = link_source(manifests)
    if not manifests.names_its_builder:  # it may never have been meant to be built
        return SetupStep(command=f"{install} || {link}", required=False)
    return SetupStep(command=with_rescue(manifests.folder, install, [link], LINKED), required=False)


def note_if_stale(manifests: Manifests, name: str, lock: LockFile, lists: Sequence[RequirementList]) -> bool:
    """Returns whether the manifest asks for something that the lock file lacks, and notes it if so."""
    locked: dict[str, list[str]] = {}
    for package in lock.package:
        locked.setdefault(canonicalize_name(package.name), []).append(package.version)
    uv = manifests.pyproject.tool.uv
    overridden = " ".join(uv.override_dependencies).lower() if uv else ""
    declared = [each for listed in lists if listed.kind is not ListKind.OTHER for each in listed.requirements]
    if all(
        any(
            version_notes.meets(version, str(each.specifier))
            for version in locked.get(canonicalize_name(each.name), [])
        )
        for each in declared
        if not each.marker and each.name.lower() not in overridden
    ):
        return False
    manifests.folder.survey.note(SetupNote.STALE_LOCK(file=manifests.folder.path(name)))
    return True
