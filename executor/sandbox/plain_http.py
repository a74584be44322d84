"""Passing one plain HTTP request to the company's proxy, which as a rule opens tunnels only to port 443.

That connection leads to any host and has carried the proxy's password. So the request is read and written anew, and no
byte that follows it gets there.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress

import h11

from executor.sandbox.proxy_request import END_OF_HEAD, ProxyRequest, error_response
from superagent.config.secret_patterns import secret_parts
from superagent.network.proxies import CompanyProxy
from superagent.network_failures import NetworkCause

CHUNK = 1 << 16

Stream = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class _Side:
    def __init__(self, role: type[h11.CLIENT] | type[h11.SERVER], stream: Stream) -> None:
        self.http, (self._reader, self.writer) = h11.Connection(role), stream

    async def receive(self) -> h11.Event:
        while (event := self.http.next_event()) is h11.NEED_DATA:
            self.http.receive_data(await self._reader.read(CHUNK))
        if not isinstance(event, h11.Event) or isinstance(event, h11.ConnectionClosed):
            raise h11.RemoteProtocolError("The message has not come whole.")
        return event

    async def send(self, event: h11.Event) -> None:
        self.writer.write(self.http.send(event) or b"")
        await self.writer.drain()


async def pass_on(client: Stream, server: Stream, request: ProxyRequest, received: bytes, proxy: CompanyProxy) -> None:
    inner, outer = _Side(h11.SERVER, client), _Side(h11.CLIENT, server)
    inner.http.receive_data((request.head or b"") + received.partition(END_OF_HEAD)[2])
    try:
        await outer.send(_for_proxy(await inner.receive(), proxy))
    except h11.ProtocolError:
        client[1].write(error_response(400, "The sandbox's proxy cannot pass this request on"))
        return await client[1].drain()
    upload = asyncio.create_task(_copy_body(inner, outer))
    try:
        with suppress(h11.ProtocolError):
            await _answer(outer, inner, proxy)
    finally:
        upload.cancel()


def _for_proxy(asked: h11.Event, proxy: CompanyProxy) -> h11.Request:
    assert isinstance(asked, h11.Request)
    # The answer to a TRACE is the request, with the password. Two lengths could be read in two ways.
    has_two_lengths = {b"content-length", b"transfer-encoding"} <= {name for name, _ in asked.headers}
    if asked.method in {b"TRACE", b"TRACK", b"CONNECT"} or has_two_lengths:
        raise h11.LocalProtocolError("It is not safe to pass on.")
    [host] = (value for name, value in asked.headers if name == b"host")
    login = [(name.encode(), value.encode()) for name, value in proxy.headers.items()]
    headers = [*(each for each in asked.headers.raw_items() if each[0].lower() != b"upgrade"), *login]
    return h11.Request(method=asked.method, target=b"http://" + host + asked.target, headers=headers)


async def _copy_body(source: _Side, target: _Side, secrets: Sequence[bytes] = ()) -> None:
    """Stars out the secrets. The end of each piece waits for the next, as a secret may lie across the two."""
    held, longest = b"", max(map(len, secrets), default=0)
    with suppress(OSError, h11.ProtocolError):
        while isinstance(event := await source.receive(), h11.Data):
            held += event.data
            for secret in secrets:
                held = held.replace(secret, b"*" * len(secret))
            if (ready := len(held) - longest) > 0:
                await target.send(h11.Data(data=held[:ready]))
                held = held[ready:]
        if held:
            await target.send(h11.Data(data=held))
        await target.send(h11.EndOfMessage())
        return
    target.writer.transport.abort()


async def _answer(outer: _Side, inner: _Side, proxy: CompanyProxy) -> None:
    while not isinstance(response := await outer.receive(), h11.Response):
        await inner.send(response)
    if response.status_code == 407:
        inner.writer.write(error_response(502, NetworkCause.PROXY_LOGIN_REFUSED(proxy=proxy)))
        return await inner.writer.drain()
    await inner.send(h11.Response(status_code=response.status_code, reason=response.reason, headers=response.headers))
    secrets = {part.encode() for each in proxy.secrets for part in secret_parts(each, "password")}
    return await _copy_body(outer, inner, sorted(secrets, key=len, reverse=True) if response.status_code >= 400 else ())
