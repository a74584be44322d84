"""gunicorn, as the web role runs it."""

import gc
from contextlib import suppress
from typing import Any

from django.db import connections
from django.urls import get_resolver
from gunicorn.app.base import BaseApplication

from superagent.config.request_body import MEGABYTE

MOST_DISCARDED_MEGABYTES = 64


def _discard_unread_body(worker: Any, request: Any, environ: dict[str, Any], response: Any) -> None:
    """Read what is left of a refused body: closing on a client that still sends would reset it before the answer."""
    if connection := environ.get("gunicorn.socket"):
        with suppress(OSError):
            connection.settimeout(5)
            for _ in range(MOST_DISCARDED_MEGABYTES):
                if not request.body.read(MEGABYTE):
                    break


OPTIONS = {
    "workers": 2,
    "threads": 8,
    "preload_app": True,
    "graceful_timeout": 5,
    "loglevel": "warning",
    "control_socket_disable": True,
    "post_request": _discard_unread_body,
}


class Server(BaseApplication):  # type: ignore[misc]
    def __init__(self, application: object, fd: int) -> None:
        self._application, self._fd = application, fd
        super().__init__()

    def load_config(self) -> None:
        for name, value in (OPTIONS | {"bind": f"fd://{self._fd}"}).items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        # Imported before the fork, the views are shared by gunicorn's processes, and the first webhook is not slow.
        _ = get_resolver().url_patterns
        connections.close_all()
        gc.freeze()  # or a process's first collection would write to, and so copy, every page that it shares
        return self._application
