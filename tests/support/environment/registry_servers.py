"""This is a package registry on the machine's loopback, with small packages to put in it.

with RegistryServer(authority=Authority(tmp_path), password="hunter2hunter2") as server:
    server.add_wheel("left-pad", "1.0")
    monkeypatch.setenv("PIP_INDEX_URL", f"{server.url_with_password}/simple/")
    monkeypatch.setenv("SSL_CERT_FILE", str(server.authority.file))
"""

import base64
import hashlib
import io
import ipaddress
import json
import re
import ssl
import tarfile
import zipfile
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.message import Message
from http.server import BaseHTTPRequestHandler
from urllib.parse import unquote

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from tests.support.executor.web_servers import Site

USER = "team"


class Authority:
    """A certificate authority of the test's own. Whoever trusts `file` trusts its servers."""

    def __init__(self, directory, names=(), issuer="Test authority"):
        self.file, self._chain = directory / "test-authority.pem", directory / "test-server.pem"
        own_key, key = ec.generate_private_key(ec.SECP256R1()), ec.generate_private_key(ec.SECP256R1())
        signs = x509.KeyUsage(False, False, False, False, False, True, True, False, False)
        own = _certificate(issuer, issuer, own_key, own_key, x509.BasicConstraints(True, None), signs)
        addresses = [x509.IPAddress(ipaddress.ip_address(f"127.0.0.{last}")) for last in (1, 2, 3)]
        hosts = [*map(x509.DNSName, ["localhost", *names]), *addresses]
        server = _certificate("Test", issuer, key, own_key, x509.SubjectAlternativeName(hosts))
        pem = serialization.Encoding.PEM
        self.file.write_bytes(own.public_bytes(pem))
        private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        self._chain.write_bytes(private + server.public_bytes(pem))

    def server_context(self):
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self._chain)
        return context


def _certificate(name, signed_by, key, signer, *extensions):
    subject, issuer = (x509.Name.from_rfc4514_string(f"CN={each}") for each in (name, signed_by))
    now, day = datetime.now(UTC), timedelta(days=1)
    builder = x509.CertificateBuilder(
        issuer, subject, key.public_key(), x509.random_serial_number(), now - day, now + day
    )
    for extension in extensions:
        builder = builder.add_extension(extension, critical=True)
    builder = builder.add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), False)
    builder = builder.add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), False)
    return builder.sign(signer, hashes.SHA256())


@dataclass
class Answer:
    """In place of a file's bytes, for a redirect or an error."""

    status: int
    body: bytes = b""
    headers: dict = field(default_factory=dict)


@dataclass
class Seen:
    method: str
    path: str
    headers: Message


