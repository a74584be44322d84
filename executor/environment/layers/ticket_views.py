"""A directory's own view of a layer: an overlay where the machine has them, and a copy elsewhere."""

import shlex
import shutil
import subprocess
import tempfile
from functools import lru_cache
from pathlib import Path

from django.conf import settings

from executor.directories import SandboxDirectory, remove_tree
from executor.environment.layers.expiry import Layer
from executor.environment.sandboxes import Sandboxes
from executor.locks import exclusive
from executor.sandbox import bubblewrap
from executor.sandbox.session import Sandbox
from executor.sandbox.start import PYTHON
from superagent.config.schema import Execution
from superagent.config.text import shorten
from superagent.core.ports.failures import RetryLater

LIFT_SCRIPT = Path(__file__).with_name("lift_directories.py")
LIFT_SECONDS = 900
# Some file systems mount an overlay, and then cannot record that a directory was replaced.
OVERLAY_TEST = "rm -r /tmp/view/old && mkdir /tmp/view/old && test ! -e /tmp/view/old/file"
NO_ROOM = (
    "A copy of the repository's layer takes {size:,} MB, which would leave less than execution.min_free_mb. "
    "Free some space in {volume}, or lower that."
)


def copy(layer: Layer, to: SandboxDirectory, sandboxes: Sandboxes) -> None:
    """Copies the layer's home. No file is shared with the layer, though the file system may share unchanged blocks."""
    size_mb, floor_mb = layer.build.size_bytes >> 20, sandboxes.execution.min_free_mb
    if (shutil.disk_usage(to.home).free >> 20) - size_mb < floor_mb:
        raise RetryLater(NO_ROOM.format(size=size_mb, volume=settings.WORK_DIRECTORY))
    source = layer.directory.home
    command = ["cp", "--archive", "--reflink=auto", "--no-target-directory", "--", str(source), str(to.home)]
    # `cp` inherits the lock, so that a `cp` which outlives this process never writes beside the next turn.
    with exclusive(to.lock_file, sandboxes.lease) as lock:
        done = subprocess.run(command, pass_fds=[lock.fileno()], capture_output=True, text=True, errors="replace")
        if done.returncode:
            to.clear()
            raise RetryLater(f"The repository's layer could not be copied: {shorten(done.stderr.strip(), 500)}")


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
