"""The certificate authorities that every client trusts: the system's, and those that the environment adds."""

import base64
import codecs
import os
import re
import ssl
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import certifi
from django.core.exceptions import ImproperlyConfigured

CA_FILE = "SUPERAGENT_CA_FILE"
SYSTEM_BUNDLES = ("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem")
# Each of these is read by only some clients.
CLIENTS_VARIABLES = ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "AWS_CA_BUNDLE")
LARGEST_FILE = 16 << 20
# OpenSSL's own form also says what a certificate is trusted or rejected for. Other libraries pass over its label.
_BEGIN = re.compile(rb"-----BEGIN ((?:TRUSTED )?CERTIFICATE)-----")
_BLOCK = re.compile(_BEGIN.pattern + rb"([^-]*)-----END \1-----")


def system_bundle() -> Path:
    return Path(next((each for each in SYSTEM_BUNDLES if os.access(each, os.R_OK)), certifi.where()))


def private_certificates() -> list[bytes]:
    """Returns those of SUPERAGENT_CA_FILE, as PEM. Raises ImproperlyConfigured unless that is unset, empty or sound."""
    return _private_certificates(name) if (name := os.environ.get(CA_FILE, "").strip()) else []


@cache
def _private_certificates(name: str) -> list[bytes]:
    """A process reads the file once, so it may be moved afterwards."""
    try:
        data = _read(Path(os.path.expanduser(name)))  # noqa: PTH111 (Path raises for an unknown user)
    except OSError as error:
        raise ImproperlyConfigured(f"{CA_FILE}: cannot read {name}: {error.strerror}") from None
    found = _certificates_in(data)
    if data.strip() and not found:
        raise ImproperlyConfigured(f"{CA_FILE}: {name} holds no certificate. It must be a PEM or DER file.")
    if not all(map(_is_sound, found)) or len(_BEGIN.findall(data)) > len(found):
        raise ImproperlyConfigured(f"{CA_FILE}: a certificate in {name} is damaged. Export it again.")
    return found


def added_certificates() -> list[bytes]:
    """Returns the trusted certificates that the system's bundle lacks."""
    names = [os.environ.get(name, "") for name in CLIENTS_VARIABLES] + os.environ.get("SSL_CERT_DIR", "").split(":")
    paths = dict.fromkeys(Path(name) for name in names if name and Path(name) != system_bundle())
    named = [each for path in paths for each in _certificates_at(path)]
    found = dict.fromkeys([*named, *private_certificates()])
    usual = set(_certificates_at(system_bundle())) if found else set()
    return [each for each in found if each not in usual and _is_sound(each)]


def has_private_authority() -> bool:
    """One that the system's bundle has too counts, as some clients do not read that bundle or are stricter with it."""
    return bool(private_certificates() or added_certificates())


def bundle() -> bytes:
    """Returns all that is trusted, as PEM. Only certificates are copied, as their files may also hold a key."""
    return b"".join([*_certificates_at(system_bundle()), *added_certificates()])


@cache
def as_file(data: bytes) -> str:
    """Returns a path at which this user's processes can read the data while this one lives. It leaves no file."""
    with tempfile.TemporaryFile() as file:
        file.write(data)
        descriptor = os.dup(file.fileno())
    os.set_inheritable(descriptor, True)  # it stays open when `serve` replaces itself
    return f"/proc/{Path('/proc/self').readlink()}/fd/{descriptor}"


def new_context() -> ssl.SSLContext:
    return as_lenient_as_git(ssl.create_default_context())


def as_lenient_as_git(context: ssl.SSLContext) -> ssl.SSLContext:
    # git and curl accept a company's authority that lacks an extension, which Python 3.13 would refuse. They also
    # accept one that is not the root.
    context.verify_flags = context.verify_flags & ~ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def context() -> ssl.SSLContext:
    """Returns a shared context. Reading the trusted certificates takes 60 ms and 1 MB."""
    return _context(os.environ.get("SSL_CERT_FILE"))


@cache
def _context(_file: str | None) -> ssl.SSLContext:
    return new_context()


def _read(file: Path) -> bytes:
    with file.open("rb") as opened:
        data = opened.read(LARGEST_FILE)
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # as PowerShell saves text
    return data.decode("utf-16", "replace").encode() if is_utf16 else data.removeprefix(codecs.BOM_UTF8)


def _certificates_at(path: Path) -> list[bytes]:
    """Returns those of a file, or of a directory that is laid out for OpenSSL."""
    found = []
    for file in sorted(path.glob("*.[0-9]")) if os.path.isdir(path) else [path]:  # noqa: PTH112
        with suppress(OSError):
            found += _certificates_in(_read(file))
    return found


@cache
def _certificates_in(data: bytes) -> list[bytes]:
    if blocks := _BLOCK.findall(data):
        return [_pem(b"".join(body.split()), label) for label, body in blocks]
    return [each for each in [_pem(base64.b64encode(data))] if data[:1] == b"0" and _is_sound(each)]


def _pem(body: bytes, label: bytes = b"CERTIFICATE") -> bytes:
    lines = [body[start : start + 64] for start in range(0, len(body), 64)]
    return b"\n".join([b"-----BEGIN %b-----" % label, *lines, b"-----END %b-----\n" % label])


@cache
def _is_sound(certificate: bytes) -> bool:
    """One damaged certificate would make OpenSSL refuse a whole bundle."""
    with tempfile.NamedTemporaryFile(buffering=0) as file:  # the library takes OpenSSL's own form only from a file
        file.write(certificate)
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(file.name)
        except ssl.SSLError:
            return False
    return True
