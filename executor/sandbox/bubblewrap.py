"""The bubblewrap command line. Nothing of the host is visible unless it is named here."""

import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from executor.sandbox.layout import Layout

INSIDE = Layout(home=Path("/home/agent"), exchange=Path("/exchange"), origin=Path("/origin.git"))
RUNNER_INSIDE = Path("/sandbox")
USER_ID = 1000
TMP_BYTES = 2 * 1024**3

SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
# Never all of /etc: under a host that runs as root, the sandbox could read what only root may.
ETC = [
    "alternatives",
    "ca-certificates",
    "fonts",
    "java-*",
    "ld.so.cache",
    "ld.so.conf",
    "ld.so.conf.d",
    "localtime",
    "mime.types",
    "os-release",
    "pki/ca-trust",
    "pki/tls/certs",
    "protocols",
    "python3*",
    "services",
    "ssl/certs",
    "ssl/openssl.cnf",
]
OWN_ETC = Path(__file__).with_name("etc")


class CannotStart(Exception):
    """There is no sandbox, so there is no work."""


def isolation(read_only_paths: Sequence[Path] = (), *, hidden: Sequence[Path] = ()) -> list[str]:
    """No network, no host process, no capability, no environment, and the system's programs read-only."""
    if not (program := shutil.which("bwrap")):
        raise CannotStart("bubblewrap is not installed.")
    visible = [Path(path) for path in SYSTEM] + [path for name in ETC for path in Path("/etc").glob(name)]
    # The runner needs the interpreter, wherever it is installed.
    visible += [Path(sys.base_prefix).resolve(), *read_only_paths]
    return [
        *(program, "--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-drop", "ALL"),
        *("--uid", str(USER_ID), "--gid", str(USER_ID), "--hostname", "sandbox"),
        *("--proc", "/proc", "--dev", "/dev"),
        *("--size", str(TMP_BYTES), "--tmpfs", "/tmp", "--size", str(TMP_BYTES), "--tmpfs", "/dev/shm"),
        *(word for path in visible for word in ("--ro-bind-try", str(path), str(path))),
        *(word for file in sorted(OWN_ETC.iterdir()) for word in ("--ro-bind", str(file), f"/etc/{file.name}")),
        *(word for path in _showing(hidden, visible) for word in ("--tmpfs", str(path), "--remount-ro", str(path))),
    ]


def mounts(host: Layout, runner: Path) -> list[str]:
    """Only the Ticket's own directories are writable."""
    return [
        *("--bind", str(host.home), str(INSIDE.home)),
        *("--bind", str(host.exchange), str(INSIDE.exchange)),
        *("--ro-bind", str(host.origin), str(INSIDE.origin)),
        *("--ro-bind", str(runner), str(RUNNER_INSIDE)),
        *("--chdir", str(INSIDE.home), "--remount-ro", "/dev", "--remount-ro", "/"),
    ]


def why_it_cannot_start() -> str | None:
    try:
        trial = subprocess.run([*isolation(), "/bin/true"], env={}, capture_output=True, text=True)
    except CannotStart as error:
        return str(error)
    return (trial.stderr.strip() or "bubblewrap failed.") if trial.returncode else None


def _showing(hidden: Iterable[Path], visible: Sequence[Path]) -> set[Path]:
    """Where a hidden directory would show because a visible one holds it."""
    return {
        path / secret.relative_to(path.resolve())
        for secret in hidden
        for path in visible
        if secret.is_relative_to(path.resolve())
    }
