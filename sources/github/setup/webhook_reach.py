"""Whether GitHub takes an address as a webhook. No name is looked up: GitHub's view of it may differ from ours."""

import ipaddress
import socket
from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address
from urllib.parse import urlsplit

# The endings that are reserved for private networks, and those that are in common use there and were never delegated.
PRIVATE_ENDINGS = {
    *("arpa", "internal", "invalid", "local", "test"),
    *("corp", "home", "intra", "intranet", "lan", "localdomain", "localnet", "private", "svc"),
}


def can_reach(address: str, *, from_internet: bool) -> bool:
    """GitHub's own cloud calls from the Internet, but an Enterprise Server may share a private network with us."""
    host = (urlsplit(address).hostname or "").rstrip(".")
    if ip := _as_ip(host):
        if ip.is_loopback or ip.is_unspecified or ip.is_link_local or ip.is_multicast:
            return False
        return not from_internet or (ip.is_global and not (isinstance(ip, IPv6Address) and ip.is_site_local))
    name, _, ending = host.rpartition(".")
    if ending == "localhost" or host == "localhost.localdomain":
        return False
    return not from_internet or (bool(name) and ending not in PRIVATE_ENDINGS)


def _as_ip(host: str) -> IPv4Address | IPv6Address | None:
    with suppress(ValueError):
        return (ip := IPv6Address(host)).ipv4_mapped or ip
    with suppress(OSError, ValueError):
        return ipaddress.ip_address(socket.inet_aton(host))  # which also reads short forms, such as 127.1
    return None
