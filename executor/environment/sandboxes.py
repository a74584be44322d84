"""Starting a repository's sandboxes: for set-up, `prepare`, work and installing, each with its own network."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property

from executor.directories import SandboxDirectory
from executor.environment import company_network
from executor.environment.registries import client_settings, discovery
from executor.environment.registries.downloads import Downloads
from executor.environment.registries.fetcher import Withheld
from executor.environment.repository import Repository
from executor.environment.toolchains import machine_toolchains
from executor.environment.toolchains.browser import find_browser
from executor.sandbox import bubblewrap
from executor.sandbox.downloader import ClientSettings
from executor.sandbox.layout import Layout
from executor.sandbox.proxy import Proxy
from executor.sandbox.session import Sandbox
from executor.sandbox.start import SYSTEM_PATH, open_sandbox
from executor.setup_plan import Environment
from superagent.config.host_syntax import Endpoint
from superagent.config.schema import Execution
from superagent.work.lease import Lease

Opening = AbstractContextManager[Sandbox]
Admits = Callable[[Endpoint], bool]


def admit_none(endpoint: Endpoint) -> bool:
    return False


class Sandboxes:
    """Opens a repository's sandboxes. Each shows the machine's toolchains, and has the Source's `path` and `env`."""

    def __init__(
        self, repository: Repository, execution: Execution, lease: Lease, *, withheld: Withheld | None = None
    ) -> None:
        """No sandbox can download what is `withheld`, except that of `prepare`, which has the machine's network."""
        self.repository, self.lease, self._withheld = repository, lease, withheld
        self.toolchains = machine_toolchains.find(repository.settings.path)
        self.registries = discovery.registries(repository.settings.path)
        self.execution = execution.showing(self.toolchains.shown)
        self.is_isolated = execution.sandbox == "bubblewrap"

    def inside(self, directory: SandboxDirectory) -> Layout:
        """Returns the directory's paths as commands in its sandbox see them."""
        return (
            bubblewrap.INSIDE
            if self.is_isolated
            else Layout(directory.home, directory.exchange, self.repository.mirror)
        )

    def for_set_up(self, directory: SandboxDirectory, environment: Environment) -> Opening:
        """Opens a sandbox that can only download, and only from the registries and from public addresses."""
        downloads = Downloads(self.registries, public=True, expected=environment.addresses, withheld=self._withheld)
        return self._open(directory, environment, proxy=Proxy([], admit_none, downloads=downloads))

    def for_prepare(self, directory: SandboxDirectory, secrets: Mapping[str, str]) -> Opening:
        """Opens a sandbox that has the whole of the machine's network."""
        return self._open(directory, Environment(), secrets=secrets, online=True)

    def for_work(
        self, directory: SandboxDirectory, environment: Environment, ask: Admits = admit_none, *, host_ports: int = 0
    ) -> Opening:
        """Opens a sandbox that reaches the allowed hosts, what `ask` admits and, if the Source permits, registries."""
        hosts = [Endpoint.parse(entry) for entry in self.repository.settings.allowed_hosts]
        proxy = Proxy(hosts, ask, downloads=self._downloads(environment))
        return self._open(directory, environment, proxy=proxy, host_ports=host_ports)

    def for_install(self, directory: SandboxDirectory, environment: Environment) -> Opening:
        """Opens a sandbox for a change's dependencies, which reaches only the registries that a worker does."""
        return self._open(directory, environment, proxy=Proxy([], admit_none, downloads=self._downloads(environment)))

    @property
    def browser(self) -> str | None:
        return find_browser(self.toolchains.path)

    def _downloads(self, environment: Environment) -> Downloads | None:
        is_permitted = self.repository.settings.downloads
        return (
            Downloads(self.registries, expected=environment.addresses, withheld=self._withheld)
            if is_permitted
            else None
        )

    @cached_property
    def _git_variables(self) -> dict[str, str]:
        committer = self.repository.forge.committer()
        names = dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), committer.name)
        emails = dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), committer.email)
        return names | emails | {"GIT_EDITOR": "true", "GIT_LFS_SKIP_SMUDGE": "1", "GIT_TERMINAL_PROMPT": "0"}

    @contextmanager
    def _open(
        self,
        directory: SandboxDirectory,
        environment: Environment,
        *,
        secrets: Mapping[str, str] | None = None,
        proxy: Proxy | None = None,
        online: bool = False,
        host_ports: int = 0,
    ) -> Iterator[Sandbox]:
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
        has_machines_network = online or not self.is_isolated
        with (
            company_network.relay() if has_machines_network else nullcontext(ClientSettings()) as relayed,
            open_sandbox(
                directory.layout(self.repository.mirror),
                execution=self.execution,
                variables=variables,
                files=discovery.hidden_files(self.execution, settings.path),
                clients=self._client_settings(proxy) | relayed,
                lock_file=directory.lock_file,
                lease=self.lease,
                proxy=proxy,
                online=online,
                host_ports=host_ports,
            ) as sandbox,
        ):
            yield sandbox

    def _client_settings(self, proxy: Proxy | None) -> ClientSettings:
        path = [*self.toolchains.path, *SYSTEM_PATH.split(":")]
        trusting = company_network.trust_settings(path, is_isolated=self.is_isolated)
        if not proxy:
            return trusting
        if self.is_isolated and proxy.serves_downloads:
            return proxy.download_settings() | trusting
        # Package managers keep to the registries that set-up used, also where the proxy serves no downloads.
        return client_settings.settings_without_proxy(self.registries) | trusting
