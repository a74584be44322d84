"""These set up small projects from a registry on the loopback, which only the executor's variables name."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from executor.models import Setup
from tests.support.environment.registry_servers import Authority, RegistryServer
from tests.support.executor.workers import BuiltinWorker

PACKAGE_MANAGERS = Path(sys.prefix, "package-managers")


@contextmanager
def executors_registry(directory, monkeypatch):
    """It speaks TLS, and is the only registry that the machine's pip, uv and npm know."""
    for name in [each for each in os.environ if each.lower().startswith(("pip_", "uv_", "yarn_"))]:
        monkeypatch.delenv(name)
    with RegistryServer(authority=Authority(directory)) as server:
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.setenv("PIP_INDEX_URL", f"{server.url}/simple/")
        monkeypatch.setenv("npm_config_registry", f"{server.url}/")
        for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "NODE_EXTRA_CA_CERTS", "npm_config_cafile"):
            monkeypatch.setenv(name, str(server.authority.file))
        yield server


def downloaded(pattern):
    found = sorted(PACKAGE_MANAGERS.glob(pattern))
    assert found, "scripts/test -m slow downloads it"
    return found


def made_by(command, files, lock, directory, **variables):
    """The files, with the lock file that a real package manager makes for them outside any sandbox."""
    for name, text in files.items():
        (file := directory / "author" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    environment = {**os.environ, "HOME": str(directory / "authors-home"), **variables}
    done = subprocess.run(command, cwd=directory / "author", env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return {**files, lock: (directory / "author" / lock).read_text()}


def set_up(world, files, *, state=Setup.State.READY):
    """Commit the files and start a Ticket. Returns its worker, and the environment that it was told of."""
    world.repository.commit("main", files)
    worker = BuiltinWorker(world)
    assert worker.run(changes="git status --short") == {"changes": ""}
    record = Setup.objects.get()
    assert record.state == state, record.log
    return worker, record.environment


def passes(worker, project):
    """Whether the tests pass by the command that the worker was told, and leave the tracked files as they were."""
    [command] = project.tests
    assert command in worker.world.worker_calls[0].text
    tests = f"cd {project.directory} && ({command}) && git diff --exit-code && echo PASSED"
    output = worker.run(resume=True, tests=tests)["tests"]
    assert output.endswith("PASSED"), output
    return True


def origins(text):
    return set(re.findall(r"https?://[\w.:]+", text))
