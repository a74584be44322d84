"""The one reading of the proxy variables. Libraries each have their own, so every client is told this one's answer."""

import base64
import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import IPv6Address
from typing import Self
from urllib.parse import quote, unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

from superagent.network.no_proxy import Exemption, exemptions_in

SOCKS = "socks5h"  # the proxy looks names up, whichever way it is spelled: this machine may be unable to
SCHEMES = {"http": "http", "https": "https", "socks": SOCKS, "socks5": SOCKS, SOCKS: SOCKS}
PORTS = {"http": 80, "https": 443, SOCKS: 1080}
VARIABLES = ("http_proxy", "https_proxy", "all_proxy")
LOOPBACK = exemptions_in("localhost, 127.0.0.0/8, ::1")
# The login ends at the last @, so a password is understood even if nobody encoded it.
_ADDRESS = re.compile(
    r"(?:(?P<scheme>[A-Za-z0-9]+)://)?(?:(?P<user>[^:]*)(?::(?!//)(?P<password>.*))?@)?"
    r"(?:(?P<name>[A-Za-z0-9_][A-Za-z0-9_.-]*)|\[(?P<ipv6>[0-9A-Fa-f:.]+)\])(?::(?P<port>[0-9]{1,5}))?/?"
)


@dataclass(frozen=True)
class CompanyProxy:
    scheme: str
    host: str
    port: int
    user: str = ""
    password: str = field(default="", repr=False)

    @classmethod
    def parse(cls, text: str) -> Self:
        """Raises ValueError, whose message repeats nothing of the text."""
        if not (found := _ADDRESS.fullmatch(text)):
            raise ValueError("must look like http://proxy.example.com:3128 or http://USER:PASSWORD@HOST:PORT")
        if not (scheme := SCHEMES.get((found["scheme"] or "http").lower())):
            raise ValueError("must start with http://, https://, socks5:// or socks5h://")
        if not 0 < (port := int(found["port"] or PORTS[scheme])) < 2**16:
            raise ValueError("must have a port from 1 to 65535")
        try:
            host = found["name"].encode("idna").decode().lower() if found["name"] else str(IPv6Address(found["ipv6"]))
        except ValueError:
            raise ValueError("must have a valid host name or address") from None
        try:
            user, password = (unquote(found[part] or "", errors="strict").encode() for part in ("user", "password"))
        except UnicodeError:
            raise ValueError("must have its user and password in UTF-8, with %25 for a % sign") from None
        return cls(scheme, host, port, user.decode(), password.decode())

    def __str__(self) -> str:
        """Returns the address without its user and password."""
        return f"{self.scheme}://{authority(self.host, self.port)}"

    @property
    def url(self) -> str:
        """The address with its user and password, in the spelling that every library reads alike."""
        login = f"{quote(self.user, safe='')}:{quote(self.password, safe='')}@" if self.has_login else ""
        return f"{self.scheme}://{login}{authority(self.host, self.port)}"

    @property
    def has_login(self) -> bool:
        return bool(self.user or self.password)

    @property
    def headers(self) -> dict[str, str]:
        return {"Proxy-Authorization": f"Basic {self._encoded_login}"} if self.has_login else {}

    @property
    def secrets(self) -> list[str]:
        """Each spelling of the password, or of a user without one, which may be a token.

        A proxy's error page may quote the request's header, also within a link.
        """
        secret, encoded = self.password or self.user, self._encoded_login.rstrip("=")
        spellings = [secret, encoded, quote(encoded), *(quote(each, safe="") for each in (secret, encoded))]
        return list(dict.fromkeys(spellings)) if secret else []

    @property
    def _encoded_login(self) -> str:
        return base64.b64encode(f"{self.user}:{self.password}".encode()).decode()


def authority(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def by_scheme() -> dict[str, CompanyProxy]:
    """Returns the proxy for `http` and for `https`, where there is one. Raises ImproperlyConfigured."""
    http, https, both = (_parsed(*_variable(name)) for name in VARIABLES)
    return {scheme: proxy for scheme, proxy in {"http": http or both, "https": https or both}.items() if proxy}


def exemptions() -> tuple[Exemption, ...]:
    return _exemptions(_variable("no_proxy")[1], os.environ.get("SUPERAGENT_URL", "").strip())


def proxy_for(scheme: str, host: str, port: int) -> CompanyProxy | None:
    proxy = by_scheme().get(scheme)
    return None if not proxy or any(each.covers(host, port) for each in exemptions()) else proxy


def proxy_for_url(url: str) -> CompanyProxy | None:
    try:
        return proxy_for(*destination_of(url))
    except ValueError:  # the client will refuse the address in its own way
        return None


def destination_of(url: str) -> tuple[str, str, int]:
    """Returns the scheme, the host and the port. A WebSocket counts as HTTP. Raises ValueError."""
    parts = urlsplit(url)
    scheme = {"ws": "http", "wss": "https"}.get(parts.scheme, parts.scheme)
    return scheme, parts.hostname or "", parts.port or PORTS.get(scheme, 0)


def secrets() -> list[tuple[str, str]]:
    """Returns the proxies' passwords under their names. It never raises, as the log's formatter asks."""
    found: list[tuple[str, str]] = []
    for name, value in map(_variable, VARIABLES):
        with suppress(ImproperlyConfigured):
            if proxy := _parsed(name, value):
                found += [(f"{name} password", each) for each in proxy.secrets]
    return found


def _variable(name: str) -> tuple[str, str]:
    """Returns the spelling that counts, and its value. Lower case wins, and an empty variable is not set."""
    values = ((each, os.environ.get(each, "").strip()) for each in (name, name.upper()))
    return next((each for each in values if each[1]), (name, ""))


@lru_cache(maxsize=16)
def _parsed(name: str, value: str) -> CompanyProxy | None:
    try:
        return CompanyProxy.parse(value) if value else None
    except ValueError as error:
        raise ImproperlyConfigured(f"{name}: {error}") from None


@lru_cache(maxsize=4)
def _exemptions(no_proxy: str, own_url: str) -> tuple[Exemption, ...]:
    """The installation's own port on the loopback is exempt too. No proxy could reach it."""
    with suppress(ValueError):
        _, host, port = destination_of(own_url)
        if any(each.covers(host, port) for each in LOOPBACK):
            no_proxy += f",{authority(host, port)}"
    return exemptions_in(no_proxy)
