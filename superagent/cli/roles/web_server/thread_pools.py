"""The threads that run requests. Each kind of request has its own, so a flood of one kind takes none from another."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar
from wsgiref.types import WSGIEnvironment

from panel.previews import addresses
from superagent.cli.roles.web_server.clients import OWN_BYTES

T = TypeVar("T")


def is_for_a_preview(environ: WSGIEnvironment) -> bool:
    return addresses.is_previews(environ.get("HTTP_HOST", ""))


class ThreadPool:
    def __init__(self, name: str, *, threads: int, most_requests: int) -> None:
        self.executor = ThreadPoolExecutor(threads, name)
        self.places = most_requests

    async def run(self, function: Callable[[], T]) -> T:
        self.places -= 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self.executor, function)
        finally:
            self.places += 1


class ThreadPools:
    """Together they take fewer requests than there may be connections, so a new client always finds room."""

    def __init__(self) -> None:
        self._webhooks = ThreadPool("webhooks", threads=6, most_requests=500)
        # Whoever sends one makes the role hold a copy of it, before anything shows who they are.
        self._large_bodies = ThreadPool("large bodies", threads=1, most_requests=32)
        # Hashing a password takes a core for a good part of a second.
        self._sign_ins = ThreadPool("sign-ins", threads=1, most_requests=16)
        # These wait for a sign-in provider, which may be down.
        self._providers = ThreadPool("sign-in providers", threads=4, most_requests=16)
        self._readiness = ThreadPool("readiness", threads=1, most_requests=16)
        # These wait for a worker's code, which may never answer.
        self._previews = ThreadPool("previews", threads=12, most_requests=100)
        self._others = ThreadPool("pages", threads=6, most_requests=112)

    def pool_for(self, environ: WSGIEnvironment) -> ThreadPool:
        path = environ["PATH_INFO"]
        if is_for_a_preview(environ):
            return self._previews
        if path == "/sign-in/" and environ["REQUEST_METHOD"] not in {"GET", "HEAD"}:
            return self._sign_ins
        if int(environ["CONTENT_LENGTH"]) > OWN_BYTES:
            return self._large_bodies
        if path.startswith("/sign-in/") and path != "/sign-in/":
            return self._providers
        if path.startswith("/webhooks/"):
            return self._webhooks
        return self._readiness if path.rstrip("/") == "/readyz" else self._others
