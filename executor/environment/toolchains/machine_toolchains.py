"""The machine's toolchains, and what a sandbox needs so that they work in it as they do outside."""

import os
import re
import shutil
import sys
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from packaging.version import Version
from uv import find_uv_bin

from executor.environment.toolchains import installed_programs, visible_folders
from executor.environment.toolchains.installed_programs import InstalledProgram
from executor.sandbox.start import SYSTEM_PATH

Inspector = Callable[[Path], InstalledProgram]
Question = tuple[Inspector, Path]

# For each name in `Toolchains.versions`: the program that is looked for, and the function that inspects it.
TOOLS: dict[str, tuple[str, Inspector]] = {
    "node": ("node", installed_programs.node),
    "npm": ("npm", installed_programs.node_package),
    "pnpm": ("pnpm", installed_programs.node_package),
    "yarn": ("yarn", installed_programs.node_package),
    "go": ("go", installed_programs.go),
    "rust": ("rustc", installed_programs.rust),
    "java": ("java", installed_programs.java),
    "maven": ("mvn", installed_programs.maven),
    "poetry": ("poetry", installed_programs.poetry),
    "uv": ("uv", installed_programs.single_file),
}
# These programs often lie beside a python3, which must not come before the system's.
AFTER_THE_SYSTEM = ("poetry", "uv")
OLDEST_PYTHON = Version("3.8")
RETRY_SECONDS = 600
SYSTEM_DIRECTORIES = tuple(Path(each) for each in SYSTEM_PATH.split(":"))


@dataclass(frozen=True)
class Toolchains:
    path: tuple[str, ...] = ()  # the sandbox's PATH, after the projects' own directories
    shown: tuple[Path, ...] = ()  # what a sandbox sees read-only, at the same paths
    variables: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)  # by "python" and the names in TOOLS
    pythons: tuple[InstalledProgram, ...] = ()  # the preferred Python comes first


def find(path: Sequence[Path]) -> Toolchains:
    """Returns the toolchains in the Source's `path` and on the machine. A program is asked again only if it changed."""
    own = [each for each in path if visible_folders.may_show(each)]
    executors = [Path(each) for each in os.get_exec_path() if Path(each).is_absolute()]
    uv, base = Path(find_uv_bin()), Path(sys.base_prefix).resolve()
    search = [*own, *executors, *SYSTEM_DIRECTORIES]
    programs = {name: _which(program, search) for name, (program, _) in TOOLS.items()}
    programs["uv"] = _which("uv", [*own, *SYSTEM_DIRECTORIES]) or uv
    questions = {name: (TOOLS[name][1], program) for name, program in programs.items() if program}
    python_questions = [(installed_programs.python, program) for program in _python_programs(own, search, base)]
    answers = _answers([*questions.values(), *python_questions])

    tools = {name: answers[question] for name, question in questions.items() if question in answers}
    found_pythons = (answers[question] for question in python_questions if question in answers)
    pythons = tuple(dict.fromkeys(each for each in found_pythons if Version(each.version) >= OLDEST_PYTHON))
    shown = [path for each in own for path in visible_folders.needed_by(each)]
    shown += [uv, *(path for each in (*tools.values(), *pythons) for path in each.needs)]
    # A shim in one of the Source's directories does not work in the sandbox, so the real program comes before it.
    behind = [(program.parent, answer.program.parent) for (_, program), answer in answers.items()]
    directories = [
        *(each for entry in own for each in (*_behind_shims(entry, behind), entry)),
        *_outside_the_system(tool for name, tool in tools.items() if name not in AFTER_THE_SYSTEM),
        *SYSTEM_DIRECTORIES,
        base / "bin",
        *_outside_the_system(tools[name] for name in AFTER_THE_SYSTEM if name in tools),
        uv.parent,
    ]
    versions = {"python": pythons[0].version} if pythons else {}
    return Toolchains(
        path=tuple(dict.fromkeys(str(each) for each in directories)),
        shown=visible_folders.outermost(shown),
        variables=_variables(tools),
        versions=versions | {name: tool.version for name, tool in tools.items()},
        pythons=pythons,
    )


