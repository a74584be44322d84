"""Accepting connections on the web role's socket, until the process is told to end."""

import asyncio
import gc
import logging
import socket
import sys
import threading
import time
from functools import partial
from typing import Any
from wsgiref.types import WSGIApplication, WSGIEnvironment

from django.db import connections
from django.urls import get_resolver
from tornado.http1connection import HTTP1Connection, HTTP1ConnectionParameters, HTTP1ServerConnection
from tornado.httputil import HTTPConnection, HTTPServerConnectionDelegate
from tornado.iostream import IOStream
from tornado.tcpserver import TCPServer

from superagent.cli.roles.supervisor import stop_signal
from superagent.cli.roles.web_server.clients import Clients
from superagent.cli.roles.web_server.exchange import Exchange
from superagent.cli.roles.web_server.thread_pools import ThreadPools, is_for_a_preview
from superagent.cli.roles.web_server.wsgi_call import BUSY, Answer, call
from superagent.work import memory_release

WAIT_SECONDS = 20  # for a request's headers, for its body, and for the client to take the answer
STOPPING_WAIT_SECONDS = 0.5
STOP_SECONDS = 5
LOOK_SECONDS = 0.2
# An Exchange limits the body itself, so that the client is told why.
PARAMETERS = HTTP1ConnectionParameters(max_header_size=32 * 1024, max_body_size=sys.maxsize)


def serve(application: WSGIApplication, listener: socket.socket) -> None:
    done = stop_signal()
    _ = get_resolver().url_patterns  # the views are imported now, so that the first webhook is not slow
    connections.close_all()
    gc.freeze()  # what is loaded stays, so no collection need look at it
    logging.getLogger("tornado.general").setLevel(logging.ERROR)  # below that it tells of what clients do wrong
    asyncio.run(Server(application, listener).run_until(done))


class Server(TCPServer, HTTPServerConnectionDelegate):
    def __init__(
        self, application: WSGIApplication, listener: socket.socket, wait_seconds: float = WAIT_SECONDS
    ) -> None:
        super().__init__()
        self._application, self._listener, self._address = application, listener, listener.getsockname()
        self._clients, self._pools = Clients(wait_seconds), ThreadPools()

    async def run_until(self, done: threading.Event) -> None:
        """Serve, and at the end answer the requests that are under way."""
        self._listener.setblocking(False)
        self.add_socket(self._listener)
        while not done.is_set():
            await self._tidy()
        self.stop()
        self._clients.wait_seconds = STOPPING_WAIT_SECONDS
        deadline = time.monotonic() + STOP_SECONDS
        while len(self._clients) and time.monotonic() < deadline:
            await self._tidy()

    def handle_stream(self, stream: IOStream, address: tuple[Any, ...]) -> None:
        self._clients.admit(stream)
        HTTP1ServerConnection(stream, PARAMETERS, address[0]).start_serving(self)

    def start_request(self, server_conn: object, request_conn: HTTPConnection) -> Exchange:
        assert isinstance(request_conn, HTTP1Connection)
        return Exchange(request_conn, self._address, self._clients, self._answer)

    def on_close(self, server_conn: object) -> None:
        assert isinstance(server_conn, HTTP1ServerConnection)
        self._clients.forget(server_conn.stream)

    async def _answer(self, environ: WSGIEnvironment) -> Answer:
        is_alive_check = environ["PATH_INFO"] in {"/healthz", "/healthz/"} and not is_for_a_preview(environ)
        # It waits for nothing, so it needs no thread. If a flood could get it refused, a load balancer would drop us.
        if is_alive_check and environ["REQUEST_METHOD"] in {"GET", "HEAD"}:
            return call(self._application, environ | {"HTTP_COOKIE": ""})  # a session would be read from the database
        pool = self._pools.pool_for(environ)
        return await pool.run(partial(call, self._application, environ)) if pool.places else BUSY

    async def _tidy(self) -> None:
        await asyncio.sleep(LOOK_SECONDS)
        self._clients.drop_overdue()
        memory_release.give_memory_back()
