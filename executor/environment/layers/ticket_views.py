"""A directory's own view of a layer: an overlay where the machine has them, and a copy elsewhere."""

import shlex
import subprocess
import tempfile
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from executor.directories import SandboxDirectory, remove_tree
from executor.locks import exclusive
from executor.sandbox import bubblewrap
from executor.sandbox.session import Sandbox
from executor.sandbox.start import PYTHON
from superagent.config.schema import Execution
from superagent.config.text import first
from superagent.core.ports.failures import RetryLater
from superagent.work.lease import Lease

LIFT_SCRIPT = Path(__file__).with_name("lift_directories.py")
LIFT_SECONDS = 900
# Some file systems mount an overlay, and then cannot record that a directory was replaced.
OVERLAY_TEST = "rm -r /tmp/view/old && mkdir /tmp/view/old && test ! -e /tmp/view/old/file"


def copy(layer: SandboxDirectory, to: SandboxDirectory, lease: Lease) -> None:
    """Copies the layer's home. No file is shared with the layer, though the file system may share unchanged blocks."""
    command = ["cp", "--archive", "--reflink=auto", "--no-target-directory", "--", str(layer.home), str(to.home)]
    # `cp` inherits the lock, so that a `cp` which outlives this process never writes beside the next turn.
    with exclusive(to.lock_file, lease) as lock:
        done = subprocess.run(command, pass_fds=[lock.fileno()], capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise RetryLater(f"The repository's layer could not be copied: {first(done.stderr, 500).strip()}")


def lift_tracked_directories(sandbox: Sandbox) -> None:
    """Copies tracked directories into the view: an overlay cannot rename its layer's, which `git mv` would need."""
    sandbox.run(shlex.join([*PYTHON, "-c", LIFT_SCRIPT.read_text()]), timeout_seconds=LIFT_SECONDS)


def has_overlays() -> bool:
    return _has_overlays(Path(settings.WORK_DIRECTORY), tuple(bubblewrap.isolation(Execution())))


@lru_cache(maxsize=1)
def _has_overlays(volume: Path, isolation: tuple[str, ...]) -> bool:
    volume.mkdir(parents=True, exist_ok=True)
    root = Path(tempfile.mkdtemp(prefix="overlay-trial-", dir=volume))
    try:
        for name in ("layer/old", "upper", "scratch"):
            (root / name).mkdir(parents=True)
        (root / "layer/old/file").touch()
        mount = ["--overlay-src", root / "layer", "--overlay", root / "upper", root / "scratch", "/tmp/view"]
        command = [*isolation, *map(str, mount), "/bin/sh", "-c", OVERLAY_TEST]
        return subprocess.run(command, env={}, capture_output=True).returncode == 0
    finally:
        remove_tree(root)
