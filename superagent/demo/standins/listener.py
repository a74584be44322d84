"""HTTP/1.1 on a free loopback port: sockets and framing, with no knowledge of any service."""

import gzip
import json
import socket
import sys
import threading
import traceback
from collections.abc import Callable
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socketserver import TCPServer
from typing import Any
from urllib.parse import parse_qsl, unquote, urlsplit

from superagent.demo.standins.exchange import Request, Response

POLL_SECONDS = 0.01


class Listener(ThreadingHTTPServer):
    """Hands each request to `serve`; an answer of None closes the connection with no reply."""

    request_queue_size = 128

    def __init__(self, serve: Callable[[Request], Response | None]) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.serve = serve
        self.crashes: list[BaseException] = []
        self._connections: set[socket.socket] = set()
        self._thread = threading.Thread(target=self.serve_forever, args=(POLL_SECONDS,), daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self.shutdown()
        self._thread.join()
        self.server_close()
        # A kept-alive connection would otherwise go on being served.
        for connection in self._connections.copy():
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def server_bind(self) -> None:
        # HTTPServer's own version looks up the host's name, which can take seconds without DNS.
        TCPServer.server_bind(self)
        self.server_port = self.server_address[1]

    def process_request(self, request: Any, client_address: Any) -> None:
        self._connections.add(request)
        super().process_request(request, client_address)

    def shutdown_request(self, request: Any) -> None:
        self._connections.discard(request)
        super().shutdown_request(request)

    def handle_error(self, request: Any, client_address: Any) -> None:
        """Answer 500 with the error's text when a route or a script raises."""
        crash = sys.exception()
        assert crash is not None
        self.crashes.append(crash)
        text = "".join(traceback.format_exception_only(crash)).strip()
        # GitHub's clients read `message`; the model providers' read `error`.
        body = json.dumps({"message": text, "error": {"type": "api_error", "message": text}})
        head = f"Content-Type: application/json\r\nContent-Length: {len(body)}\r\nConnection: close"
        with suppress(OSError):
            request.sendall(f"HTTP/1.1 500 Internal Server Error\r\n{head}\r\n\r\n{body}".encode())


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: Listener
    _serving = False

    def handle(self) -> None:
        try:
            super().handle()
        except ConnectionError:
            # Outside a route, the error only means that the client hung up.
            if self._serving:
                raise

    def log_message(self, format: str, *args: Any) -> None:
        """Stay silent: the stand-in keeps its own log of requests."""

    def _exchange(self) -> None:
        target = urlsplit(self.path)
        query = dict(parse_qsl(target.query, keep_blank_values=True))
        request = Request(self.command, unquote(target.path), query, self.headers, self._read_body())
        self._serving = True
        response = self.server.serve(request)
        self._serving = False
        if response is None:
            self.close_connection = True
            return
        self.send_response(response.status)
        for name, value in response.headers.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(response.body)))
        self.end_headers()
        self.wfile.write(response.body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = _exchange

    def _read_body(self) -> bytes:
        if self.headers.get("Transfer-Encoding", "").lower() == "chunked":
            body = self._read_chunks()
        else:
            body = self._read(int(self.headers.get("Content-Length", 0)))
        return gzip.decompress(body) if self.headers.get("Content-Encoding") == "gzip" else body

    def _read_chunks(self) -> bytes:
        chunks = []
        while size := int(self._read_line().partition(b";")[0], 16):
            chunks.append(self._read(size))
            self._read_line()
        while self._read_line().strip():
            pass
        return b"".join(chunks)

    def _read(self, size: int) -> bytes:
        data = self.rfile.read(size)
        if len(data) < size:
            raise ConnectionAbortedError
        return data

    def _read_line(self) -> bytes:
        line = self.rfile.readline()
        if not line.endswith(b"\n"):
            raise ConnectionAbortedError
        return line
