"""How near to the executor's machine an address is. A server may lead only to addresses that are no nearer than it."""

import socket
import threading
import time
from contextlib import suppress
from enum import IntEnum
from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from pathlib import Path

from superagent.config.host_syntax import Endpoint
from superagent.network import proxies

# Addresses in these networks carry an IPv4 address in their last 32 bits.
TRANSLATED = (IPv6Network("::ffff:0:0/96"), IPv6Network("64:ff9b::/96"))
OWN_IPV6 = Path("/proc/net/if_inet6")
LOOKUP_SECONDS = 2
REMEMBERED_SECONDS = 300


class Reach(IntEnum):
    PUBLIC = 0
    PRIVATE = 1
    MACHINE = 2
    LINK_LOCAL = 3  # where a cloud hands out the machine's credentials


# What a name says of its host, by its ending. The first that fits decides.
ENDINGS = {
    Reach.LINK_LOCAL: (".metadata", ".metadata.google.internal", ".metadata.goog", ".instance-data"),
    Reach.MACHINE: (".localhost", ".localhost.localdomain", ".ip6-localhost", ".ip6-loopback"),
    Reach.PRIVATE: (".internal", ".local", ".localdomain", ".home.arpa", ".lan", ".home", ".corp", ".intranet", ".svc"),
}


def reaches_of(endpoint: Endpoint) -> list[Reach]:
    """Returns how near each of the endpoint's addresses is. Raises OSError.

    Behind a proxy this machine may know no outside name. A host that it does not know is judged by its name.
    """
    if not any(proxies.proxy_for(scheme, endpoint.host, endpoint.port) for scheme in ("http", "https")):
        return list(resolve(endpoint).values())
    name = endpoint.host.removesuffix(".")
    with suppress(ValueError):
        return [reach_of(name)]
    # A proxy may read an odd number in its own way, such as 010.0.0.1 without octal.
    least = Reach.PRIVATE if name.rpartition(".")[2].isdigit() else Reach.PUBLIC
    with suppress(OSError):  # an address in any other spelling, such as 0x7f.1
        return [max(least, reach_of(str(socket.getaddrinfo(name, None, flags=socket.AI_NUMERICHOST)[0][4][0])))]
    if least is Reach.PRIVATE:
        return [least]
    return list(_looked_up(endpoint, time.monotonic() // REMEMBERED_SECONDS)) or [_reach_by_name(endpoint.host)]


@lru_cache(maxsize=1024)
def _looked_up(endpoint: Endpoint, _period: float) -> list[Reach]:
    """A firewall may drop the question, so the answer is not waited for long. A late one still joins the list."""
    reaches: list[Reach] = []

    def look_up() -> None:
        with suppress(OSError, UnicodeError):
            reaches.extend(resolve(endpoint).values())

    asking = threading.Thread(target=look_up, name="name lookup", daemon=True)
    asking.start()
    asking.join(LOOKUP_SECONDS)
    return reaches


def _reach_by_name(host: str) -> Reach:
    name = host.removesuffix(".")
    otherwise = Reach.PUBLIC if "." in name else Reach.PRIVATE
    return next((reach for reach, endings in ENDINGS.items() if f".{name}".endswith(endings)), otherwise)


def resolve(endpoint: Endpoint) -> dict[str, Reach]:
    """Returns the endpoint's IP addresses with their reach, in the order in which to try them. Raises OSError."""
    found = socket.getaddrinfo(endpoint.host, endpoint.port, type=socket.SOCK_STREAM)
    return {str(each[4][0]): reach_of(str(each[4][0])) for each in found}


def reach_of(text: str) -> Reach:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        is_translated = any(address in network for network in TRANSLATED)
        address = IPv4Address(address.packed[-4:]) if is_translated else address.sixtofour or address
    if address.is_link_local:
        return Reach.LINK_LOCAL
    if address.is_loopback or address.is_unspecified or _is_own(address):
        return Reach.MACHINE
    is_site_local = isinstance(address, IPv6Address) and address.is_site_local
    is_special = address.is_multicast or address.is_reserved or is_site_local
    return Reach.PUBLIC if address.is_global and not is_special else Reach.PRIVATE


def loopback_address(endpoint: Endpoint) -> Endpoint | None:
    """Returns the loopback address at which a sandbox's client looks for this endpoint, or None if it is remote."""
    try:
        address = IPv4Address("127.0.0.1" if endpoint.host == "localhost" else endpoint.host)
    except ValueError:
        return None
    return Endpoint(str(address), endpoint.port) if address.is_loopback and address.packed[-1] != 255 else None


def _is_own(address: IPv4Address | IPv6Address) -> bool:
    try:
        if isinstance(address, IPv6Address):
            return address.packed.hex() in OWN_IPV6.read_text()
        # Nothing is sent. A machine may be set to bind any address, but it has a route only from one of its own.
        with socket.socket(type=socket.SOCK_DGRAM) as connection:
            connection.bind((str(address), 0))
            connection.connect(connection.getsockname())
    except OSError:
        return False
    return True
