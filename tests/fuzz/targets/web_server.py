"""The web role's server, running, before an application that only reads the body: it must log no failure."""

import asyncio
import logging
import socket
import struct
import threading
from contextlib import suppress
from logging.handlers import BufferingHandler

from superagent.cli.roles.web_server.server import Server

LONGEST = 65_000
SEEDS = [
    "GET /«%41»?a=b HTTP/1.1\r\nHost: a\r\nX-Forwarded-Proto: https\r\nCookie: a=b\r\n\r\n",
    "HEAD http://[::1]:80/healthz HTTP/1.0\r\n«A_b: c\r\n»Connection: keep-alive\r\n\r\n",
    "POST /webhooks/a HTTP/1.1\r\nHost: a\r\nExpect: 100-continue\r\nContent-Length: 3\r\n\r\nabc",
    "POST /sign-in/ HTTP/1.1\r\nHost: a\r\nTransfer-Encoding: chunked\r\n\r\n«1\r\na\r\n»0\r\n\r\n",
    "POST / HTTP/1.1\r\nHost: a\r\nContent-Length: «9»\r\n\r\na",
    "GET / HTTP/1.1\r\nHost: a\r\nA: b« »c\r\n\r\n",
]


def _application(environ, start_response):
    start_response("200 OK", [])
    return [environ["wsgi.input"].read()[:10]]


_failures = BufferingHandler(capacity=10**6)
_failures.setLevel(logging.ERROR)
for _name in ("asyncio", "tornado"):
    logging.getLogger(_name).addHandler(_failures)
_listener = socket.create_server(("127.0.0.1", 0))
threading.Thread(
    target=asyncio.run, args=[Server(_application, _listener).run_until(threading.Event())], daemon=True
).start()


def run(data):
    with socket.socket() as client, suppress(OSError):
        client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))  # leaves no port waiting
        client.connect(_listener.getsockname())
        client.sendall(data)
        client.shutdown(socket.SHUT_WR)
        while client.recv(65536):
            pass
    failures, _failures.buffer = _failures.buffer, []
    assert not failures, [each.exc_info or each.getMessage() for each in failures]
