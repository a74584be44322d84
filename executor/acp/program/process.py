"""The agent's process, which is one job of the sandbox."""

import shlex
import socket
from pathlib import Path

from executor.acp.failures import AgentFailure, AgentMissing
from executor.acp.program.launch import Launch
from executor.acp.protocol import stdio_relay
from executor.sandbox.session import Finished, OperationFailed, Sandbox
from executor.sandbox.start import PYTHON
from superagent.config.redaction import redact
from superagent.config.text import shorten
from superagent.core.tickets.speech.wording import AgentFault

JOB = 0
LOG_CHARACTERS = 4000
NOT_FOUND = (
    "The sandbox shows only the system's directories. Give acp_command the program's whole path, "
    "and add its directory, and its interpreter's, to execution.read_only_paths."
)


class AgentProcess:
    def __init__(self, sandbox: Sandbox, token: str) -> None:
        self._sandbox, self._token = sandbox, token
        self._relay = sandbox.layout.exchange / "relay.py"
        self._state = Finished(code=None, output="")

    def relay_to(self, listener: socket.socket) -> list[str]:
        return [*PYTHON, str(self._relay), str(listener.getsockname()[1]), self._token]

    def start(self, launch: Launch, listener: socket.socket) -> None:
        variables = [f"{name}={value}" for name, value in launch.variables.items()]
        command = shlex.join(["exec", "env", *variables, *self.relay_to(listener), *launch.command])
        try:
            for path, text in {self._relay: Path(stdio_relay.__file__).read_text(), **launch.files}.items():
                self._sandbox.write(str(path), text)
            self._state = self._sandbox.start(JOB, command, wait_seconds=0)
        except OperationFailed as error:
            raise AgentFailure(AgentFault.NOT_STARTED, str(error)) from error

    def check(self, seconds: float = 0) -> None:
        """Raises AgentFailure if the process ends within that time, and SandboxDied if the sandbox has ended."""
        self._look(seconds)
        if (code := self._state.code) == stdio_relay.CANNOT_RUN:
            raise AgentMissing(f"{NOT_FOUND}{self._log_tail}")
        if code is not None:
            raise AgentFailure(AgentFault.EXITED, f"Its exit code was {code}.{self._log_tail}")

    def failure(self, what: str, detail: str) -> AgentFailure:
        self._look(0)
        return AgentFailure(what, f"{shorten(redact(detail), LOG_CHARACTERS)}{self._log_tail}")

    def _look(self, seconds: float) -> None:
        if self._state.code is None:
            self._state = self._sandbox.wait(JOB, seconds)

    @property
    def _log_tail(self) -> str:
        log = redact(self._state.output)[-LOG_CHARACTERS:].strip()
        return log and f"\nThe end of its log:\n{log}"
