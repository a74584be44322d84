"""The operator's two commands: `prepare`, once for a directory, and `services`, at each turn."""

import shlex

from executor.sandbox.session import Sandbox
from superagent.config.redaction import redact
from superagent.config.schema import RepositorySettings

LOG_CHARACTERS = 4000
SERVICES_SECONDS = 5

# A command that returns is waited for. One that stays in the foreground is the service itself, and is left running.
SERVICES = """
(cd repo && exec bash -c {command}) > ~/services.log 2>&1 &
timeout {seconds} tail --pid=$! --sleep-interval=0.02 -f /dev/null || exit 0
wait $! || {{ code=$?; tail -c {characters} ~/services.log; exit $code; }}
"""
SERVICES_NOTE = (
    "The team's command that starts this repository's services has failed, so they may not be running. "
    "The end of ~/services.log:\n{log}"
)


class PrepareFailed(Exception):
    """The message is for the requester. The log, which may name internal addresses, is for operators."""

    def __init__(self, reason: str, log: str) -> None:
        super().__init__(reason)
        self.log = log


def prepare_variables(settings: RepositorySettings) -> dict[str, str]:
    return {name: value for name, secret in settings.prepare_env.items() if (value := secret.get_secret_value())}


def prepare(sandbox: Sandbox, settings: RepositorySettings) -> None:
    done = sandbox.run(settings.prepare, timeout_seconds=settings.prepare_timeout_seconds)
    if done.code == 0:
        return
    how = f"took more than {settings.prepare_timeout_seconds} s" if done.code is None else f"exited with {done.code}"
    raise PrepareFailed(
        f"I could not set the repository up: the team's `prepare` command {how}. Its log is in the panel. "
        "Reply here to try again.",
        # Redacted first: a cut could leave part of a secret.
        redact(done.output)[-LOG_CHARACTERS:].strip(),
    )


def start_services(sandbox: Sandbox, command: str) -> str | None:
    """Returns a note for the worker if they failed."""
    script = SERVICES.format(command=shlex.quote(command), seconds=SERVICES_SECONDS, characters=LOG_CHARACTERS)
    done = sandbox.run(script, timeout_seconds=SERVICES_SECONDS + 30, cwd=sandbox.layout.home)
    return None if done.code == 0 else SERVICES_NOTE.format(log=done.output)
