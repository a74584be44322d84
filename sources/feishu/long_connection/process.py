"""The process that holds one Source's long connection. The SDK's client has one event loop for a whole process."""

import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from django.db import close_old_connections

import sources.feishu.client.sdk  # noqa: F401

# isort: split
from lark_oapi.core import LogLevel
from lark_oapi.ws import client as sdk_client
from lark_oapi.ws.client import Client
from lark_oapi.ws.exception import ClientException, ServerException

from sources.feishu.long_connection import catch_ups, heartbeat
from sources.feishu.payloads.objects import json_object
from sources.feishu.settings import settings_of
from sources.feishu.webhook import deliveries
from superagent.config.text import shorten, storable
from superagent.network import proxies, trust, tunnels
from superagent.network_failures import explain, explain_status

log = logging.getLogger(__name__)

PULSE_SECONDS = 1
GIVE_UP_SECONDS = 60


class _Receiver:
    """Replaces the SDK's dispatcher, which answers 500 to every type of event that it was not told of."""

    def __init__(self, source: str) -> None:
        self._source = source
        # Django refuses to reach the database from a thread that runs an event loop.
        self._thread = ThreadPoolExecutor(1)

    def _do_without_validation(self, data: bytes) -> None:
        """The SDK acknowledges the event when this returns. If it raises, Feishu sends the event again."""
        self._thread.submit(self._store, data).result()

    def _store(self, data: bytes) -> None:
        close_old_connections()
        deliveries.receive(self._source, json_object(data) or {})


class _Connection(Client):  # type: ignore[misc]
    def __init__(self, source: str) -> None:
        settings = settings_of(source)
        self._source, self._receiver = source, _Receiver(source)
        self._refusal, self.came_up = "", threading.Event()
        self._address: str = settings.domain  # the one that it is reaching for
        secret = settings.app_secret.get_secret_value()
        # At a lower level the SDK logs the connection's address, which holds a credential.
        super().__init__(settings.app_id, secret, LogLevel.WARNING, self._receiver, settings.domain)
        sdk_client._ws_connect_kwargs = self._socket_options  # the SDK's own forbid any proxy

    @property
    def why_down(self) -> str:
        return "" if self._conn else self._refusal or "Feishu cannot be reached. It is retried by itself."

    def run(self) -> None:
        try:
            self.start()
        except ClientException as error:
            self._refusal = f"Feishu refused it. Check app_id and app_secret: {shorten(storable(str(error)), 300)}"

    async def _connect(self) -> None:
        self._refusal = ""
        try:
            await super()._connect()
        except ServerException as error:
            self._refusal = explain_status(error.code, self._address) or ""
            raise
        except OSError as error:
            self._refusal = explain(error, self._address) or ""
            raise
        log.info("The long connection of %s is up", self._source)
        self.came_up.set()

    def _get_conn_url(self) -> str:
        self._address = self._domain
        self._address = str(super()._get_conn_url())
        return self._address

    def _socket_options(self, _headers: object) -> dict[str, object]:
        scheme, host, port = proxies.destination_of(self._address)
        options: dict[str, object] = {"proxy": None, "ssl": trust.context() if scheme == "https" else None}
        if proxy := proxies.proxy_for(scheme, host, port):
            options["sock"] = tunnels.open_tunnel(proxy, host, port)
        return options


def hold_connection(source: str) -> None:
    """Holds the connection, and returns once it has been down for a minute, so that the process is started again.

    The SDK reconnects by itself, but stops after some refusals, and asks for its address with no timeout.
    """
    logging.getLogger("Lark").handlers.clear()  # or each line would be logged twice
    connection = _Connection(source)
    threading.Thread(target=connection.run, daemon=True).start()
    threading.Thread(target=catch_ups.follow, args=[source, connection.came_up], daemon=True).start()
    up_at = time.monotonic()
    while time.monotonic() - up_at < GIVE_UP_SECONDS:
        time.sleep(PULSE_SECONDS)
        heartbeat.record(source, connection.why_down)
        if not connection.why_down:
            up_at = time.monotonic()
