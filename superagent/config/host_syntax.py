"""The entries of `allowed_hosts`. The configuration and the proxy read them with the same parser."""

import ipaddress
import re
from dataclasses import dataclass
from typing import Annotated, Self

from django.utils.translation import gettext as _
from pydantic import AfterValidator

HTTPS_PORT = 443
LONGEST_NAME = 253
_LABEL = "[a-z0-9_][a-z0-9_-]{0,62}"
_ENTRY = re.compile(rf"(?:(?P<name>{_LABEL}(?:\.{_LABEL})*)\.?|\[(?P<ipv6>[0-9a-f:.]+)\])(?::(?P<port>[0-9]{{1,5}}))?")


@dataclass(frozen=True)
class Endpoint:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str, default_port: int = HTTPS_PORT) -> Self:
        """Parse HOST or HOST:PORT. Raises ValueError, worded for whoever wrote the configuration."""
        if "*" in text:
            raise ValueError(_("must name one host, as there are no wildcards"))
        if not (found := _ENTRY.fullmatch(text.lower())) or len(found["name"] or "") > LONGEST_NAME:
            raise ValueError(_("must be HOST or HOST:PORT in ASCII, like example.com:8443, without a scheme or a path"))
        if not 0 < (port := int(found["port"] or default_port)) < 2**16:
            raise ValueError(_("must have a port from 1 to 65535"))
        try:
            return cls(found["name"] or str(ipaddress.IPv6Address(found["ipv6"])), port)
        except ipaddress.AddressValueError:
            raise ValueError(_("must have an IPv6 address between its brackets, like [2001:db8::1]")) from None

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == HTTPS_PORT else f"{host}:{self.port}"


# An entry is stored in one canonical spelling, so that entries can be compared as text.
HostEntry = Annotated[str, AfterValidator(lambda text: str(Endpoint.parse(text)))]