class RegistryServer(Site):
    """Serves `files`, by their decoded paths, and keeps every request in `requests`. It would accept any upload.

    With a password it takes that of USER, or the password as a bearer token.
    """

    request_queue_size = 512

    def __init__(self, files=None, *, host="127.0.0.1", authority=None, password=None):
        super().__init__(host)
        self.RequestHandlerClass = _Handler
        self.files, self.requests = dict(files or {}), []
        self.authority, self.password = authority, password
        self._context = authority and authority.server_context()
        self.url = f"{'https' if authority else 'http'}://{self.address}"
        self.url_with_password = self.url.replace("://", f"://{USER}:{password}@") if password else self.url

    def finish_request(self, request, client_address):
        with self._context.wrap_socket(request, server_side=True) if self._context else request as connection:
            super().finish_request(connection, client_address)

    def handle_error(self, request, client_address):
        """A client may hang up at any time."""

    @property
    def paths(self):
        return [each.path for each in self.requests]

    def add_wheel(self, name, version="1.0", files=None, *, requires=(), scripts=None, on=None):
        """List it under /simple/, keep it on this server or `on` another, and return its address."""
        return self.add_python_file(name, *wheel(name, version, files, requires=requires, scripts=scripts), on=on)

    def add_python_file(self, name, file_name, data, *, on=None):
        holder, path = on or self, f"/packages/{file_name}"
        holder.files[path] = data
        page = f"/simple/{re.sub(r'[-_.]+', '-', name).lower()}/"
        link = f'<a href="{holder.url}{path}#sha256={hashlib.sha256(data).hexdigest()}">{file_name}</a>\n'
        self.files[page] = self.files.get(page, b"<!DOCTYPE html>\n") + link.encode()
        return holder.url + path

    def add_npm_package(self, name, version="1.0.0", files=None, *, on=None, **manifest):
        """The registry is at the root. `manifest` adds to package.json. Returns the tarball's address."""
        manifest = {"name": name, "version": version, **manifest}
        data = npm_tarball(manifest, files)
        holder, path = on or self, f"/{name}/-/{name.rpartition('/')[2]}-{version}.tgz"
        holder.files[path] = data
        integrity = f"sha512-{base64.b64encode(hashlib.sha512(data).digest()).decode()}"
        dist = {"tarball": holder.url + path, "shasum": hashlib.sha1(data).hexdigest(), "integrity": integrity}
        versions = json.loads(self.files.get(f"/{name}", "{}")).get("versions", {})
        versions[version] = manifest | {"dist": dist}
        packument = {"name": name, "dist-tags": {"latest": version}, "versions": versions}
        packument["time"] = dict.fromkeys(versions, "2020-01-01T00:00:00.000Z")
        self.files[f"/{name}"] = json.dumps(packument).encode()
        return holder.url + path


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _respond(self):
        self.server.requests.append(Seen(self.command, self.path, self.headers))
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        answer = self._answer(unquote(self.path.partition("?")[0]))
        self.send_response(answer.status)
        for name, value in ({"Content-Length": len(answer.body)} | answer.headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(answer.body)

    do_GET = do_HEAD = do_PUT = do_POST = do_PATCH = do_DELETE = _respond

    def _answer(self, path):
        if password := self.server.password:
            basic = base64.b64encode(f"{USER}:{password}".encode()).decode()
            if self.headers["Authorization"] not in {f"Basic {basic}", f"Bearer {password}"}:
                return Answer(401, headers={"WWW-Authenticate": 'Basic realm="registry"'})
        if self.command not in {"GET", "HEAD"}:
            return Answer(201, b"{}")
        found = self.server.files.get(path, Answer(404))
        if isinstance(found, Answer):
            return found
        kind = "text/html" if path.endswith("/") else "application/json" if found[:1] == b"{" else None
        return Answer(200, found, {"Content-Type": kind or "application/octet-stream"})

    def log_message(self, *arguments):
        pass


def wheel(name, version="1.0", files=None, *, requires=(), scripts=None):
    """Its file name and bytes. Without `files` it holds one module, which has VERSION."""
    module = re.sub(r"[-_.]+", "_", name).lower()
    info = f"{module}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {each}\n" for each in requires)
    contents = {
        **(files or {f"{module}.py": f"VERSION = {version!r}\n"}),
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nGenerator: tests\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    if scripts:
        lines = "".join(f"{script} = {target}\n" for script, target in scripts.items())
        contents[f"{info}/entry_points.txt"] = f"[console_scripts]\n{lines}"
    contents[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*contents, f"{info}/RECORD"])
    return f"{module}-{version}-py3-none-any.whl", zipped(contents)


def npm_tarball(manifest, files=None):
    """Without `files` it exports its version."""
    contents = {"package.json": json.dumps(manifest)}
    contents |= files or {"index.js": f"module.exports = {json.dumps(manifest['version'])};\n"}
    return tarred({f"package/{path}": content for path, content in contents.items()})


def zipped(contents):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in contents.items():
            archive.writestr(zipfile.ZipInfo(path), content)
    return buffer.getvalue()


def tarred(contents):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz", compresslevel=1) as archive:
        for path, content in contents.items():
            data = content.encode() if isinstance(content, str) else content
            member = tarfile.TarInfo(path)
            member.size, member.mode = len(data), 0o755
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()
