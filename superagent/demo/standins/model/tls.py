"""HTTPS on a free loopback port, for botocore, which sends a bearer key over nothing else."""

import ssl
import sys
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

from superagent.demo.standins.exchange import Request, Response
from superagent.demo.standins.listener import Listener


class TlsListener(Listener):
    """Serves with a self-signed certificate, whose file lasts until `stop`."""

    def __init__(self, serve: Callable[[Request], Response | None]) -> None:
        self._directory = TemporaryDirectory()
        self.certificate = Path(self._directory.name, "certificate.pem")
        key = self.certificate.with_name("key.pem")
        _write_certificate(self.certificate, key)
        self._context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self._context.load_cert_chain(self.certificate, key)
        super().__init__(serve)

    def stop(self) -> None:
        super().stop()
        self._directory.cleanup()

    def get_request(self) -> tuple[ssl.SSLSocket, Any]:
        connection, address = super().get_request()
        # The handshake waits for the connection's own thread, so that a silent client holds up no other.
        return self._context.wrap_socket(connection, server_side=True, do_handshake_on_connect=False), address

    def handle_error(self, request: Any, client_address: Any) -> None:
        """A client that distrusts the certificate or hangs up is not a crash."""
        if not isinstance(sys.exception(), ssl.SSLError):
            super().handle_error(request, client_address)


def _write_certificate(certificate_file: Path, key_file: Path) -> None:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "Model stand-in")])
    now, day = datetime.now(UTC), timedelta(days=1)
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), now - day, now + day)
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), critical=False)
        .sign(key, SHA256())
    )
    certificate_file.write_bytes(certificate.public_bytes(Encoding.PEM))
    key_file.write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
