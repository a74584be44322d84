"""Starting and ending a sandbox."""

import json
import logging
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from subprocess import PIPE

from django.conf import settings

from executor.locks import exclusive
from executor.sandbox import bubblewrap, etc_files, obstacles
from executor.sandbox.bounds import disk
from executor.sandbox.bounds.watcher import INNER_PATHS, Watcher
from executor.sandbox.bubblewrap import CannotStart
from executor.sandbox.downloader import ClientSettings
from executor.sandbox.inner_sockets import InnerSockets
from executor.sandbox.layout import Layout
from executor.sandbox.proxy import OWN_HOST, Proxy
from executor.sandbox.session import Sandbox, SandboxDied
from superagent.config.host_syntax import Endpoint
from superagent.config.schema import Execution
from superagent.config.text import shorten
from superagent.work.lease import Lease

log = logging.getLogger(__name__)

START_SECONDS = 30
ANY_PORT = Endpoint(OWN_HOST, 0)
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"
RUNNER = Path(__file__).with_name("runner.py")
# Neither the environment nor the virtual environment of this process goes in.
PYTHON = (str(Path(sys.executable).resolve()), "-I", "-S")


@contextmanager
def open_sandbox(
    host: Layout,
    *,
    execution: Execution,
    variables: Mapping[str, str],
    lock_file: Path,
    lease: Lease,
    proxy: Proxy | None = None,
    online: bool = False,
    host_ports: int = 0,
    files: Mapping[Path, bytes] | None = None,
    clients: ClientSettings | None = None,
) -> Iterator[Sandbox]:
    """Start a sandbox. It has the host's network if `online`, else what the proxy lets through, else no network.

    `host_ports` is a number of sockets that listen on its loopback, and on which the host accepts. It shows the `files`
    read-only, in place of what the machine has at those paths. The package managers' settings go under the
    `variables` and over the `files`. They are `clients`, or else what the proxy's downloads need.

    bubblewrap dies with the thread that started it, so the turn's own thread must be the one that enters this.
    """
    isolated = execution.sandbox == "bubblewrap"
    layout = bubblewrap.INSIDE if isolated else host
    proxy = proxy if isolated else None
    downloading = clients or (proxy.download_settings() if proxy else ClientSettings())
    environment = {"PATH": SYSTEM_PATH, "HOME": str(layout.home), "LANG": "C.UTF-8", "TERM": "dumb"}
    given = {name.upper() for name in variables}  # npm reads its own in any case
    environment |= {name: value for name, value in downloading.variables.items() if name.upper() not in given}
    environment |= {**variables, **(proxy.variables if proxy else {})}
    addresses = [*(proxy.addresses if proxy else []), *[ANY_PORT] * host_ports]
    channel, far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with channel, far_end, tempfile.TemporaryFile() as stderr, ExitStack() as held:
        with exclusive(lock_file, lease) as lock, ExitStack() as made_files:
            command, fds = [*PYTHON, str(RUNNER)], [lock.fileno(), far_end.fileno()]
            if isolated:
                contents = {**etc_files.replacements(bubblewrap.MACHINES_ETC), **(files or {})}
                contents |= downloading.files
                descriptors = {path: made_files.enter_context(_in_memory(data)) for path, data in contents.items()}
                fds += descriptors.values()
                command = [
                    *bubblewrap.isolation(execution, hidden=_own_state(), online=online),
                    *bubblewrap.covering(descriptors),
                    *bubblewrap.mounts(host, RUNNER),
                    *("--sync-fd", str(lock.fileno())),
                    *_entry(host, execution, addresses, far_end),
                    *(*PYTHON, str(bubblewrap.RUNNER_INSIDE), str(far_end.fileno())),
                ]
            # The sandbox inherits the lock and the host lets go of it, so it is held just as long as the sandbox lives.
            process = subprocess.Popen(
                command, env=environment, stdin=PIPE, stdout=PIPE, stderr=stderr, pass_fds=fds, start_new_session=True
            )
        sandbox, done = Sandbox(process, layout, lease), threading.Event()
        heartbeat = threading.Thread(target=sandbox.beat_until, args=[done], name="sandbox heartbeat", daemon=True)
        heartbeat.start()
        try:
            try:
                sandbox.receive(START_SECONDS)
            except SandboxDied as error:
                stderr.seek(0)
                said = shorten(stderr.read().decode(errors="replace").strip(), 500) or str(error)
                raise CannotStart(obstacles.explained(said) if isolated else said) from error
            if isolated:
                # These were sent before the runner started, so no worker has had a say in them.
                given_fds = socket.recv_fds(channel, 1, len(INNER_PATHS) + len(addresses))[1]
                inner = given_fds[: len(INNER_PATHS)]
                for each in inner:
                    held.callback(os.close, each)
                made = [socket.socket(fileno=each) for each in given_fds[len(inner) :]]
                sandbox.sockets = InnerSockets(channel)
                sandbox.watcher = Watcher(process, inner, host, execution)
                held.callback(sandbox.watcher.disk.settle)
                held.enter_context(sandbox.watcher.watching())
            else:
                made = [socket.create_server((each.host, each.port)) for each in addresses]
            listeners = [held.enter_context(each) for each in made]
            sandbox.host_ports = listeners[len(addresses) - host_ports :]
            if proxy and sandbox.sockets:
                held.enter_context(proxy.serving(listeners[: len(proxy.addresses)], sandbox.sockets.listen))
            yield sandbox
        finally:
            done.set()
            _end(process, isolated=isolated)
            heartbeat.join()
            with suppress(OSError):
                process.__exit__(None, None, None)


