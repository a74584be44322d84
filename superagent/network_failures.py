"""Telling that the company's proxy or a certificate kept a client from a host, whichever library it uses."""

import re
from collections.abc import Iterator

from superagent.config.causes import Cause, Code
from superagent.config.fields import gettext_noop as _
from superagent.network import proxies


class NetworkCause(Code):
    """Why a host was not reached, with the remedy."""

    PROXY_LOGIN_REFUSED = _(
        "The proxy {proxy} wants a user and a password, or refuses those that it got (407). "
        "Put the right ones, percent-encoded, into its address in https_proxy, http_proxy or all_proxy."
    )
    PROXY_UNREACHABLE = _(
        "The proxy {proxy} cannot be reached. Check its scheme, host and port in https_proxy, http_proxy or all_proxy."
    )
    PROXY_DECLINED = _(
        "The proxy {proxy} did not connect to {host} ({answer}). "
        "Check that it allows this host, or name the host in no_proxy if it is reached directly."
    )
    CERTIFICATE_REFUSED = _(
        "This machine does not trust the certificate of {host}. "
        "If a private authority signed it, set SUPERAGENT_CA_FILE to a file with that authority's certificate."
    )
    CERTIFICATE_INVALID = _(
        "The certificate of {host} has expired, is not valid yet, or is for another name. "
        "Check the address and this machine's clock, or have the certificate renewed."
    )


# Most libraries, and git, tell these failures apart only in words. Each error is one line, as "Type: message".
_INVALID = re.compile(
    r"certificate (has expired|is not yet valid)|(Hostname|IP address) mismatch|subject name.* (does not )?match"
)
_UNTRUSTED = re.compile(r"certificate verif(y|ication) failed|SSL certificate (problem|OpenSSL verify)")
_STATUS = re.compile(
    r"(?:^(?:ProxyError|TunnelRefused):|Tunnel connection failed:|tunnel failed, response|Received HTTP code) "
    r"([0-9]{3})\b",
    re.MULTILINE,
)
_LOGIN = re.compile(
    r"returned error: 407|SOCKS5 authentication|Invalid username/password|from proxy server, but got"
    r"|rejected by the SOCKS5 server|No authentication method was acceptable|SOCKS5 server.* authentication"
)
_SOCKS_DECLINED = re.compile(r"0x0[1-8]: |Proxy Server could not connect|complete SOCKS5 connection")
_UNREACHABLE = re.compile(
    r"^(ProxyUnreachable|ProxyError|ProxyConnectionError|GeneralProxyError|ConnectError|ConnectTimeout):"
    r"|Failed to connect to|Could not resolve proxy|Proxy CONNECT aborted|initial SOCKS5 response",
    re.MULTILINE,
)


def explain(error: BaseException | str, url: str) -> Cause | None:
    """Returns why a request for the address failed, or None if neither the proxy nor a certificate is to blame."""
    lines = [error] if isinstance(error, str) else [f"{type(each).__name__}: {each}" for each in _chain(error)]
    words, proxy = "\n".join(lines), proxies.proxy_for_url(url)
    try:
        host = proxies.destination_of(url)[1]
    except ValueError:
        return None
    if _INVALID.search(words) or _UNTRUSTED.search(words):
        code = NetworkCause.CERTIFICATE_INVALID if _INVALID.search(words) else NetworkCause.CERTIFICATE_REFUSED
        return code(host=f"{host} / {proxy}" if proxy and proxy.scheme == "https" else host)  # either may be meant
    if not proxy:
        return None
    status = _STATUS.search(words)
    if _LOGIN.search(words) or (status and status[1] in {"401", "407"}):  # tinyproxy answers a wrong one with 401
        return NetworkCause.PROXY_LOGIN_REFUSED(proxy=proxy)
    if status or _SOCKS_DECLINED.search(words):
        return NetworkCause.PROXY_DECLINED(proxy=proxy, host=host, answer=status[1] if status else "SOCKS")
    is_past_the_proxy = proxy.scheme != "https" and "SSL" in words
    return NetworkCause.PROXY_UNREACHABLE(proxy=proxy) if _UNREACHABLE.search(words) and not is_past_the_proxy else None


def explain_status(status: int, url: str) -> Cause | None:
    """For an http:// address there is no tunnel, so the proxy's refusal comes as if it were the server's answer."""
    proxy = proxies.proxy_for_url(url) if status == 407 else None
    return NetworkCause.PROXY_LOGIN_REFUSED(proxy=proxy) if proxy else None


def explained_within(error: BaseException) -> Cause | None:
    """Returns the explanation with which an error was raised, however often a library has wrapped it since."""
    return next(filter(is_explanation, map(Cause, _chain(error))), None)


def is_explanation(cause: Cause) -> bool:
    return any(map(cause.has, NetworkCause))


def _chain(error: BaseException) -> Iterator[BaseException]:
    seen: list[BaseException] = []
    link: BaseException | None = error
    while link and link not in seen:
        yield link
        seen.append(link)
        link = link.__cause__ or link.__context__
