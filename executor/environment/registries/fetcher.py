"""Making one download for a sandbox: adding the registry's credentials, following redirects, scrubbing the answer."""

import gzip
import logging
import threading
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import partial
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse
from tempfile import SpooledTemporaryFile
from typing import IO, Protocol
from urllib.parse import quote

from executor.environment.registries.credential_scrubber import Scrubber
from executor.environment.registries.indexes import IndexPage, is_account_page
from executor.environment.registries.location import Location
from executor.environment.registries.named_files import named_by
from executor.environment.registries.private_addresses import Reach, loopback_address, reaches_of
from executor.environment.registries.registry import Credentials, Registry
from executor.environment.registries.upstream import ConnectionPool, NotServed
from executor.sandbox.downloader import ProxyAccess
from superagent.config.host_syntax import Endpoint
from superagent.network_failures import explain

log = logging.getLogger(__name__)

CHUNK = 1 << 18
LARGEST_PAGE = 256 << 20
MOST_REDIRECTS = 10
REDIRECTS = {301, 302, 303, 307, 308}
PARTIAL = ("range", "if-range")
CONDITIONAL = ("if-none-match", "if-modified-since")
PASSED_OUT = {"accept", "user-agent", "cache-control", "pragma", *PARTIAL, *CONDITIONAL}
PASSED_IN = {
    *("content-type", "content-length", "content-encoding", "content-range", "content-disposition", "accept-ranges"),
    *("etag", "last-modified", "cache-control", "expires", "age", "date", "vary", "retry-after"),
    *("x-checksum-md5", "x-checksum-sha1", "x-checksum-sha256"),
}
# The endings of files that a publisher made, and that clients verify by a hash. Such files pass unread.
PUBLISHED = (
    *(".whl", ".metadata", ".tgz", ".gz", ".bz2", ".xz", ".zip", ".mod", ".crate", "/download"),
    *(".jar", ".war", ".aar", ".pom", ".module", ".exe"),
)
WITHHELD = "This project's own releases and repository are not available here. Use the code in the working directory"

# Pages wait on disk, and a process holds only this many in memory.
_reading = threading.Semaphore(2)


@dataclass(frozen=True)
class Route:
    location: Location
    reach: Reach  # how near to this machine a host that the download leads to may be


@dataclass(frozen=True)
class Download:
    status: int
    headers: dict[str, str]
    body: Iterable[bytes]


class Access(IntEnum):
    """How much of an address a sandbox gets, from the most to the least."""

    OPEN = auto()
    PINNED = auto()  # a file of a withheld package that may pass, from wherever the registry keeps it
    TRIMMED = auto()  # an index page, of which only a part may pass
    REFUSED = auto()


class Withheld(Protocol):
    """What a sandbox may not download, although a registry has it."""

    def access(self, location: Location, registries: Sequence[Registry]) -> Access: ...

    def trimmed(self, location: Location, registries: Sequence[Registry], content: bytes) -> bytes:
        """Returns the part that may pass of a page whose access is TRIMMED."""