def _which(program: str, directories: Sequence[Path]) -> Path | None:
    found = shutil.which(program, path=os.pathsep.join(map(str, directories)))
    return Path(found) if found else None


def _python_programs(own: Sequence[Path], search: Sequence[Path], base: Path) -> list[Path]:
    """Returns the Pythons to try: the Source's, PATH's, the product's, the system's, and pyenv's and uv's."""

    def within(directories: Iterable[Path]) -> list[Path]:
        found = (file for directory in directories for file in sorted(directory.glob("python3*")))
        return [file for file in found if re.fullmatch(r"python3(\.\d+)?", file.name)]

    home = Path.home()
    stores = [Path(os.environ.get("PYENV_ROOT", home / ".pyenv"), "versions")]
    stores += [Path(os.environ.get("UV_PYTHON_INSTALL_DIR", home / ".local/share/uv/python"))]
    stored = [file for store in stores for file in sorted(store.glob("*/bin/python3"))]
    programs = [*within(own), _which("python3", search), base / "bin/python3", *within(SYSTEM_DIRECTORIES), *stored]
    by_real_path = {program.resolve(): program for program in reversed(programs) if program}
    return [program for program in dict.fromkeys(programs) if program and by_real_path[program.resolve()] == program]


def _behind_shims(entry: Path, behind: Sequence[tuple[Path, Path]]) -> list[Path]:
    """Returns the directories of the real programs behind the shims in `entry`."""
    return [real for found, real in behind if found == entry and real not in (entry.resolve(), *SYSTEM_DIRECTORIES)]


def _outside_the_system(tools: Iterable[InstalledProgram]) -> list[Path]:
    """Returns the directories of the tools that the system's PATH would not lead to."""
    pairs = ((tool.program, _which(tool.program.name, SYSTEM_DIRECTORIES)) for tool in tools)
    return [program.parent for program, on_path in pairs if not on_path or on_path.resolve() != program.resolve()]


def _variables(tools: Mapping[str, InstalledProgram]) -> dict[str, str]:
    # Nothing fetches another toolchain: the worker is told of the difference instead.
    variables = {"UV_PYTHON_DOWNLOADS": "never"}
    if "go" in tools:
        variables["GOTOOLCHAIN"] = "local"
    if java := tools.get("java"):
        variables["JAVA_HOME"] = str(java.program.parent.parent)
    return variables


@dataclass(frozen=True)
class _CachedAnswer:
    file: tuple[Path, float] | None
    answer: InstalledProgram | None
    at: float

    def holds_for(self, program: Path) -> bool:
        if self.file != _identity(program):
            return False
        return self.answer.program.exists() if self.answer else time.monotonic() - self.at < RETRY_SECONDS


_cache: dict[Question, _CachedAnswer] = {}
_asking = threading.Lock()


def _answers(questions: Sequence[Question]) -> dict[Question, InstalledProgram]:
    """Returns each program's answer, except for programs that gave none or that a sandbox may not be shown."""
    with _asking:
        new = [each for each in questions if each not in _cache or not _cache[each].holds_for(each[1])]
        with ThreadPoolExecutor(max(len(new), 1)) as pool:
            for question, answer in zip(
                new, pool.map(lambda each: installed_programs.attempt(*each), new), strict=True
            ):
                _cache[question] = _CachedAnswer(_identity(question[1]), answer, time.monotonic())
        found = {each: _cache[each].answer for each in questions}
    return {each: answer for each, answer in found.items() if answer and visible_folders.may_show(answer.program)}


def _identity(program: Path) -> tuple[Path, float] | None:
    try:
        return program.resolve(), program.stat().st_mtime
    except OSError:
        return None
