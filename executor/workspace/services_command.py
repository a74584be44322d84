"""Running the operator's `services` command, which starts a repository's services at each turn."""

import shlex

from executor.sandbox.session import Sandbox
from superagent.config.redaction import redact

LOG_CHARACTERS = 4000
SERVICES_SECONDS = 5

# A command that returns is waited for. A command that stays in the foreground is the service, and is left running.
SERVICES = """
(cd repo && exec bash -c {command}) > ~/services.log 2>&1 &
timeout {seconds} tail --pid=$! --sleep-interval=0.02 -f /dev/null || exit 0
wait $! || {{ code=$?; cat ~/services.log; exit $code; }}
"""
SERVICES_NOTE = (
    "The team's command that starts this repository's services has failed, so they may not be running. "
    "The end of ~/services.log:\n{log}"
)


def run(sandbox: Sandbox, command: str) -> str | None:
    """Run the command, and return a note for the worker if it failed."""
    script = SERVICES.format(command=shlex.quote(command), seconds=SERVICES_SECONDS)
    done = sandbox.run(script, timeout_seconds=SERVICES_SECONDS + 30, cwd=sandbox.layout.home)
    if done.code == 0:
        return None
    return SERVICES_NOTE.format(log=redact(sandbox.with_notices(done.output))[-LOG_CHARACTERS:])