class Fetcher:
    """Downloads for one sandbox. The proxy listens at a loopback file host before the client sees it named."""

    def __init__(
        self, registries: Sequence[Registry], pool: ConnectionPool, proxy: ProxyAccess, withheld: Withheld | None = None
    ) -> None:
        self._registries = sorted(registries, key=lambda each: -len(each.base.target))
        self._pool, self._proxy, self._withheld = pool, proxy, withheld
        self._scrubber = Scrubber(registries)
        self._reaches: dict[Endpoint, Reach] = {}

    def reach_of(self, registry: Registry) -> Reach:
        return self._reach_at(registry.base.origin.endpoint)

    def credentials_for(self, location: Location) -> Credentials | None:
        """Returns credentials only below a registry's address or for a file that it named, and for no account page."""
        for registry in self._registries:
            if registry.credentials and location.has_safe_path:
                name = location.below(registry.base)
                if named_by(registry).has(location) if name is None else not is_account_page(name, registry):
                    return registry.credentials
        return None

    def read_index(self, page: IndexPage) -> list[Location]:
        """Fetches the index page, remembers the files that it names and returns them. Returns none on a failure."""
        headers = {"accept": page.accept, "accept-encoding": "gzip", "user-agent": "superagent"}
        route = Route(page.location, self.reach_of(page.registry))
        asking, files = self._follow("GET", route, headers), []
        with suppress(NotServed), asking as (response, found_at), _spooled(response) as spool, _reading:
            if response.status == HTTPStatus.OK:
                files = self._learn(page, page.files(self._scrubber.clean(_decoded(spool, response)), found_at))
        self._listen_for([page])
        return files

    @contextmanager
    def download(self, method: str, route: Route, given: Mapping[str, str]) -> Iterator[Download]:
        """Yields the upstream's response, fit for the sandbox. Raises NotServed."""
        location = route.location
        access = self._require_access(location, Access.TRIMMED)
        is_trimmed = access is Access.TRIMMED
        pages = [page for registry in self._registries if (page := IndexPage.at(location, registry))]
        has_secrets = any(each.credentials and each.base.origin == location.origin for each in self._registries)
        is_read = is_trimmed or bool(pages) or (has_secrets and not location.path.endswith(PUBLISHED))
        # A page could not be read if it came in parts, or not at all because the client has it cached.
        dropped = [*(PARTIAL if is_read else ())]
        is_unread = any(page.name not in named_by(page.registry).pages for page in pages)
        dropped += CONDITIONAL if is_unread or is_trimmed else ()
        headers = {name: value for name, value in given.items() if name in PASSED_OUT and name not in dropped}
        headers["accept-encoding"] = "gzip" if "gzip" in given.get("accept-encoding", "") else "identity"
        # An address that names nothing withheld may still be an alias, which a redirect or the file's name shows.
        check = partial(self._require_access, least=Access.PINNED if access is Access.OPEN else Access.REFUSED)
        with self._follow(method, route, headers, check) as (response, found_at):
            if (
                self._withheld
                and (file_name := response.headers.get_filename(found_at.file_name)) != found_at.file_name
            ):
                check(found_at.join(f"./{quote(file_name, errors='replace')}"))
            passed = self._headers_of(response)
            if is_trimmed:  # the whole page's validators would let a cache take the part for it
                passed = {name: passed[name] for name in passed.keys() & {"content-type", "content-encoding"}}
                passed["cache-control"] = "no-store"
            is_text = any(kind in passed.get("content-type", "") for kind in ("html", "json"))
            is_read = is_read or (has_secrets and (response.status >= HTTPStatus.BAD_REQUEST or is_text))
            if method == "HEAD" or response.status in {HTTPStatus.NO_CONTENT, HTTPStatus.NOT_MODIFIED}:
                response.read()
                self._listen_for(pages)
                yield Download(response.status, passed, ())
            elif is_read:
                with _spooled(response) as spool:
                    if self._rewrite(spool, response, pages, location, found_at, is_trimmed=is_trimmed):
                        passed.pop("content-encoding", None)
                    passed["content-length"] = str(spool.seek(0, 2))
                    spool.seek(0)
                    self._listen_for(pages)
                    yield Download(response.status, passed, iter(partial(spool.read, CHUNK), b""))
            else:
                yield Download(response.status, passed, iter(partial(response.read, CHUNK), b""))

    def _require_access(self, location: Location, least: Access) -> Access:
        access = self._withheld.access(location, self._registries) if self._withheld else Access.OPEN
        if access > least:
            raise NotServed(403, WITHHELD)
        return access

    @contextmanager
    def _follow(
        self,
        method: str,
        route: Route,
        headers: Mapping[str, str],
        check: Callable[[Location], object] = lambda _: None,
    ) -> Iterator[tuple[HTTPResponse, Location]]:
        """`check` sees the address of each redirect, before that is followed."""
        first = location = route.location
        is_registry = any(each.base.origin == first.origin for each in self._registries)
        credentials, reach, has_left = self.credentials_for(first), route.reach, False
        try:
            for _ in range(MOST_REDIRECTS):
                sent = {**headers, "authorization": credentials.header} if credentials else headers
                # The operator chose the registry, so it is trusted wherever it resolves to.
                nearest = max(Reach) if is_registry and not has_left else reach
                with self._pool.send(method, location, sent, nearest) as response:
                    if response.status not in REDIRECTS:
                        yield response, location
                        return
                    response.read(CHUNK)
                reach = min(reach, self._reach_at(location.origin.endpoint))
                location = location.join(response.headers.get("location", ""))
                check(location)
                has_left = has_left or location.origin != first.origin
                # A redirect to a package's file names that file, as an index would.
                if has_left or not (credentials and location.path.endswith(PUBLISHED) and location.has_safe_path):
                    credentials = None if has_left else self.credentials_for(location)
        except (OSError, HTTPException, ValueError, EOFError, zlib.error) as error:
            if obstacle := explain(error, str(location)):
                log.warning("A download failed. %s", obstacle)  # few package managers show the reason
            why = obstacle or f"The download from {first.origin.endpoint} failed: {type(error).__name__}"
            raise NotServed(502, why) from error
        raise NotServed(502, f"{first.origin.endpoint} redirects without end")

    def _reach_at(self, endpoint: Endpoint) -> Reach:
        if endpoint not in self._reaches:
            with suppress(OSError):
                self._reaches[endpoint] = min(reaches_of(endpoint))
        return self._reaches.get(endpoint, Reach.PUBLIC)

    def _listen_for(self, pages: Iterable[IndexPage]) -> None:
        hosts = [origin.endpoint for page in pages for origin in named_by(page.registry).hosts]
        for address in filter(None, map(loopback_address, hosts)):
            self._proxy.listen(address)

    def _headers_of(self, response: HTTPResponse) -> dict[str, str]:
        given = {name.lower(): " ".join(value.split()) for name, value in response.getheaders()}
        if response.chunked or response.length is None:
            given.pop("content-length", None)
        passed = {name: value for name, value in given.items() if name in PASSED_IN and value.isascii()}
        return {name: value for name, value in passed.items() if self._scrubber.clean(value.encode()) == value.encode()}

    def _rewrite(
        self,
        spool: IO[bytes],
        response: HTTPResponse,
        pages: list[IndexPage],
        asked: Location,
        found_at: Location,
        *,
        is_trimmed: bool,
    ) -> bool:
        """Learns from the spooled page and scrubs it in place. Returns whether it changed, which also decodes it."""
        is_moved = found_at != asked
        with _reading:
            given = _decoded(spool, response)
            content = self._scrubber.clean(given, is_error=response.status >= HTTPStatus.BAD_REQUEST)
            for page in pages if response.status == HTTPStatus.OK else ():
                is_new = is_moved or page.may_name_more_than(content, named_by(page.registry).hosts)
                self._learn(page, page.files(content, found_at) if is_new else [])
                content = page.for_sandbox(content, found_at if is_moved else None)
            if self._withheld and is_trimmed and response.status < HTTPStatus.BAD_REQUEST:
                content = self._withheld.trimmed(asked, self._registries, content)
            if content is given:
                return False
            spool.seek(0)
            spool.truncate()
            spool.write(content)
            return True

    def _learn(self, page: IndexPage, files: list[Location]) -> list[Location]:
        if files and self.reach_of(page.registry) < Reach.MACHINE:
            near = {origin for origin in {each.origin for each in files} if loopback_address(origin.endpoint)}
            files = [each for each in files if each.origin not in near]
        named_by(page.registry).add(page.name, files)
        return files


@contextmanager
def _spooled(response: HTTPResponse) -> Iterator[IO[bytes]]:
    with SpooledTemporaryFile(CHUNK) as spool:
        while chunk := response.read(CHUNK):
            spool.write(chunk)
            _require_bounded(spool.tell())
        if response.length:
            raise EOFError
        yield spool


def _decoded(spool: IO[bytes], response: HTTPResponse) -> bytes:
    spool.seek(0)
    match response.headers.get("content-encoding", "identity").lower():
        case "identity":
            return spool.read()
        case "gzip":
            with gzip.GzipFile(fileobj=spool, mode="rb") as unpacked:
                content = unpacked.read(LARGEST_PAGE + 1)
            _require_bounded(len(content))
            return content
    raise NotServed(502, "The registry answered in an encoding that it was not asked for")


def _require_bounded(size: int) -> None:
    if size > LARGEST_PAGE:
        raise NotServed(502, f"The registry's page has more than {LARGEST_PAGE >> 20} MB")
