"""Authorities that git and curl accept, and that Python by itself would not."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import requests
from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, pkcs12

from executor.environment import company_network
from executor.environment.registries import certificate_authority
from executor.git.command import git_bytes
from superagent.network import trust
from tests.support.environment.registry_servers import Authority, RegistryServer, _certificate


class Intermediate(Authority):
    """It has no key usage, and nobody has its root."""

    def __init__(self, directory):
        self.file, self._chain = directory / "intermediate.pem", directory / "server.pem"
        root, own, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(3))
        certificate = _certificate("Intermediate", "Root", own, root, x509.BasicConstraints(True, None))
        server = _certificate(
            "Test", "Intermediate", key, own, x509.SubjectAlternativeName([x509.DNSName("localhost")])
        )
        self.file.write_bytes(certificate.public_bytes(Encoding.PEM))
        private = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        self._chain.write_bytes(private + server.public_bytes(Encoding.PEM))


@pytest.mark.parametrize("is_in_system", [False, True])
def test_intermediate_authority_is_enough_without_a_proxy(company, tmp_path, is_in_system):
    authority = Intermediate(tmp_path)
    if is_in_system:
        trust.system_bundle().write_bytes(authority.file.read_bytes())
    company.join(ALL_PROXY="", SUPERAGENT_CA_FILE=str(authority.file))
    with RegistryServer({"/page": b"it"}, authority=authority) as server:
        assert requests.get(f"{server.url.replace('127.0.0.1', 'localhost')}/page", timeout=9).text == "it"
    for_node = company_network.trust_settings([], is_isolated=False).variables["NODE_EXTRA_CA_CERTS"]
    assert authority.file.read_text() in Path(for_node).read_text()


@pytest.mark.parametrize("setting", ["-addtrust", "-addreject"])
def test_openssls_own_form_keeps_its_settings_and_disturbs_no_other_reader(company, tmp_path, setting):
    authority, file = Authority(tmp_path, issuer="Other"), tmp_path / "trusted.pem"
    subprocess.run(
        ["openssl", "x509", "-in", authority.file, "-trustout", setting, "serverAuth", "-out", file], check=True
    )
    company.join(ALL_PROXY="", SSL_CERT_FILE=str(file))
    assert file.read_bytes() in trust.bundle()
    with RegistryServer({"/page": b"it"}, authority=authority) as server:
        if setting == "-addtrust":
            assert requests.get(f"{server.url}/page", timeout=9).text == "it"
        else:
            with pytest.raises(requests.exceptions.SSLError, match="rejected"):
                requests.get(f"{server.url}/page", timeout=9)
    with RegistryServer({"/info/refs": b"", "/HEAD": b"ref: refs/heads/main\n"}, authority=company.authority) as server:
        git_bytes("/nonexistent", "ls-remote", server.url, url=server.url)
    store = pkcs12.load_pkcs12(certificate_authority.for_java(trust.bundle()), None)
    assert {each.certificate.subject.rfc4514_string() for each in store.additional_certs} == {
        "CN=System",
        "CN=Test authority",
    }


def test_authoritys_file_may_be_moved_after_the_start(company):
    company.join()
    own = company.authority.file.read_bytes()
    company.authority.file.unlink()
    assert own in b"".join(company_network.trust_settings([], is_isolated=True).files.values())


def test_bundle_needs_no_memfd_and_outlives_an_exec(tmp_path):
    program = """
import os
vars(os).pop("memfd_create", None)
from superagent.network import trust
os.execvp("cat", ["cat", trust.as_file(b"the bundle")])
"""
    variables = os.environ | {"TMPDIR": str(tmp_path)}
    assert subprocess.check_output([sys.executable, "-c", program], env=variables) == b"the bundle"
    assert list(tmp_path.iterdir()) == []
