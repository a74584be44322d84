"""One HTTP request from the sandbox, and its reply."""

import asyncio
import json
from collections.abc import Mapping
from dataclasses import dataclass

import h11

LARGEST_BODY = 25 * 1024 * 1024
READ_SECONDS = 30
# h11 gets a request in pieces, and refuses a head that is unfinished after one. A bad header costs it the square of its
# length.
PIECE_BYTES = 4096


class Refusal(Exception):
    """An error answer of the gateway's own. The agent may show it to its model, or to the operator."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: Mapping[str, str]
    body: bytes


class HttpExchange:
    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self._writer = reader, writer
        self._http, self._method = h11.Connection(h11.SERVER, PIECE_BYTES), b""

    async def request(self) -> Request:
        """Read the request. Raises Refusal for a bad request, and OSError if none comes."""
        try:
            async with asyncio.timeout(READ_SECONDS):
                if not isinstance(head := await self._event(), h11.Request):
                    raise ConnectionResetError
                self._method = head.method
                if self._http.they_are_waiting_for_100_continue:
                    await self._send(h11.InformationalResponse(status_code=100, headers=[]))
                body = bytearray()
                while isinstance(piece := await self._event(), h11.Data):
                    body += piece.data
                    if len(body) > LARGEST_BODY:
                        raise Refusal(413, f"The request is larger than {LARGEST_BODY >> 20} MB.")
        except h11.RemoteProtocolError as error:
            raise Refusal(400, "The request is not HTTP.") from error
        headers = {name.decode(): value.decode("latin-1") for name, value in head.headers}
        return Request(head.method.decode(), head.target.decode().partition("?")[0], headers, bytes(body))

    @property
    def has_begun(self) -> bool:
        return self._http.our_state is not h11.SEND_RESPONSE

    async def hung_up(self) -> None:
        while await self._reader.read(1 << 16):
            pass

    async def begin(self, status: int, content_type: str) -> None:
        # The gateway has already retried whatever was worth another try.
        headers = [("Content-Type", content_type), ("Connection", "close"), ("X-Should-Retry", "false")]
        await self._send(h11.Response(status_code=status, headers=headers))

    async def write(self, data: bytes) -> None:
        await self._send(h11.Data(data))

    async def end(self) -> None:
        await self._send(h11.EndOfMessage())

    async def reply(self, status: int, body: bytes) -> None:
        await self.begin(status, "application/json")
        await self.write(body)
        await self.end()

    async def refuse(self, refusal: Refusal) -> None:
        """Send the refusal in a shape that both providers' libraries read."""
        error = {"type": "invalid_request_error", "message": f"Superagent's gateway: {refusal}"}
        is_head = self._method == b"HEAD"
        await self.reply(refusal.status, b"" if is_head else json.dumps({"type": "error", "error": error}).encode())

    async def _event(self) -> object:
        while (event := self._http.next_event()) is h11.NEED_DATA:
            self._http.receive_data(await self._reader.read(PIECE_BYTES))
        return event

    async def _send(self, event: h11.Event) -> None:
        self._writer.write(self._http.send(event) or b"")
        await self._writer.drain()
