"""What `doctor` says of the company's proxy and certificate authority. The other probes go through them."""

import os
from collections.abc import Iterator

from superagent.core.ports.diagnostics import Grade, ProbeFinding
from superagent.network import proxies, trust, tunnels
from superagent.network.proxies import CompanyProxy
from superagent.network_failures import NetworkCause


def findings() -> Iterator[ProbeFinding]:
    by_scheme = proxies.by_scheme()
    for proxy in dict.fromkeys(by_scheme.values()):
        yield _tried(proxy, [scheme for scheme, each in by_scheme.items() if each == proxy])
    if list(by_scheme) == ["http"]:
        yield ProbeFinding(Grade.WARNING, "https:// addresses are reached directly. Set https_proxy too.")
    yield ProbeFinding(Grade.OK, f"{_exempt() if by_scheme else 'No proxy is set.'} {_trusted()}")


def _tried(proxy: CompanyProxy, schemes: list[str]) -> ProbeFinding:
    try:
        tunnels.connect_to(proxy).close()
    except OSError as error:
        if "certificate verify failed" in str(error):
            return ProbeFinding(Grade.FAILED, NetworkCause.CERTIFICATE_REFUSED(host=proxy))
        return ProbeFinding(Grade.FAILED, NetworkCause.PROXY_UNREACHABLE(proxy=proxy))
    login = ", with a user and a password" if proxy.has_login else ""
    return ProbeFinding(Grade.OK, f"The proxy for {' and '.join(schemes)} is {proxy}{login}. It takes connections.")


def _exempt() -> str:
    if names := ", ".join(map(str, proxies.exemptions())):
        return f"These are reached directly: {names}."
    return "Even localhost is reached through the proxy, as no_proxy names no host."


def _trusted() -> str:
    private = trust.private_certificates()
    named = [f"{len(private)} from {os.environ[trust.CA_FILE]}"] if private else []
    if others := set(trust.added_certificates()) - set(private):
        named.append(f"{len(others)} from SSL_CERT_FILE and its like")
    besides = f", and {' and '.join(named)}" if named else ""
    return f"The trusted certificate authorities are those of {trust.system_bundle()}{besides}."
