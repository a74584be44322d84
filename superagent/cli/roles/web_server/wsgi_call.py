"""Calling a WSGI application with a whole request, for a whole answer."""

import json
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import unquote, urlsplit
from wsgiref.types import WSGIApplication, WSGIEnvironment

from tornado.httputil import HTTPHeaders, HTTPInputError, RequestStartLine

from superagent.work import memory_release

LOOPBACK = {"127.0.0.1", "::1"}


@dataclass(frozen=True)
class Answer:
    status: str
    headers: list[tuple[str, str]]
    body: bytes


BUSY = Answer(
    "503 Service Unavailable",
    [("Content-Type", "application/json"), ("Retry-After", "5")],
    json.dumps({"error": "Too many requests are waiting. Send this one again."}).encode(),
)


def environ_of(line: RequestStartLine, headers: HTTPHeaders, peer: str, server: tuple[str, int]) -> WSGIEnvironment:
    """Returns all of a request's environment but its body and that body's length."""
    path, query = _path_and_query(line.path)
    # A name with an underscore could pass for one with a hyphen, which a proxy has set.
    environ = {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in headers.items() if "_" not in name}
    for framing in ("HTTP_CONTENT_LENGTH", "HTTP_TRANSFER_ENCODING"):
        environ.pop(framing, None)
    is_secure = peer in LOOPBACK and headers.get("X-Forwarded-Proto") == "https"
    return {
        "CONTENT_TYPE": environ.pop("HTTP_CONTENT_TYPE", ""),
        **environ,
        "REQUEST_METHOD": line.method,
        "SCRIPT_NAME": "",
        "PATH_INFO": unquote(path, "latin-1"),
        "QUERY_STRING": query,
        "RAW_URI": line.path,
        "REMOTE_ADDR": peer,
        "SERVER_NAME": server[0],
        "SERVER_PORT": str(server[1]),
        "SERVER_PROTOCOL": line.version,
        "wsgi.version": (1, 0),
        "wsgi.url_scheme": "https" if is_secure else "http",
        "wsgi.errors": sys.stderr,
        "wsgi.multithread": True,
        "wsgi.multiprocess": False,
        "wsgi.run_once": False,
    }


def _path_and_query(target: str) -> tuple[str, str]:
    if target.startswith("/"):
        path, _, query = target.partition("?")
        return path, query
    try:
        address = urlsplit(target)  # a proxy may send the whole address
    except ValueError as error:
        raise HTTPInputError("The request's target is no address.") from error
    return address.path, address.query


def call(application: WSGIApplication, environ: WSGIEnvironment) -> Answer:
    heads: list[tuple[str, list[tuple[str, str]]]] = []
    parts: list[bytes] = []

    def start_response(status: str, headers: list[tuple[str, str]], exc_info: Any = None) -> Callable[[bytes], None]:
        heads.append((status, headers))
        return parts.append

    # Django's request is in a reference cycle, which would keep the body until the next collection.
    with memory_release.busy(), environ["wsgi.input"]:
        response = application(environ, start_response)
        try:
            parts.extend(response)
        finally:
            if hasattr(response, "close"):
                response.close()
    return Answer(*heads[-1], b"".join(parts))
