"""The sandbox's proxy, running, with no allowed host: it must answer every request and connect nowhere."""

import atexit
import logging
import socket
import struct
from contextlib import ExitStack, suppress
from logging.handlers import BufferingHandler

from executor.sandbox.proxy import Proxy
from executor.sandbox.proxy_request import END_OF_HEAD, LONGEST_HEAD, ProxyRequest

LONGEST = LONGEST_HEAD
SEEDS = [
    "CONNECT example.test:443 HTTP/1.1\r\nUser-Agent: uv\r\n\r\n",
    "GET http://«a.»test:80/«a»?b HTTP/1.0\r\nHost: b\r\nProxy-Connection: c\r\nKeep-Alive: 1\r\n\r\nbody",
    "CONNECT [::ffff:1.2.3.4]:1 HTTP/1.1\r\n«a: b\r\n»\r\n",
    "GET http://«a» \r\n\r\n",
]

_running, _failures = ExitStack(), BufferingHandler(capacity=10**6)
atexit.register(_running.close)
logging.getLogger("asyncio").addHandler(_failures)  # which is where a connection's task reports its exception
_listener = _running.enter_context(socket.create_server(("127.0.0.1", 0)))
_running.enter_context(Proxy([], ask=lambda _: False).serving([_listener], listen=lambda _: None))


def run(data):
    request, answer = ProxyRequest.at_start_of(data), b""
    with socket.socket() as client, suppress(OSError):
        client.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))  # leaves no port waiting
        client.connect(_listener.getsockname())
        client.sendall(data if END_OF_HEAD in data else data + END_OF_HEAD)
        answer = client.recv(1000)
    failures, _failures.buffer = _failures.buffer, []
    assert not failures
    assert not request or not answer or answer.startswith(b"HTTP/1.1 403 ")
