"""The server of a sandbox's downloads, with its router. Nothing is fetched: only a safe GET or HEAD may get so far."""

import socket
from contextlib import contextmanager, suppress
from types import SimpleNamespace

from executor.environment.registries.fetcher import Download, Fetcher
from executor.environment.registries.private_addresses import Reach
from executor.environment.registries.read_only_server import ReadOnlyServer
from executor.environment.registries.registry import Credentials, Registry
from executor.environment.registries.router import Router
from executor.environment.registries.sockets import Sockets
from executor.sandbox.proxy_request import END_OF_HEAD, LONGEST_HEAD

LONGEST = LONGEST_HEAD
SEEDS = [
    "GET http://registry.test/python/«a»/ HTTP/1.1\r\nHost: registry.test\r\nAccept: */*\r\n\r\n",
    "CONNECT registry.test:80 HTTP/1.1\r\n\r\nHEAD /npm/@a%2fb/-/b-1.0.0.tgz HTTP/1.1\r\nHost: registry.test\r\n\r\n",
    "CONNECT files.test:80 HTTP/1.1\r\nUser-Agent: yarn/1\r\n\r\nGET /a-1.whl HTTP/1.1\r\nHost: files.test\r\n\r\n",
    "CONNECT registry.test HTTP/1.1\r\nuser-agent: cargo 1\r\n\r\n\x16\x03\x01\x00\x04\x01\x00\x00\x00",
    "PUT http://registry.test/npm/-/a HTTP/1.1\r\nHost: a\r\nContent-Length: 1\r\nTransfer-Encoding: chunked\r\n\r\n",
    "GET http://registry.test/cargo/%2e%252e;/a.crate HTTP/1.0\r\nConnection: upgrade\r\nExpect: 100-continue\r\n\r\n",
    "GET http://files.test/«a-1»/b.tgz HTTP/1.1\r\nHost: files.test\r\n\r\n",
    "GET http://files.test/«a-1».tar HTTP/1.1\r\nHost: files.test\r\n\r\n",
    "GET http://registry.test/a«%CC%81»«%CC%96» HTTP/1.1\r\nHost: registry.test\r\n\r\n",
    "GET http://registry.test/ HTTP/1.1\r\nA:« »\0\r\n\r\n",
]
REGISTRIES = [
    Registry(each, f"http://registry.test/{each}", credentials=Credentials("user", "password"))
    for each in ("python", "npm", "cargo")
]
PROXY = SimpleNamespace(is_allowed=lambda _: False, admits=lambda _: False, listen=lambda _: None)


class NoFetcher(Fetcher):
    def reach_of(self, registry):
        return Reach.PUBLIC

    def read_index(self, page):
        return []

    @contextmanager
    def download(self, method, route, given):
        assert method in {"GET", "HEAD"}
        assert route.location.origin.endpoint.host == "registry.test"
        assert not {".", ".."} & set(route.location.path.split("/"))
        yield Download(200, {"content-length": "2"}, [b"ok"] if method == "GET" else [])


class Pair(socket.socket):
    def setsockopt(self, *_):
        """A pair of sockets has no TCP options."""


def run(data):
    head, end, rest = data.partition(END_OF_HEAD)
    fetcher = NoFetcher(REGISTRIES, None, PROXY)
    server = ReadOnlyServer(Router(REGISTRIES, fetcher, public=False, expected=[]), fetcher, PROXY, Sockets())
    client, other = socket.socketpair()
    with client, Pair(fileno=other.detach()) as connection, suppress(OSError):
        client.sendall(END_OF_HEAD.join(rest[:LONGEST].split(END_OF_HEAD)[:20]))  # nobody reads the answers
        client.shutdown(socket.SHUT_WR)
        server.serve(connection, head + end)
