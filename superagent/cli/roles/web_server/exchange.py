"""One request and its answer, from the end of the request's headers to the answer's last byte."""

from collections.abc import Awaitable, Callable
from email.utils import formatdate
from io import BytesIO
from wsgiref.types import WSGIEnvironment

from tornado.http1connection import HTTP1Connection
from tornado.httputil import HTTPHeaders, HTTPMessageDelegate, RequestStartLine, ResponseStartLine
from tornado.ioloop import IOLoop

from superagent.cli.roles.web_server.clients import SHARED_BYTES, Clients
from superagent.cli.roles.web_server.wsgi_call import BUSY, Answer, environ_of
from superagent.config.request_body import MEGABYTE, WEBHOOK_LIMIT

MOST_DISCARDED = 64 * MEGABYTE
# Tiny chunks cost far more to read than their bytes, so each body in chunks counts as this large while it arrives.
CHUNKED_BYTES = SHARED_BYTES // 16


class Exchange(HTTPMessageDelegate):
    """The application gets a body only when it is whole, and with its length even if it came in chunks.

    Of a body over the largest limit it gets only the length, by which it refuses the request.
    """

    def __init__(
        self,
        connection: HTTP1Connection,
        server: tuple[str, int],
        clients: Clients,
        answer: Callable[[WSGIEnvironment], Awaitable[Answer]],
    ) -> None:
        self._connection, self._stream, self._server = connection, connection.stream, server
        self._clients, self._answer = clients, answer
        clients.hold(self._stream, 0)  # the answer before this one has gone out
        self._body, self._size, self._counted_as = BytesIO(), 0, 0
        self._is_refused = False

    def headers_received(
        self, start_line: RequestStartLine | ResponseStartLine, headers: HTTPHeaders
    ) -> Awaitable[None] | None:
        assert isinstance(start_line, RequestStartLine)
        self._environ = environ_of(start_line, headers, str(self._connection.context), self._server)
        self._clients.wait_for(self._stream)
        declared = headers.get("Content-Length", "")
        if declared.isdecimal() and len(declared) < 20 and int(declared) > WEBHOOK_LIMIT:
            return self._refuse(int(declared), is_sending="Expect" not in headers)
        self._counted_as = CHUNKED_BYTES if "Transfer-Encoding" in headers else 0
        return self._make_room()

    def data_received(self, chunk: bytes) -> Awaitable[None] | None:
        self._size += len(chunk)
        if self._is_refused:
            if self._size > MOST_DISCARDED:
                self._clients.drop(self._stream)
            return None
        if self._size > WEBHOOK_LIMIT:
            return self._refuse(self._size)
        self._body.write(chunk)
        return self._make_room()

    def finish(self) -> None:
        if self._is_refused:
            self._clients.drop(self._stream)
        else:
            self._clients.stop_waiting_for(self._stream)
            self._clients.hold(self._stream, self._size)
            IOLoop.current().add_callback(self._respond)

    def on_connection_close(self) -> None:
        self._body.close()

    def _make_room(self) -> Awaitable[None] | None:
        return None if self._clients.hold(self._stream, max(self._size, self._counted_as)) else self._refuse(None)

    async def _refuse(self, too_large: int | None, *, is_sending: bool = True) -> None:
        """Answer at once, and discard the rest: closing on a client that still sends would destroy the answer."""
        self._is_refused = True
        self._body.close()
        self._clients.hold(self._stream, 0)
        answer = await self._ask(BytesIO(), too_large) if too_large else BUSY
        self._write(answer, is_last=True)
        if not is_sending:
            self._connection.finish()
        elif not self._clients.hold(self._stream, self._counted_as):
            self._clients.drop(self._stream)

    async def _respond(self) -> None:
        try:
            self._body.seek(0)
            answer = await self._ask(self._body, self._size)
        finally:
            self._body.close()
            self._clients.wait_for(self._stream)
        self._clients.hold(self._stream, len(answer.body))
        self._write(answer, is_last=False)
        self._connection.finish()

    def _ask(self, body: BytesIO, length: int) -> Awaitable[Answer]:
        return self._answer(self._environ | {"wsgi.input": body, "CONTENT_LENGTH": str(length)})

    def _write(self, answer: Answer, *, is_last: bool) -> None:
        code, _, reason = answer.status.partition(" ")
        headers = HTTPHeaders({"Date": formatdate(usegmt=True)})
        for name, value in answer.headers:
            headers.add(name, value.strip())
        has_body = self._environ["REQUEST_METHOD"] != "HEAD" and code not in {"204", "304"}
        if has_body:
            headers["Content-Length"] = str(len(answer.body))
        if is_last:
            headers["Connection"] = "close"
        line = ResponseStartLine("HTTP/1.1", int(code), reason)
        self._connection.write_headers(line, headers, answer.body if has_body else b"")
