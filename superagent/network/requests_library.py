"""Where requests differs from the other clients. PyGithub and lark-oapi make their own sessions, so it is told once."""

import ssl
from typing import Any

import requests
from requests.adapters import HTTPAdapter
from urllib3 import connection
from urllib3.util import create_urllib3_context

from superagent.network import proxies, trust

_usual_cert_verify = HTTPAdapter.cert_verify


def _should_bypass_proxies(url: str, no_proxy: str | None) -> bool:
    """Its own knows no port after an address, no default port and no network of IPv6."""
    return not proxies.proxy_for_url(url)


def _proxy_headers(self: HTTPAdapter, proxy: str) -> dict[str, str]:
    """Its own sends a password in Latin-1."""
    return proxies.CompanyProxy.parse(proxy).headers


def _rebuild_proxies(self: requests.Session, request: requests.PreparedRequest, _before: object) -> dict[str, str]:
    """After a redirect its own keeps the proxy for an exempt host, and gives a SOCKS proxy's password to the server."""
    request.headers.pop("Proxy-Authorization", None)
    return requests.utils.resolve_proxies(request, {}, self.trust_env)


def _create_context(**options: Any) -> ssl.SSLContext:
    return trust.as_lenient_as_git(create_urllib3_context(**options))


def _cert_verify(self: HTTPAdapter, conn: Any, url: str, verify: Any, cert: Any) -> None:
    """On the way to an http:// address, its own gives the password to an https:// proxy that it has not verified."""
    _usual_cert_verify(self, conn, f"{conn.scheme}://", verify, cert)


REPLACEMENTS: list[tuple[object, str, object]] = [
    (requests.utils, "should_bypass_proxies", _should_bypass_proxies),
    (HTTPAdapter, "proxy_headers", _proxy_headers),
    (HTTPAdapter, "cert_verify", _cert_verify),
    (requests.Session, "rebuild_proxies", _rebuild_proxies),
    (connection, "create_urllib3_context", _create_context),
]


def align() -> None:
    for owner, name, replacement in REPLACEMENTS:
        setattr(owner, name, replacement)
