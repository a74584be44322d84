"""This is a company's proxy on the loopback. It wants a password, knows made-up names, and inspects TLS.

One port speaks HTTP and SOCKS 5, and another HTTP over TLS.
"""

import asyncio
import base64
import os
import socket
import threading
from contextlib import contextmanager, suppress
from unittest import mock
from urllib.parse import quote, urlsplit

from superagent.network import trust
from superagent.network.process import adopt_settings
from superagent.network.requests_library import REPLACEMENTS
from tests.support.environment.registry_servers import Authority

DOMAIN = "acme.test"
USER, PASSWORD = "ACME\\agent", "p@ss:wörd/#%密 7"
ENCODED_LOGIN = base64.b64encode(f"{USER}:{PASSWORD}".encode()).decode()
SCHEMES = ["http", "https", "socks5"]


class Company:
    """`seen` has the host of each request that it let through, and `heads` each HTTP request's head."""

    def __init__(self, directory, host="127.0.0.1", password=PASSWORD):
        self._password = password
        (directory := directory / "company").mkdir()
        self.authority = Authority(directory, [f"*.{DOMAIN}"])
        self.seen, self.heads, self._servers = [], [], {}
        self._tls = self.authority.server_context()
        self._plain, self._secure = (socket.create_server((host, 0)) for _ in range(2))
        self._loop, self._done = asyncio.new_event_loop(), asyncio.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def stop(self):
        self._loop.call_soon_threadsafe(self._done.set)
        self._thread.join()

    def publish(self, name, url, scheme="https"):
        """Returns the address, with a name that only the proxy knows, of the plain server at `url`."""
        host = name if "." in name else f"{name}.{DOMAIN}"
        self._servers[host, 443 if scheme in {"https", "wss"} else 80] = urlsplit(url)
        return f"{scheme}://{host}"

    def publish_github(self, github):
        github.url = github._site.url = self.publish("github", github.url)

    def address(self, scheme="http", password=PASSWORD):
        port = (self._secure if scheme == "https" else self._plain).getsockname()[1]
        return f"{scheme}://{quote(USER, safe='')}:{quote(password, safe='')}@127.0.0.1:{port}"

    def variables(self, scheme="http", password=PASSWORD):
        return {"ALL_PROXY": self.address(scheme, password), "SUPERAGENT_CA_FILE": str(self.authority.file)}

    def join(self, scheme="http", password=PASSWORD, **variables):
        os.environ.update(self.variables(scheme, password) | variables)
        adopt_settings()

    def _run(self):
        async def serve():
            plain = await asyncio.start_server(self._handle, sock=self._plain)
            secure = await asyncio.start_server(self._handle, sock=self._secure, ssl=self._tls)
            await self._done.wait()
            for listener in (self._plain, self._secure):
                self._loop.remove_reader(listener)
            # A connection that has only just arrived, or is in its TLS handshake, has no handler to close it.
            for _ in range(3):
                await asyncio.sleep(0)
                for transport in list(self._loop._transports.values()):
                    transport.abort()
            plain.close()
            secure.close()

        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(serve())

    async def _handle(self, reader, writer):
        transport = writer.transport
        with suppress(OSError, EOFError, asyncio.CancelledError):
            first = await reader.readexactly(1)
            await (self._socks(reader, writer) if first == b"\5" else self._http(first, reader, writer))
            writer.close()
            await writer.wait_closed()
        transport.abort()

    async def _http(self, first, reader, writer):
        head = (first + await reader.readuntil(b"\r\n\r\n")).decode("latin-1")
        self.heads.append(head)
        line, *headers = head.split("\r\n")
        method, target, version = line.split(" ")
        url = urlsplit(f"//{target}" if method == "CONNECT" else target)
        server = self._find(url.hostname, url.port or 80)
        login = base64.b64encode(f"{USER}:{self._password}".encode()).decode()
        if not any(each.lower().startswith("proxy-auth") and each.endswith(login) for each in headers):
            writer.write(_page("407 Proxy Authentication Required", head))
        elif not server or (method == "CONNECT" and url.port == 80):
            writer.write(_page("403 Forbidden", head))
        elif method == "CONNECT":
            writer.write(b"HTTP/1.1 200 OK\r\nVia: company\r\n\r\n")
            await self._relay(reader, writer, url.hostname, url.port)
        else:
            kept = [each for each in headers if not each.lower().startswith(("proxy-", "connection:"))]
            path = url._replace(scheme="", netloc="").geturl()
            request = "\r\n".join([f"{method} {path} {version}", "Connection: close", *kept]).encode("latin-1")
            await self._relay(reader, writer, url.hostname, url.port or 80, request)

    async def _socks(self, reader, writer):
        async def counted():
            return await reader.readexactly((await reader.readexactly(1))[0])

        if 2 not in await counted():
            return writer.write(b"\5\xff")
        writer.write(b"\5\2")
        await reader.readexactly(1)
        if (await counted(), await counted()) != (USER.encode(), self._password.encode()):
            return writer.write(b"\1\1")
        writer.write(b"\1\0")
        is_name = (await reader.readexactly(4))[3] == 3
        host = (await counted()).decode() if is_name else socket.inet_ntoa(await reader.readexactly(4))
        port = int.from_bytes(await reader.readexactly(2))
        writer.write((b"\5\0" if self._find(host, port) else b"\5\2") + b"\0\1" + bytes(6))
        return self._find(host, port) and await self._relay(reader, writer, host, port)

    def _find(self, host, port):
        """It leads only to what a test has published."""
        published = (each for each in self._servers.values() if (each.hostname, each.port) == (host, port))
        return self._servers.get((host, port)) or next(published, None)

    async def _relay(self, reader, writer, host, port, request=b""):
        self.seen.append(host)
        if port == 443:
            await writer.start_tls(self._tls)
        server = self._find(host, port)
        answers, requests = await asyncio.open_connection(server.hostname, server.port)
        requests.write(request)
        copies = [asyncio.create_task(_copy(*ends)) for ends in ((reader, requests), (answers, writer))]
        try:
            await asyncio.wait(copies, return_when=asyncio.FIRST_COMPLETED)
        finally:
            requests.transport.abort()
            for each in copies:
                each.cancel()