@contextmanager
def open_scratch(execution: Execution, lease: Lease, *, host_ports: int = 0) -> Iterator[Sandbox]:
    """Start a sandbox that belongs to no Ticket, for a probe."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:  # a dying process may still write
        root, lock = Path(directory), Path(directory, "lock")
        host = Layout(home=root / "home", exchange=root / "exchange", origin=root / "origin.git")
        for each in (host.clone, host.exchange, host.origin):
            each.mkdir(parents=True)
        with open_sandbox(
            host, execution=execution, variables={}, lock_file=lock, lease=lease, host_ports=host_ports
        ) as sandbox:
            yield sandbox


@contextmanager
def _in_memory(data: bytes) -> Iterator[int]:
    with os.fdopen(os.memfd_create("sandbox file"), "w+b") as file:
        file.write(data)
        file.seek(0)
        yield file.fileno()


def _own_state() -> list[Path]:
    """Returns the directories that no sandbox sees, even if one of the `read_only_paths` holds them."""
    redis = [settings.PRIVATE_REDIS_SOCKET.parent] if settings.PRIVATE_REDIS_SOCKET else []
    return [path.resolve() for path in (settings.STATE_DIRECTORY, settings.WORK_DIRECTORY, *redis)]


def _entry(host: Layout, execution: Execution, addresses: list[Endpoint], channel: socket.socket) -> list[str]:
    if os.geteuid() == 0:
        _warn_of_root()
    limits = {"memory_bytes": execution.memory_mb << 20, "processes": execution.max_processes}
    wanted = {"paths": INNER_PATHS, "addresses": [(each.host, each.port) for each in addresses]}
    plan = {
        "channel": channel.fileno(),
        "allocation_bytes": disk.largest_allocation(host, execution),
        **wanted,
        **limits,
    }
    return [*PYTHON, str(bubblewrap.ENTRY_INSIDE), json.dumps(plan)]


@cache
def _warn_of_root() -> None:
    log.warning("The executor runs as root, so a fork bomb can outrun execution.max_processes. Use an ordinary user.")


def _end(process: "subprocess.Popen[bytes]", *, isolated: bool) -> None:
    if not isolated:
        # There is no namespace to end with the runner, so it has to kill its commands itself.
        process.send_signal(signal.SIGALRM)
        with suppress(subprocess.TimeoutExpired):
            process.wait(2)
    process.kill()
