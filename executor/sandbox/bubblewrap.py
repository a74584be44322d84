"""The bubblewrap command line. Nothing of the host is visible unless it is named here."""

import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from executor.sandbox import etc_files, obstacles
from executor.sandbox.etc_files import ETC, NETWORK_ETC
from executor.sandbox.layout import Layout
from superagent.config.schema import Execution

INSIDE = Layout(home=Path("/home/agent"), exchange=Path("/exchange"), origin=Path("/origin.git"))
RUNNER_INSIDE = Path("/sandbox")
ENTRY_INSIDE = Path("/entry")
USER_ID = 1000

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
MACHINES_ETC = Path("/etc")
OWN_ETC = Path(__file__).with_name("etc")
ENTRY = Path(__file__).with_name("limits_and_listeners.py")


class CannotStart(Exception):
    """There is no sandbox, so there is no work."""


def isolation(execution: Execution, *, hidden: Sequence[Path] = (), online: bool = False) -> list[str]:
    """Returns the isolating options: no host process or capability, a read-only system, network only if `online`."""
    if not (program := shutil.which("bwrap")):
        raise CannotStart(obstacles.NOT_INSTALLED)
    for path in execution.read_only_paths:
        if any(path.resolve().is_relative_to(secret) for secret in hidden):
            raise CannotStart(f"execution.read_only_paths names {path}, which is part of Superagent's own state.")
    visible = [Path(path) for path in SYSTEM] + [path for name in ETC for path in MACHINES_ETC.glob(name)]
    visible += etc_files.shown(MACHINES_ETC)
    # The runner needs the interpreter, wherever it is installed.
    visible += [Path(sys.base_prefix).resolve(), *execution.read_only_paths]
    network = [Path("/etc", name) for name in NETWORK_ETC if online]
    # Where these directories cannot be given a size, the bound on memory alone limits what they hold.
    size = ["--size", str(min(execution.tmp_mb, execution.memory_mb) << 20)] if _takes_size(program) else []
    return [
        *(program, "--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
        *(["--share-net"] if online else []),
        *("--uid", str(USER_ID), "--gid", str(USER_ID), "--hostname", "sandbox"),
        *("--proc", "/proc", "--dev", "/dev"),
        *(*size, "--tmpfs", "/tmp", *size, "--tmpfs", "/dev/shm"),
        *(word for path in visible for word in ("--ro-bind-try", str(path), str(path))),
        *_time_zone(),
        *(word for file in sorted(OWN_ETC.iterdir()) for word in ("--ro-bind", str(file), f"/etc/{file.name}")),
        *(word for path in network for word in ("--ro-bind-try", str(path), str(path))),
        *(word for path in _showing(hidden, visible) for word in ("--tmpfs", str(path), "--remount-ro", str(path))),
    ]


def covering(descriptors: Mapping[Path, int]) -> list[str]:
    """Returns the options that put read-only files of the host's making in place of whatever is at their paths."""
    return [word for path, each in descriptors.items() for word in ("--ro-bind-data", str(each), str(path))]


def mounts(host: Layout, runner: Path) -> list[str]:
    """Returns the options that mount a sandbox's directories. Only the Ticket's own directories are writable."""
    home = ["--bind", str(host.home)]
    if host.overlay:
        home = ["--overlay-src", str(host.overlay.layer), "--overlay", str(host.home), str(host.overlay.scratch)]
    return [
        *(*home, str(INSIDE.home)),
        *("--bind", str(host.exchange), str(INSIDE.exchange)),
        *("--ro-bind", str(host.origin), str(INSIDE.origin)),
        *("--ro-bind", str(runner), str(RUNNER_INSIDE)),
        *("--ro-bind", str(ENTRY), str(ENTRY_INSIDE)),
        *("--chdir", str(INSIDE.home), "--remount-ro", "/dev", "--remount-ro", "/"),
    ]


def why_it_cannot_start() -> str | None:
    """Start an empty sandbox, and return the reason and its remedy if that fails. It needs no database."""
    try:
        probe = subprocess.run([*isolation(Execution()), "/bin/true"], env={}, capture_output=True, text=True)
    except CannotStart as error:
        return str(error)
    return obstacles.explained(probe.stderr.strip() or "bubblewrap failed.") if probe.returncode else None


@cache
def _takes_size(program: str) -> bool:
    """Whether bubblewrap takes `--size`, which it does from 0.7 on unless it is setuid. It reads options in order."""
    try:
        return subprocess.run([program, "--size", "1", "--version"], env={}, capture_output=True).returncode == 0
    except OSError as error:
        raise CannotStart(f"{program} cannot be run: {error.strerror}.") from error


def _time_zone() -> list[str]:
    """Returns the options that show the time zone, as a link if the machine has one: R and Java read its name there."""
    zone = MACHINES_ETC / "localtime"
    if zone.is_symlink() and zone.resolve().is_relative_to("/usr"):
        target = zone.readlink()
        return ["--symlink", str(target if target.is_relative_to("/usr") else zone.resolve()), str(zone)]
    return ["--ro-bind-try", str(zone), str(zone)]


def _showing(hidden: Sequence[Path], visible: Sequence[Path]) -> set[Path]:
    """Returns the paths at which a hidden directory would show because a visible directory holds it."""
    outermost = [each for each in hidden if each.is_dir() and not set(each.parents) & set(hidden)]
    return {
        path / secret.relative_to(path.resolve())
        for secret in outermost
        for path in visible
        if secret.is_relative_to(path.resolve())
    }
