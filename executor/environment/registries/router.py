"""Which hosts a sandbox may download from, and where each of its requests goes."""

import threading
from collections.abc import Sequence
from contextlib import suppress

from executor.environment.registries.fetcher import Fetcher, Route
from executor.environment.registries.indexes import CARGO_SETTINGS, IndexPage
from executor.environment.registries.location import Location, Origin
from executor.environment.registries.named_files import named_by
from executor.environment.registries.private_addresses import Reach, loopback_address, reaches_of
from executor.environment.registries.registry import Registry
from superagent.config.host_syntax import Endpoint

# These clients download from a lock file's address without reading the index, and name themselves in a CONNECT.
SKIP_THE_INDEX = {"uv": "python", "yarn": "npm"}


class Router:
    """Routes one sandbox's requests. `expected` addresses, from lock files, allow nothing that an index does not."""

    def __init__(
        self, registries: Sequence[Registry], fetcher: Fetcher, *, public: bool, expected: Sequence[Location]
    ) -> None:
        self._registries, self._fetcher, self._public, self._expected = registries, fetcher, public, expected
        self._stood_in_for: dict[Endpoint, Registry] = {}
        self._checked: set[Endpoint] = set()
        self._found_public: set[Endpoint] = set()
        self._learning = threading.Lock()

    def serves(self, endpoint: Endpoint) -> bool:
        """Whether downloads from the endpoint are served. An index is asked only about a lock file's hosts."""
        return self._is_known(endpoint) or self._is_public(endpoint) or self._is_confirmed(endpoint)

    def may_serve(self, endpoint: Endpoint, user_agent: str) -> bool:
        """Whether to end a tunnel's TLS, which for some clients is the only way to find out what they want."""
        if self.serves(endpoint):
            return True
        client = user_agent.partition("/")[0].partition(" ")[0].lower()
        if client == "cargo":
            pages = [IndexPage(each, CARGO_SETTINGS) for each in self._registries if each.ecosystem == "cargo"]
            self._read(pages, endpoint)
            return self._is_known(endpoint)
        return any(each.ecosystem == SKIP_THE_INDEX.get(client) for each in self._registries)

    def route(self, location: Location) -> Route | None:
        """Returns where the request goes, or None if it is no download."""
        endpoint = location.origin.endpoint
        if route := self._direct(location):
            self._find_credentials(location)
            return route
        has_mirror = any(not page.registry.is_default for page in self._pages_naming(location))
        is_expected = (has_mirror or not self._is_public(endpoint)) and self._is_confirmed(endpoint)
        if is_expected and (route := self._direct(location) or self._from_registry(location)):
            return route
        if self._is_public(endpoint):
            return Route(location, Reach.PUBLIC)
        self._read(self._pages_naming(location), endpoint)
        return self._direct(location)

    def _direct(self, location: Location) -> Route | None:
        reaches = [self._fetcher.reach_of(each) for each in self._registries if location.origin in _origins(each)]
        return Route(location, max(reaches)) if reaches else None

    def _find_credentials(self, location: Location) -> None:
        """Reads the index where needed: a file beside a registry's address gets credentials only once it is named."""
        for registry in self._registries:
            if registry.base.origin != location.origin:
                continue
            # Cargo keeps the settings that name its file host, and would not ask for them again.
            is_crate = registry.ecosystem == "cargo" and location.below(registry.base) not in {None, CARGO_SETTINGS}
            if is_crate and CARGO_SETTINGS not in named_by(registry).pages:
                self._fetcher.read_index(IndexPage(registry, CARGO_SETTINGS))
            page = IndexPage.naming(location, registry) if registry.credentials else None
            if page and not self._fetcher.credentials_for(location):
                self._fetcher.read_index(page)

    def _from_registry(self, file: Location) -> Route | None:
        """Returns the route to a registry's copy of a file that a lock file names on a host that is never contacted."""
        if not (registry := self._stood_in_for.get(file.origin.endpoint)):
            return None
        for page in (each for each in self._pages_naming(file) if each.registry.ecosystem == registry.ecosystem):
            usual = page.registry.base.join(f"{page.name}/-/{file.file_name}")
            if page.registry.ecosystem == "npm" and page.registry.is_default:
                return self._direct(usual)
            if copy := _same_file(file, self._fetcher.read_index(page)):
                return self._direct(copy)
        return None

    def _is_known(self, endpoint: Endpoint) -> bool:
        return any(origin.endpoint == endpoint for each in self._registries for origin in _origins(each))

    def _is_public(self, endpoint: Endpoint) -> bool:
        """Whether the endpoint counts as public. Each connection resolves it again, so changing it gains nothing."""
        if self._public and endpoint not in self._found_public:
            with suppress(OSError):
                if max(reaches_of(endpoint)) == Reach.PUBLIC:
                    self._found_public.add(endpoint)
        return endpoint in self._found_public

    def _is_confirmed(self, endpoint: Endpoint) -> bool:
        """Whether a lock file names the endpoint, and an index either names it too or has the same files."""
        files = [each for each in self._expected if each.origin.endpoint == endpoint]
        if not files:
            return False
        with self._learning:
            pages = [] if endpoint in self._checked else [(f, page) for f in files for page in self._pages_naming(f)]
            for file, page in pages:
                if self._is_known(endpoint) or endpoint in self._stood_in_for:
                    break
                if named := self._fetcher.read_index(page):
                    self._checked.add(endpoint)
                # A server on the loopback is no other name of a registry.
                if _same_file(file, named) and not self._is_known(endpoint) and not loopback_address(endpoint):
                    self._stood_in_for[endpoint] = page.registry
        return self._is_known(endpoint) or endpoint in self._stood_in_for

    def _read(self, pages: list[IndexPage], wanted: Endpoint) -> None:
        """Reads pages until one names the wanted host. One thread reads, as a client asks for many files at once."""
        for page in pages:
            with self._learning:
                if not self._is_known(wanted) and page.name not in named_by(page.registry).pages:
                    self._fetcher.read_index(page)

    def _pages_naming(self, file: Location) -> list[IndexPage]:
        """Returns the pages that would name the file. A scope with a registry of its own is looked for only there."""
        pages = [page for each in self._registries if (page := IndexPage.naming(file, each))]
        scoped = [page for page in pages if page.name.startswith(f"{page.registry.name}/")]
        return scoped or [page for page in pages if not page.registry.name.startswith("@")]


def _origins(registry: Registry) -> list[Origin]:
    return [registry.base.origin, *named_by(registry).hosts]


def _same_file(file: Location, named: list[Location]) -> Location | None:
    name = file.file_name.removesuffix(".metadata")
    found = next((each for each in named if each.file_name == name), None)
    return found and (found if name == file.file_name else found.join(f"./{found.file_name}.metadata"))
