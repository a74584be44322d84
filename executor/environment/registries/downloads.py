"""Download-only access to the registries, for a sandbox's proxy."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress

from executor.environment.registries import client_settings
from executor.environment.registries.fetcher import Fetcher, Withheld
from executor.environment.registries.location import Location
from executor.environment.registries.named_files import named_by
from executor.environment.registries.private_addresses import loopback_address
from executor.environment.registries.read_only_server import ReadOnlyServer
from executor.environment.registries.registry import Registry
from executor.environment.registries.router import Router
from executor.environment.registries.sockets import Sockets
from executor.environment.registries.upstream import ConnectionPool
from executor.sandbox.downloader import ClientSettings, ProxyAccess
from superagent.config.host_syntax import Endpoint

MOST_LISTENERS = 32  # a lock file may name any number of ports


class Downloads:
    """A sandbox can read from these registries and their file hosts, and can neither write there nor see a credential.

    With `public`, a sandbox can also read from any host that has only public addresses. `expected` are addresses of
    files from the repository's lock files, by which a file host is recognised before any client has read the index.
    What is `withheld` is refused on every host.
    """

    def __init__(
        self,
        registries: Sequence[Registry],
        *,
        public: bool = False,
        expected: Iterable[str] = (),
        withheld: Withheld | None = None,
    ) -> None:
        self._registries, self._public, self._withheld = tuple(registries), public, withheld
        self._expected: list[Location] = []
        for address in expected:
            with suppress(ValueError):
                self._expected.append(Location.parse(address))

    @property
    def addresses(self) -> list[Endpoint]:
        origins = [each.base.origin for each in self._registries]
        origins += [origin for each in self._registries for origin in named_by(each).hosts]
        origins += [each.origin for each in self._expected]
        return list(dict.fromkeys(filter(None, (loopback_address(each.endpoint) for each in origins))))[:MOST_LISTENERS]

    def settings(self, proxy: Endpoint) -> ClientSettings:
        return client_settings.settings_behind(proxy, self._registries)

    @contextmanager
    def serving(self, proxy: ProxyAccess) -> Iterator[ReadOnlyServer]:
        sockets, authorities = Sockets(), [file for each in self._registries for file in each.authorities]
        with closing(ConnectionPool(authorities, sockets)) as pool:
            fetcher = Fetcher(self._registries, pool, proxy, self._withheld)
            router = Router(self._registries, fetcher, public=self._public, expected=self._expected)
            try:
                yield ReadOnlyServer(router, fetcher, proxy, sockets)
            finally:
                sockets.end()
