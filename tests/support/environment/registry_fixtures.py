"""These fixtures start registries, and a sandbox that downloads from those that the executor discovers."""

from contextlib import ExitStack

import pytest

from executor.environment.registries import discovery
from executor.environment.registries.downloads import Downloads
from executor.environment.registries.named_files import named_by
from executor.sandbox.proxy import Proxy
from executor.sandbox.start import open_sandbox
from superagent.config.host_syntax import Endpoint
from superagent.config.schema import Execution
from superagent.work.lease import RowlessLease
from tests.support.environment.registry_servers import Authority, RegistryServer

PASSWORD = "the-registry's/password"


@pytest.fixture
def serve(tmp_path, monkeypatch):
    """Start a registry's server. The executor's machine trusts its certificate."""
    authority = Authority(tmp_path)
    monkeypatch.setenv("SSL_CERT_FILE", str(authority.file))
    with ExitStack() as stack:
        yield lambda files=None, *, tls=True, **options: stack.enter_context(
            RegistryServer(files, authority=authority if tls else None, **options)
        )


class Worker:
    """Runs commands in a sandbox. `refused` has the hosts that the proxy had to ask about."""

    def __init__(self):
        self.refused, self.sandbox = [], None

    def says(self, command):
        return self.sandbox.run(command, timeout_seconds=120).output

    def does(self, command):
        finished = self.sandbox.run(f"set -e; {command}", timeout_seconds=120)
        assert finished.code == 0, finished.output
        return finished.output

    def status_of(self, arguments):
        return self.says(f"curl -s --path-as-is -o /dev/null -w '%{{http_code}}' {arguments}")

    def write(self, files):
        for path, text in files.items():
            self.sandbox.write(path, text)


@pytest.fixture
def enter(db, host, sandboxes, tmp_path):
    """End any sandbox, and start another as a new executor process would."""

    def enter(*, allowed=(), public=False, expected=(), variables=None, withheld=None, **execution):
        sandboxes.close()
        named_by.cache_clear()
        worker = Worker()
        downloads = Downloads(discovery.registries(), public=public, expected=expected, withheld=withheld)
        proxy = Proxy(list(map(Endpoint.parse, allowed)), lambda each: worker.refused.append(str(each)), downloads)
        settings = Execution(**execution)
        options = {"execution": settings, "variables": variables or {}, "files": discovery.hidden_files(settings)}
        lease = RowlessLease("turn")
        opening = open_sandbox(host, lease=lease, lock_file=tmp_path / "lock", proxy=proxy, **options)
        worker.sandbox = sandboxes.enter_context(opening)
        return worker

    return enter


def table(ecosystem, url, username="team"):
    return f'registries.{ecosystem} = {{ url = "{url}", username = "{username}", password = "{PASSWORD}" }}'
