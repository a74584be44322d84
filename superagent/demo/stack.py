"""A whole installation in a directory of its own, driven as an operator would: by its commands and its API."""

import os
import re
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal, Self, TypeVar

import requests

from superagent.machine_settings import SUPERAGENT

T = TypeVar("T")

NOT_INHERITED = ("DATABASE_URL", "REDIS_URL", "SUPERAGENT_SECRET_KEY", "SUPERAGENT_URL", "SUPERAGENT_PREVIEW_URL")
WAIT_SECONDS = 120


class StackError(Exception):
    pass


class Overdue(StackError):
    """What was waited for did not come, though the server still runs."""


class Stack:
    def __init__(self, directory: Path, variables: Mapping[str, str] | None = None) -> None:
        self.directory = directory
        self.home = directory / "state"
        self.log = directory / "serve.log"
        self.url = ""
        self.process: subprocess.Popen[bytes] | None = None
        inherited = {name: value for name, value in os.environ.items() if name not in NOT_INHERITED}
        direct = ",".join(filter(None, ["127.0.0.1", os.environ.get("no_proxy") or os.environ.get("NO_PROXY")]))
        own = {"SUPERAGENT_HOME": str(self.home), "no_proxy": direct, "NO_PROXY": direct}
        self.environment = inherited | own | dict(variables or {})
        self.http = requests.Session()
        self.http.trust_env = False
        self._token = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
        self.http.close()

    def command(self, *arguments: str) -> list[str]:
        return [*SUPERAGENT, *arguments]

    def run(self, *arguments: str, **variables: str) -> str:
        """Run a command to its end and return what it printed."""
        environment = self.environment | variables
        done = subprocess.run(self.command(*arguments), env=environment, capture_output=True, text=True)
        if done.returncode:
            raise StackError(done.stderr.strip())
        return done.stdout.strip()

    def configure(self, toml: str) -> None:
        file = self.directory / "superagent.toml"
        file.write_text(toml, encoding="utf-8")
        self.run("config", "apply", str(file))

    def start(self, port: int = 0, *, server: Literal["serve", "web"] = "serve") -> None:
        """Start the server and wait until every role is ready. With `web`, the other roles must be running already."""
        self._token = self._token or self.run("token", "create", "stack")
        with self.log.open("wb") as log:
            command = self.command(server, f"--port={port}")
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        listening = self.until("an address", lambda: re.search(r"listening on (\S+)/", self.log.read_text()))
        self.url = listening[1]
        self.until("every role to be ready", self.is_ready)

    def stop(self) -> None:
        if self.process:
            self.process.terminate()
            self.process.wait()
            self.process = None

    def is_ready(self) -> bool:
        return self.http.get(f"{self.url}/readyz", timeout=60).ok

    def list(self, resource: str) -> list[dict[str, Any]]:
        """Returns every row of one of the API's lists, newest first."""
        rows, url = [], f"{self.url}/api/v1/{resource}/?limit=200"
        while url:
            reply = self.http.get(url, headers={"Authorization": f"Bearer {self._token}"}, timeout=60)
            reply.raise_for_status()
            page = reply.json()
            rows += page["results"]
            url = page["next"]
        return rows

    def until(self, what: str, look: Callable[[], T | None], seconds: float = WAIT_SECONDS) -> T:
        """Call `look` until its result is true, and return that result. `what` names it in the error on a timeout."""
        deadline = time.monotonic() + seconds
        while not (found := look()):
            if self.process and self.process.poll() is not None:
                raise StackError(f"The server ended:\n{self.log.read_text()[-3000:]}")
            if time.monotonic() > deadline:
                raise Overdue(f"Waited {seconds:g} s for {what}. The server said:\n{self.log.read_text()[-3000:]}")
            time.sleep(0.1)
        return found