async def _copy(reader, writer):
    with suppress(OSError):
        while chunk := await reader.read(1 << 16):
            writer.write(chunk)
            await writer.drain()


def _page(status, request):
    """Like some of Squid's, it quotes the request, with its password."""
    body = f"{request}\n{quote(request)}"
    headers = f'Proxy-Authenticate: Basic realm="acme"\r\nContent-Length: {len(body)}\r\nConnection: close'
    return f"HTTP/1.1 {status}\r\n{headers}\r\n\r\n{body}".encode("latin-1")


@contextmanager
def behind_a_proxy(directory, monkeypatch):
    """Afterwards the process is as it was. Meanwhile it can look up no name but localhost."""
    for owner, name, _ in REPLACEMENTS:
        monkeypatch.setattr(owner, name, getattr(owner, name))
    look_up = socket.getaddrinfo

    def without_dns(host, port, family=0, type=0, proto=0, flags=0):
        return look_up(host, port, family, type, proto, flags | (0 if host == "localhost" else socket.AI_NUMERICHOST))

    monkeypatch.setattr(socket, "getaddrinfo", without_dns)
    company = Company(directory)
    with mock.patch.dict(os.environ):
        # Each client would spend 40 ms on the machine's own certificates.
        (system := directory / "company" / "system").mkdir()
        monkeypatch.setattr("superagent.network.trust.SYSTEM_BUNDLES", [str(Authority(system, issuer="System").file)])
        try:
            yield company
        finally:
            company.stop()
            trust._private_certificates.cache_clear()
