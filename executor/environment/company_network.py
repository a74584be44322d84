"""What a sandbox needs in a company's network: its certificate authorities, and a way through its proxy."""

import secrets
import shutil
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from executor.environment.registries import certificate_authority, client_settings
from executor.sandbox.downloader import ClientSettings
from executor.sandbox.proxy import OWN_HOST, Proxy, variables_naming
from superagent.network import proxies, trust
from superagent.network.proxies import CompanyProxy

JAVA_STORES = ("lib/security/cacerts", "jre/lib/security/cacerts")


def trust_settings(path: Sequence[str], *, is_isolated: bool) -> ClientSettings:
    """Returns what makes a sandbox's programs trust all that this machine does. `path` is searched for Java."""
    if not (proxies.by_scheme() or trust.has_private_authority()):
        return ClientSettings()
    names = (*client_settings.CA_FILES, "NODE_EXTRA_CA_CERTS")
    if not is_isolated:
        return ClientSettings(dict.fromkeys(names, trust.as_file(trust.bundle())))
    bundle = certificate_authority.bundle()
    # The variable that names another store would make every Java program print a line.
    stores = dict.fromkeys(
        _java_stores(path) if trust.has_private_authority() else [], certificate_authority.for_java(bundle)
    )
    return ClientSettings(dict.fromkeys(names, str(client_settings.BUNDLE)), {client_settings.BUNDLE: bundle, **stores})


def _java_stores(path: Sequence[str]) -> list[Path]:
    programs = filter(None, (shutil.which("java", path=each) for each in path))
    stores = [(Path(program).resolve().parents[1] / name).resolve() for program in programs for name in JAVA_STORES]
    return [each for each in stores if each.is_file()]


@contextmanager
def relay() -> Iterator[ClientSettings]:
    """Lead a sandbox that shares the machine's network through the company's proxy, whose password it must not have.

    Any local process can reach the relay, so it has a password of its own, which is of no use after the block.
    """
    if not proxies.by_scheme():
        yield ClientSettings()
        return
    with socket.create_server((OWN_HOST, 0)) as listener:
        own = CompanyProxy("http", OWN_HOST, listener.getsockname()[1], "sandbox", secrets.token_hex(16))
        with Proxy([], lambda _: True, required=own.headers).serving([listener], lambda _: None):
            yield ClientSettings(variables_naming(own.url))
