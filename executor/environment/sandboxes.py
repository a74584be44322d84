"""Starting a repository's sandboxes: one for set-up, one for `prepare` and one for work, each with its own network."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from functools import cached_property

from executor.directories import SandboxDirectory
from executor.environment.registries import client_settings, discovery
from executor.environment.registries.downloads import Downloads
from executor.environment.repository import Repository
from executor.environment.toolchains import machine_toolchains
from executor.sandbox import bubblewrap
from executor.sandbox.downloader import ClientSettings
from executor.sandbox.layout import Layout
from executor.sandbox.proxy import Proxy
from executor.sandbox.session import Sandbox
from executor.sandbox.start import open_sandbox
from executor.setup_plan import Environment
from superagent.config.allowed_hosts import Endpoint
from superagent.config.schema import Execution
from superagent.work.lease import Lease

Opening = AbstractContextManager[Sandbox]


def admit_none(endpoint: Endpoint) -> bool:
    return False


class Sandboxes:
    """All show the machine's toolchains, and have the Source's `path` and `env`."""

    def __init__(self, repository: Repository, execution: Execution, lease: Lease) -> None:
        self.repository, self.lease = repository, lease
        self.toolchains = machine_toolchains.find(repository.settings.path)
        self.registries = discovery.registries(repository.settings.path)
        self.execution = execution.showing(self.toolchains.shown)
        self.is_isolated = execution.sandbox == "bubblewrap"

    def inside(self, directory: SandboxDirectory) -> Layout:
        """The directory's paths as its commands see them."""
        return bubblewrap.INSIDE if self.is_isolated else directory.layout(self.repository.mirror)

    def for_set_up(self, directory: SandboxDirectory, environment: Environment) -> Opening:
        """It can only download, and only from the registries and from public addresses."""
        downloads = Downloads(self.registries, public=True, expected=environment.addresses)
        proxy = Proxy([], admit_none, downloads=downloads)
        return self._open(directory, environment, proxy=proxy)

    def for_prepare(self, directory: SandboxDirectory, secrets: Mapping[str, str]) -> Opening:
        """It has the whole of the machine's network."""
        return self._open(directory, Environment(), secrets=secrets, online=True)

    def for_work(
        self,
        directory: SandboxDirectory,
        environment: Environment,
        ask: Callable[[Endpoint], bool] = admit_none,
        *,
        doors: int = 0,
    ) -> Opening:
        """It reaches the allowed hosts and those that `ask` admits, and may download unless the Source forbids it."""
        settings = self.repository.settings
        downloads = Downloads(self.registries, expected=environment.addresses) if settings.downloads else None
        proxy = Proxy([Endpoint.parse(entry) for entry in settings.allowed_hosts], ask, downloads=downloads)
        return self._open(directory, environment, proxy=proxy, doors=doors)

    def _clients(self, proxy: Proxy | None) -> ClientSettings | None:
        """Package managers keep to the registries that set-up used, also where the proxy serves no downloads."""
        if proxy and not (self.is_isolated and proxy.serves_downloads):
            return client_settings.settings_without_proxy(self.registries)
        return None

    @cached_property
    def _git_variables(self) -> dict[str, str]:
        committer = self.repository.forge.committer()
        return {
            "GIT_AUTHOR_NAME": committer.name,
            "GIT_AUTHOR_EMAIL": committer.email,
            "GIT_COMMITTER_NAME": committer.name,
            "GIT_COMMITTER_EMAIL": committer.email,
            "GIT_EDITOR": "true",
            "GIT_LFS_SKIP_SMUDGE": "1",
            "GIT_TERMINAL_PROMPT": "0",
        }

    def _open(
        self,
        directory: SandboxDirectory,
        environment: Environment,
        *,
        secrets: Mapping[str, str] | None = None,
        proxy: Proxy | None = None,
        online: bool = False,
        doors: int = 0,
    ) -> Opening:
        settings = self.repository.settings
        path = [*environment.path, str(self.inside(directory).home / ".local" / "bin"), *self.toolchains.path]
        variables = {
            **self._git_variables,
            **self.toolchains.variables,
            **environment.variables,
            **{name: value for name, value in settings.env.items() if value},
            "PATH": ":".join(dict.fromkeys(path)),
            **(secrets or {}),
        }
        return open_sandbox(
            directory.layout(self.repository.mirror),
            execution=self.execution,
            variables=variables,
            files=discovery.hidden_files(self.execution, settings.path),
            clients=self._clients(proxy),
            lock_file=directory.lock_file,
            lease=self.lease,
            proxy=proxy,
            online=online,
            doors=doors,
        )
