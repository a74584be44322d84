"""Reading what a client asks of the proxy, and the answers that the proxy gives itself."""

import re
from dataclasses import dataclass
from hmac import compare_digest
from typing import Self

from superagent.config.host_syntax import Endpoint

HTTP_PORT = 80
END_OF_HEAD = b"\r\n\r\n"
LONGEST_HEAD = 1 << 16
ESTABLISHED = b"HTTP/1.1 200 Connection established\r\n\r\n"
LOGIN_REQUIRED = (
    b"HTTP/1.1 407 Proxy Authentication Required\r\n"
    b'Proxy-Authenticate: Basic realm="sandbox"\r\nContent-Length: 0\r\nConnection: close\r\n\r\n'
)
_CONNECT = re.compile(r"CONNECT (?P<authority>\S+) HTTP/1\.[01]")
_PLAIN = re.compile(r"(?P<method>[A-Z]+) (?i:http)://(?P<authority>[^/?\s]++)/?(?P<path>\S*) (?P<version>HTTP/1\.[01])")
_NOT_PASSED_ON = ("host:", "connection:", "keep-alive:", "proxy-")


@dataclass(frozen=True)
class ProxyRequest:
    endpoint: Endpoint
    head: bytes | None  # what to send there first; None for a tunnel

    @classmethod
    def at_start_of(cls, received: bytes) -> Self | None:
        head, end, _ = received.partition(END_OF_HEAD)
        try:
            return cls.parse(head) if end and len(head) <= LONGEST_HEAD else None
        except ValueError:
            return None

    @classmethod
    def parse(cls, head: bytes) -> Self:
        """Parse a request's head. Raises ValueError unless it is a CONNECT or asks for an http:// address."""
        line, *headers = head.decode("latin-1").removesuffix("\r\n\r\n").split("\r\n")
        if tunnel := _CONNECT.fullmatch(line):
            return cls(Endpoint.parse(tunnel["authority"]), None)
        if not (plain := _PLAIN.fullmatch(line)):
            raise ValueError("neither CONNECT nor a request for an http:// address")
        lines = [
            f"{plain['method']} /{plain['path']} {plain['version']}",
            f"Host: {plain['authority']}",
            *(header for header in headers if not header.lower().startswith(_NOT_PASSED_ON)),
            # A connection leads to one endpoint for good, so the client must not use it for its next request.
            "Connection: close",
        ]
        return cls(Endpoint.parse(plain["authority"], HTTP_PORT), "\r\n".join([*lines, "", ""]).encode("latin-1"))


def has_header(received: bytes, name: str, value: str) -> bool:
    lines = (line.partition(b":") for line in received.partition(END_OF_HEAD)[0].split(b"\r\n"))
    given = (said.strip() for label, _, said in lines if label.lower() == name.lower().encode())
    return compare_digest(next(given, b""), value.encode())


def refusal_of(endpoint: Endpoint) -> str:
    return f"The sandbox refused {endpoint}: it is not in allowed_hosts"


def error_response(status: int, why: str) -> bytes:
    """Returns an error response. The reason is in the status line too, which is all that most clients show of it."""
    why = why.removesuffix(".")
    head = f"HTTP/1.1 {status} {why}\r\nContent-Type: text/plain\r\nContent-Length: {len(why) + 2}\r\nConnection: close"
    return f"{head}\r\n\r\n{why}.\n".encode()
