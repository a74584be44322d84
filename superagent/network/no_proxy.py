"""The entries of `no_proxy`, which name the hosts that are reached directly."""

import re
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import IPv4Network, IPv6Network, ip_address, ip_network
from typing import Self

_ENTRY = re.compile(r"(?:[a-z0-9]+://)?(?:\[(?P<ipv6>[^\]]+)\]|(?P<host>[^:/@]+))(?::(?P<port>[0-9]{1,5}))?/?")
_FIRST_OCTETS = re.compile(r"((?:[0-9]{1,3}\.){1,3})\*(?:\.\*)*")


@dataclass(frozen=True)
class Exemption:
    hosts: str | IPv4Network | IPv6Network  # a name stands for all below it too, and "" for every host
    port: int | None = None

    @classmethod
    def parse(cls, entry: str) -> Self | None:
        """Returns None for an entry that names no host. Many programs share the variable, so that is no error."""
        if octets := _FIRST_OCTETS.fullmatch(entry):
            count = octets[1].count(".")
            entry = f"{octets[1]}{'.'.join('0' * (4 - count))}/{8 * count}"
        with suppress(ValueError):
            return cls(ip_network(entry.replace("[", "").replace("]", "") if "/" in entry else entry, strict=False))
        if not (found := _ENTRY.fullmatch(entry.lower())):
            return None
        host, port = found["ipv6"] or found["host"], int(found["port"]) if found["port"] else None
        with suppress(ValueError):
            return cls(ip_network(host), port)
        name = host.removeprefix("*").strip(".")
        return cls(name, port) if host == "*" or re.fullmatch(r"[\w.-]+", name) else None

    def covers(self, host: str, port: int) -> bool:
        """Names are compared with names and addresses with addresses. Nothing is looked up."""
        if self.port not in {None, port}:
            return False
        try:
            address = ip_address(host)
        except ValueError:
            name = f".{host.lower().removesuffix('.')}"
            return isinstance(self.hosts, str) and (not self.hosts or name.endswith(f".{self.hosts}"))
        return not self.hosts if isinstance(self.hosts, str) else address in self.hosts

    def __str__(self) -> str:
        host = str(self.hosts) or "*"
        if not isinstance(self.hosts, str) and self.hosts.num_addresses == 1:
            host = str(self.hosts.network_address)
        if self.port is None:
            return host
        return f"[{host}]:{self.port}" if ":" in host else f"{host}:{self.port}"


def exemptions_in(value: str) -> tuple[Exemption, ...]:
    return tuple(dict.fromkeys(filter(None, map(Exemption.parse, re.split(r"[\s,;|\"']+", value)))))
