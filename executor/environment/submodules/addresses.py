"""Turning any address in `.gitmodules` into the HTTP address at which the host may ask for the submodule."""

import posixpath
import re
from dataclasses import dataclass, replace
from typing import Self
from urllib.parse import urlsplit

from executor.environment.registries import private_addresses
from executor.environment.registries.location import PORTS, Origin
from superagent.config.host_syntax import Endpoint
from superagent.network import proxies

OVER_HTTPS = ("ssh", "git+ssh", "ssh+git", "git")  # a public repository at such a scheme is served over HTTPS too

_SCP = re.compile(r"(?:[^@/:]+@)?([^@/:]+):(?!//|:)(.+)")
_HOST = re.compile(r"[a-z0-9]([a-z0-9._-]{0,252})|[0-9a-f.]*:[0-9a-f:.]+")
_PATH = re.compile(r"(/(?!\.\.?(/|$))[\w.~+@-]+)+", re.ASCII)


class Unavailable(Exception):
    """A submodule cannot be fetched. The message says why, for the log."""


@dataclass(frozen=True)
class Address:
    """A repository's HTTP address. It has no user, password or query, whatever `.gitmodules` says."""

    scheme: str
    host: str
    port: int
    path: str

    @classmethod
    def parse(cls, url: str) -> Self:
        if scp := _SCP.fullmatch(url):
            url = f"ssh://{scp[1]}/{scp[2].lstrip('/')}"
        try:
            parts = urlsplit(url)
            scheme, port = ("https", None) if parts.scheme in OVER_HTTPS else (parts.scheme, parts.port)
        except ValueError as error:
            raise Unavailable("Its address cannot be read.") from error
        if scheme not in PORTS:
            raise Unavailable("Its address is not one for HTTP, SSH or git's own protocol.")
        host, path = parts.hostname or "", parts.path.rstrip("/")
        if not (_HOST.fullmatch(host) and _PATH.fullmatch(path)):
            raise Unavailable("Its address cannot be read.")
        return cls(scheme, host, port or PORTS[scheme], path)

    def __str__(self) -> str:
        return f"{self.site}{self.path}"

    @property
    def site(self) -> str:
        return f"{self.scheme}://{Origin(self.scheme, Endpoint(self.host, self.port)).authority}"

    @property
    def repository(self) -> str:
        """The repository's name on its server, such as `acme/widgets`."""
        return self.path.removeprefix("/").removesuffix(".git")


def resolve(url: str, *, parent: Address, home: Address) -> Address:
    """Returns a submodule's address. `parent` has the submodule, and `home` is the Ticket's own repository."""
    if url.startswith(("./", "../")):
        url = parent.site + posixpath.normpath(f"{parent.path}/{url}")
    address = Address.parse(url)
    # An address for SSH does not tell the scheme and the port at which the same server speaks HTTP.
    if address.host == home.host and address.port == PORTS[address.scheme]:
        return replace(home, path=address.path)
    return address


def public_ips(address: Address) -> list[str]:
    """Returns the host's IP addresses, or none if the proxy looks it up. Raises Unavailable unless it is public."""
    endpoint = Endpoint(address.host, address.port)
    is_direct = not proxies.proxy_for(address.scheme, address.host, address.port)
    try:
        numbers = private_addresses.resolve(endpoint) if is_direct else {}
        reaches = numbers.values() if is_direct else private_addresses.reaches_of(endpoint)
    except (OSError, UnicodeError) as error:
        raise Unavailable(f"The host {address.host} is not known.") from error
    if set(reaches) != {private_addresses.Reach.PUBLIC}:
        raise Unavailable(f"The host {address.host} is not on the public internet.")
    return list(numbers)
