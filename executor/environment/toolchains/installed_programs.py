"""Asking one of the machine's programs for its version and where it is really installed, behind any shim."""

import os
import re
import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT, CalledProcessError, Popen, SubprocessError, TimeoutExpired
from zipfile import BadZipFile, ZipFile

from pydantic import BaseModel

from executor.environment.toolchains.visible_folders import parts

TIMEOUT_SECONDS = 10
# Asking a program never makes a version manager download anything.
OFFLINE = {"GOTOOLCHAIN": "local", "RUSTUP_AUTO_INSTALL": "0", "COREPACK_ENABLE_NETWORK": "0"}
ASK_PYTHON = """
import importlib.util, os, sys
print("%d.%d.%d" % sys.version_info[:3], os.path.realpath(sys.executable), sep="\\n")
print(importlib.util.find_spec("ensurepip") is not None)
"""


@dataclass(frozen=True)
class InstalledProgram:
    version: str
    program: Path  # the path at which the sandbox runs it
    needs: tuple[Path, ...] = ()
    has_pip: bool = False  # whether this Python can put pip into a virtual environment without a download


class _Package(BaseModel):
    name: str
    version: str


def python(program: Path) -> InstalledProgram:
    version, executable, has_pip = _ask(program, "-I", "-S", "-c", ASK_PYTHON).splitlines()
    return InstalledProgram(version, Path(executable), _installation(Path(executable)), has_pip == "True")


def node(program: Path) -> InstalledProgram:
    version, executable = _ask(program, "-p", r"process.versions.node + '\n' + process.execPath").splitlines()
    return InstalledProgram(version, Path(executable), _installation(Path(executable)))


def node_package(program: Path) -> InstalledProgram:
    """Inspects npm, pnpm or Yarn. Each is slow to start, so its package.json is read instead where it has one."""
    real = program.resolve()
    if not (manifest := real.parent.parent / "package.json").is_file():
        return single_file(program)
    package = _Package.model_validate_json(manifest.read_bytes())
    if package.name == "corepack":
        raise ValueError("Corepack's shim holds no package manager.")
    return InstalledProgram(package.version, program, (program.parent, manifest.parent))


def single_file(program: Path) -> InstalledProgram:
    with program.open("rb") as file:
        if file.read(2) == b"#!" and program.parent.name == "shims":
            raise ValueError("A version manager's shim does not work without the version manager.")
    return InstalledProgram(_version_in(_ask(program, "--version")), program, (program, program.resolve()))


def poetry(program: Path) -> InstalledProgram:
    """Inspects Poetry's script, whose first line names the Python that has Poetry, often in a virtual environment."""
    with program.open(errors="replace") as script:
        interpreter = Path(script.readline().removeprefix("#!").strip())
    folder = interpreter.parent.parent
    if not interpreter.is_absolute() or not (found := sorted(folder.glob("lib/python3*/*-packages/poetry-[0-9]*"))):
        raise ValueError("This is not the script that Poetry's package installs.")
    linked = interpreter.parent / interpreter.readlink() if interpreter.is_symlink() else interpreter
    needs = (program, *_installation(interpreter), *_installation(linked), *_installation(interpreter.resolve()))
    return InstalledProgram(_version_in(found[-1].name), program, needs)


def go(program: Path) -> InstalledProgram:
    root, version = _ask(program, "env", "GOROOT", "GOVERSION").splitlines()
    return InstalledProgram(_version_in(version), Path(root, "bin/go"), tuple(parts(Path(root))))


def rust(program: Path) -> InstalledProgram:
    real = Path(_ask(program, "--print", "sysroot"), "bin/rustc")
    return InstalledProgram(_version_in(_ask(real, "--version")), real, _installation(real))


def java(program: Path) -> InstalledProgram:
    real = program.resolve()
    if not (real.parent.parent / "release").is_file():
        # Only a shim, or the JRE inside an old JDK, costs the start of a JVM.
        said = _ask(program, "-XshowSettings:properties", "-version", stderr=STDOUT)
        real = Path(_after("java.home = ", said).removesuffix("/jre"), "bin/java")
    version = _after("JAVA_VERSION=", (real.parent.parent / "release").read_text())
    return InstalledProgram(_version_in(version), real, _installation(real))


def maven(program: Path) -> InstalledProgram:
    real = program.resolve()
    if not (real.parent.parent / "boot").is_dir():
        real = Path(_after("Maven home: ", _ask(program, "--batch-mode", "--version")), "bin/mvn")
    # Debian's jar has no version in its name.
    with ZipFile(max(real.parent.parent.glob("lib/maven-core-*.jar"))) as core:
        facts = core.read("META-INF/maven/org.apache.maven/maven-core/pom.properties").decode()
    return InstalledProgram(_version_in(_after("version=", facts)), real, _installation(real))


def attempt(inspector: Callable[[Path], InstalledProgram], program: Path) -> InstalledProgram | None:
    """Returns what inspecting the program finds, or None if the program is broken, hangs or answers nonsense."""
    try:
        found = inspector(program)
    except (OSError, ValueError, KeyError, BadZipFile, SubprocessError):
        return None
    return found if found.program.is_absolute() and found.program.is_file() else None


def _installation(program: Path) -> tuple[Path, ...]:
    return (program, *parts(program.parent.parent)) if program.parent.name == "bin" else (program,)


def _ask(program: Path, *arguments: str, stderr: int = DEVNULL) -> str:
    command, env = [str(program), *arguments], {**os.environ, **OFFLINE}
    # It runs in the root directory, since version managers choose by the files of the current directory.
    with Popen(command, cwd="/", env=env, stdin=DEVNULL, stdout=PIPE, stderr=stderr, start_new_session=True) as child:
        try:
            said, _ = child.communicate(timeout=TIMEOUT_SECONDS)
        except TimeoutExpired:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)
            raise
    if child.returncode:
        raise CalledProcessError(child.returncode, program)
    return said.decode(errors="replace").strip()


def _version_in(text: str) -> str:
    if not (found := re.search(r"\d+(?:\.\d+)*", text)):
        raise ValueError("There is no version in the answer.")
    return found[0]


def _after(label: str, text: str) -> str:
    return text.partition(label)[2].partition("\n")[0].strip()
