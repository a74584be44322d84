"""The certificate authority that only sandboxes trust. Each process has its own, whose key never leaves its memory."""

import os
import re
import ssl
import threading
import warnings
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache, lru_cache
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, pkcs12
from cryptography.utils import CryptographyDeprecationWarning
from cryptography.x509.oid import ExtendedKeyUsageOID

from superagent.network import trust

Key = ec.EllipticCurvePrivateKey
Extensions = list[x509.ExtensionType]

NAME = x509.Name.from_rfc4514_string("CN=Superagent sandbox downloads")
LIFETIME = timedelta(days=3650)  # longer than any process
_CERTIFICATE = re.compile(rb"-----BEGIN CERTIFICATE-----[A-Za-z0-9+/=\s]+-----END CERTIFICATE-----")

_making = threading.Lock()


def own_certificate() -> bytes:
    return _authority()[1].public_bytes(Encoding.PEM)


def bundle() -> bytes:
    """Returns this authority's certificate and the machine's, which hosts behind a plain tunnel need."""
    return own_certificate() + trust.bundle()


@lru_cache(maxsize=2)
def for_java(certificates: bytes) -> bytes:
    """Returns the certificates as a Java trust store that needs no password."""
    trusted = []
    # Some old authorities have a serial number that is no longer allowed.
    with warnings.catch_warnings(action="ignore", category=CryptographyDeprecationWarning):
        for number, each in enumerate(_CERTIFICATE.findall(certificates)):
            with suppress(ValueError):
                trusted.append(pkcs12.PKCS12Certificate(x509.load_pem_x509_certificate(each), str(number).encode()))
    return pkcs12.serialize_java_truststore(trusted, NoEncryption())


@lru_cache(maxsize=256)
def server_context(hosts: tuple[str, ...]) -> ssl.SSLContext:
    """Returns a server's TLS context with a certificate for these host names and addresses."""
    key = ec.generate_private_key(ec.SECP256R1())
    names = x509.SubjectAlternativeName([_general_name(host) for host in hosts])
    usage = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH])
    subject = x509.Name.from_rfc4514_string("CN=Superagent sandbox proxy")
    certificate = _signed(subject, key, _authority()[0], [x509.BasicConstraints(False, None)], [names, usage])
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.set_alpn_protocols(["http/1.1"])
    # The library takes a key only from a file, so it gets a file in memory.
    with os.fdopen(os.memfd_create("certificate"), "wb", buffering=0) as file:
        file.write(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
        file.write(certificate.public_bytes(Encoding.PEM))
        context.load_cert_chain(f"/proc/self/fd/{file.fileno()}")
    return context


def _general_name(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _authority() -> tuple[Key, x509.Certificate]:
    with _making:  # two sandboxes that start at once must not each make an authority
        return _new_authority()


@cache
def _new_authority() -> tuple[Key, x509.Certificate]:
    key = ec.generate_private_key(ec.SECP256R1())
    signs_certificates = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
    return key, _signed(NAME, key, key, [x509.BasicConstraints(True, 0), signs_certificates], [])


def _signed(subject: x509.Name, key: Key, signer: Key, critical: Extensions, others: Extensions) -> x509.Certificate:
    now, serial = datetime.now(UTC), x509.random_serial_number()
    builder = x509.CertificateBuilder(NAME, subject, key.public_key(), serial, now - timedelta(days=1), now + LIFETIME)
    own = x509.SubjectKeyIdentifier.from_public_key(key.public_key())
    for extension in (*critical, *others, own, x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key())):
        builder = builder.add_extension(extension, critical=extension in critical)
    return builder.sign(signer, hashes.SHA256())
