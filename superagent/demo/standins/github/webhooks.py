"""Events, signed and sent the way GitHub sends them: once, with no retry."""

import hmac
import json
import secrets
import uuid
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from urllib.parse import urlsplit

from superagent.demo.standins.exchange import Json

ANSWER_SECONDS = 10


def sign(secret: str, body: bytes) -> str:
    """Returns the value of `X-Hub-Signature-256`."""
    return "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()


@dataclass(eq=False)
class Delivery:
    guid: str
    event: str
    payload: Json = field(repr=False)
    body: bytes = field(repr=False)
    headers: dict[str, str] = field(repr=False)
    status: int | None = None
    """The status of the receiver's latest answer; None until the event is sent, and if nobody answered."""
    answer: str = ""


class Webhooks:
    def __init__(self) -> None:
        self.url: str | None = None
        self.secret = secrets.token_hex(20)
        self.deliveries: list[Delivery] = []
        self._sender = ThreadPoolExecutor(max_workers=1, thread_name_prefix="github-webhooks")

    def record(self, event: str, payload: Json) -> Delivery:
        guid = str(uuid.uuid4())
        body = json.dumps(payload, ensure_ascii=False, separators=(",", ":")).encode()
        headers = {
            "Accept": "*/*",
            "Content-Type": "application/json",
            "User-Agent": "GitHub-Hookshot/standin",
            "X-GitHub-Delivery": guid,
            "X-GitHub-Event": event,
            "X-GitHub-Hook-ID": "1",
            "X-Hub-Signature": "sha1=" + hmac.new(self.secret.encode(), body, "sha1").hexdigest(),
            "X-Hub-Signature-256": sign(self.secret, body),
        }
        delivery = Delivery(guid, event, payload, body, headers)
        self.deliveries.append(delivery)
        return delivery

    def send(self, *deliveries: Delivery) -> None:
        """Deliver the events and wait. Never call this under the site's lock: the receiver may call the API."""
        for delivery in deliveries:
            if self.url:
                _post(self.url, delivery)

    def send_later(self, deliveries: Iterable[Delivery]) -> None:
        if url := self.url:
            for delivery in deliveries:
                # The executor refuses new work once the stand-in has stopped.
                with suppress(RuntimeError):
                    self._sender.submit(_post, url, delivery)

    def flush(self) -> None:
        self._sender.submit(lambda: None).result()

    def stop(self) -> None:
        self._sender.shutdown(cancel_futures=True)


def _post(url: str, delivery: Delivery) -> None:
    target = urlsplit(url)
    path = f"{target.path}?{target.query}" if target.query else target.path
    # Unlike urllib, http.client reads no proxy variables and, like GitHub, follows no redirect.
    with closing(HTTPConnection(target.netloc, timeout=ANSWER_SECONDS)) as connection:
        try:
            connection.request("POST", path, delivery.body, delivery.headers)
            with connection.getresponse() as reply:
                delivery.answer, delivery.status = reply.read().decode(errors="replace"), reply.status
        except (OSError, HTTPException):
            delivery.answer, delivery.status = "", None
