"""Starting and ending a sandbox."""

import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from django.conf import settings

from executor.locks import exclusive
from executor.sandbox import bubblewrap
from executor.sandbox.bubblewrap import CannotStart
from executor.sandbox.layout import Layout
from executor.sandbox.session import Died, Sandbox
from superagent.config.schema import Execution
from superagent.work.lease import Lease

START_SECONDS = 30
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"
RUNNER = Path(__file__).with_name("runner.py")


@contextmanager
def open_sandbox(
    host: Layout, *, execution: Execution, variables: Mapping[str, str], lock_file: Path, lease: Lease
) -> Iterator[Sandbox]:
    """bubblewrap dies with the thread that started it, so the turn's own thread must be the one that enters this."""
    isolated = execution.sandbox == "bubblewrap"
    layout = bubblewrap.INSIDE if isolated else host
    environment = {"PATH": SYSTEM_PATH, "HOME": str(layout.home), "LANG": "C.UTF-8", "TERM": "dumb", **variables}
    # Neither the environment nor the virtual environment of this process goes in.
    command = [str(Path(sys.executable).resolve()), "-I", "-S", str(bubblewrap.RUNNER_INSIDE if isolated else RUNNER)]
    with tempfile.TemporaryFile() as complaints:
        with exclusive(lock_file, lease) as lock:
            if isolated:
                isolation = bubblewrap.isolation(execution.read_only_paths, hidden=[settings.STATE_DIRECTORY])
                command = [*isolation, *bubblewrap.mounts(host, RUNNER), "--sync-fd", str(lock.fileno()), *command]
            # The sandbox inherits the lock and the host lets go of it, so it is held just as long as the sandbox lives.
            process = _spawn(command, environment, lock.fileno(), complaints)
        sandbox, done = Sandbox(process, layout, lease), threading.Event()
        heartbeat = threading.Thread(target=sandbox.beat_until, args=[done], name="sandbox heartbeat", daemon=True)
        heartbeat.start()
        try:
            try:
                sandbox.receive(START_SECONDS)
            except Died as error:
                complaints.seek(0)
                raise CannotStart(complaints.read(500).decode(errors="replace").strip() or str(error)) from error
            yield sandbox
        finally:
            done.set()
            _end(process, isolated=isolated)
            heartbeat.join()
            with suppress(OSError):
                process.__exit__(None, None, None)


def _spawn(command: list[str], environment: dict[str, str], lock: int, stderr: IO[bytes]) -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        command,
        env=environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=stderr,
        pass_fds=[lock],
        start_new_session=True,
    )


def _end(process: "subprocess.Popen[bytes]", *, isolated: bool) -> None:
    if not isolated:
        # There is no namespace to end with the runner, so it has to kill its commands itself.
        process.send_signal(signal.SIGALRM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(2)
    process.kill()
