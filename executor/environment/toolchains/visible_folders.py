"""Which of a toolchain's folders a sandbox is shown: its programs and libraries, and never its settings."""

from collections.abc import Iterable
from pathlib import Path

from django.conf import settings

from executor.sandbox.bubblewrap import SYSTEM

# `etc` and the folder's own files stay hidden: an npmrc, a pip.conf or a .condarc there may hold a password.
PARTS = ("bin", "lib", "lib64", "libexec", "include", "share")
# What else a folder needs, by a file that tells which toolchain it holds. Maven's `conf` holds its settings.xml.
MORE_PARTS = {
    "bin/go": ("api", "go.env", "misc", "pkg", "src", "VERSION"),
    "bin/java": ("conf/*.properties", "conf/security", "jmods", "jre", "release"),
    "bin/mvn": ("boot", "conf/logging", "conf/*.properties"),
    "conda-meta": ("ssl", "*-conda-linux-gnu"),
    "pyvenv.cfg": ("pyvenv.cfg",),
}


def parts(folder: Path) -> list[Path]:
    """Returns what the programs in `folder/bin` need to run, or nothing if the folder is the system's or a person's."""
    if is_system(folder) or _is_personal(folder):
        return []
    more = [pattern for sign, patterns in MORE_PARTS.items() if (folder / sign).exists() for pattern in patterns]
    return [path for pattern in (*PARTS, *more) for path in sorted(folder.glob(pattern))]


def needed_by(directory: Path) -> list[Path]:
    """Returns a directory of programs, with the rest of the installation if the directory is its `bin`."""
    both = dict.fromkeys([directory, directory.resolve()])
    return [path for each in both for path in (each, *(parts(each.parent) if each.name == "bin" else []))]


def is_system(path: Path) -> bool:
    """Whether every sandbox shows the path anyway."""
    return any(path.is_relative_to(each) for each in SYSTEM)


def may_show(path: Path) -> bool:
    real = path.resolve()
    state = (settings.STATE_DIRECTORY.resolve(), settings.WORK_DIRECTORY.resolve())
    return not _is_personal(real) and not any(real.is_relative_to(each) for each in state)


def outermost(paths: Iterable[Path]) -> tuple[Path, ...]:
    """Returns the paths that a sandbox may be shown and does not have already, without any that lies in another."""
    kept = dict.fromkeys(path for path in paths if not is_system(path) and path.exists() and may_show(path))
    return tuple(path for path in kept if not any(parent in kept for parent in path.parents))


def _is_personal(folder: Path) -> bool:
    """Whether the folder is a home directory, lies above one, or is a hidden folder in one, such as ~/.cargo."""
    real = folder.resolve()
    return _holds_a_home(real) or (real.name.startswith(".") and _holds_a_home(real.parent))


def _holds_a_home(folder: Path) -> bool:
    return Path.home().resolve().is_relative_to(folder) or Path("/home") in (folder, folder.parent)
