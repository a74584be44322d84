"""Starting a change's web application in a sandbox, and sending it requests from the host."""

import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPResponse

from executor.evidence.checkouts import CannotRun
from executor.sandbox.session import Sandbox
from superagent.config.redaction import redact
from superagent.config.text import last
from superagent.core.tickets.evidence_record import Remark, ScreensRequest

JOB = 1
START_SECONDS = 120
SECONDS_AFTER_EXIT = 10  # for a command that leaves its server in the background
LOOK_SECONDS = 0.05
ANSWER_SECONDS = 60
KEPT_CHARACTERS = 2000


def start(sandbox: Sandbox, request: ScreensRequest, *, most_seconds: int) -> None:
    """Returns once the port takes connections. Raises CannotRun."""
    if _is_open(sandbox, request.port):  # whatever answers there need not be this commit
        raise CannotRun(Remark.PORT_TAKEN())
    seconds, started = min(START_SECONDS, most_seconds), time.monotonic()
    state = sandbox.start(JOB, request.command, wait_seconds=0)
    while not _is_open(sandbox, request.port):
        waited = time.monotonic() - started
        if state.code or waited > seconds:
            remark = Remark.SERVER_ENDED() if state.code else Remark.SERVER_SILENT(port=request.port)
            raise CannotRun(remark, end_of(sandbox, state.output))
        if state.code is None:
            state = sandbox.wait(JOB, LOOK_SECONDS)
        else:
            seconds = min(seconds, int(waited) + SECONDS_AFTER_EXIT)
            sandbox.lease.sleep(LOOK_SECONDS)


def require_running(sandbox: Sandbox, port: int) -> None:
    """Raises CannotRun if the serving command has ended and left no server behind."""
    if sandbox.wait(JOB, with_output=False).code is not None and not _is_open(sandbox, port):
        raise CannotRun(Remark.SERVER_ENDED(), end_of(sandbox, sandbox.wait(JOB).output))


def end_of(sandbox: Sandbox, output: str) -> str:
    return last(redact(sandbox.with_notices(output)), KEPT_CHARACTERS)


@contextmanager
def asking(
    sandbox: Sandbox, port: int, method: str, target: str, headers: Mapping[str, str], body: bytes | None = None
) -> Iterator[HTTPResponse]:
    """Raises OSError, HTTPException or ValueError. Development servers answer only to the name `localhost`."""
    with closing(HTTPConnection("localhost", port)) as connection:
        connection.sock = sandbox.connect(port)
        connection.sock.settimeout(ANSWER_SECONDS)
        connection.request(method, target, body, dict(headers))
        with connection.getresponse() as response:
            yield response


def _is_open(sandbox: Sandbox, port: int) -> bool:
    try:
        sandbox.connect(port).close()
    except OSError:
        return False
    return True
