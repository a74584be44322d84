"""Events, sent the way Feishu sends them to a webhook."""

import base64
import hashlib
import json
import secrets
import time
from contextlib import closing
from dataclasses import dataclass
from http.client import HTTPConnection
from urllib.parse import urlsplit

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes

from superagent.demo.standins.exchange import Json

# Feishu waits 3 s, which a busy test machine would miss now and then.
ANSWER_SECONDS = 60


@dataclass(frozen=True)
class Answer:
    status: int
    body: Json


def sealed(payload: Json, encrypt_key: str) -> tuple[bytes, dict[str, str]]:
    """Returns an event's body and headers. Only a key encrypts and signs, and a URL verification is never signed."""
    body = json.dumps(payload).encode()
    if not encrypt_key:
        return body, {}
    iv, padding = secrets.token_bytes(16), 16 - len(body) % 16
    cipher = Cipher(algorithms.AES(hashlib.sha256(encrypt_key.encode()).digest()), modes.CBC(iv)).encryptor()
    encrypted = iv + cipher.update(body + bytes([padding]) * padding) + cipher.finalize()
    body = json.dumps({"encrypt": base64.b64encode(encrypted).decode()}).encode()
    return body, {} if payload.get("type") == "url_verification" else signed(body, encrypt_key)


def signed(body: bytes, encrypt_key: str) -> dict[str, str]:
    timestamp, nonce = str(int(time.time())), secrets.token_hex(8)
    signature = hashlib.sha256(f"{timestamp}{nonce}{encrypt_key}".encode() + body).hexdigest()
    return {"X-Lark-Request-Timestamp": timestamp, "X-Lark-Request-Nonce": nonce, "X-Lark-Signature": signature}


def post(url: str, payload: Json, encrypt_key: str) -> Answer:
    body, headers = sealed(payload, encrypt_key)
    target = urlsplit(url)
    with closing(HTTPConnection(target.netloc, timeout=ANSWER_SECONDS)) as connection:
        connection.request("POST", target.path, body, headers | {"Content-Type": "application/json;charset=utf-8"})
        with connection.getresponse() as reply:
            return Answer(reply.status, json.load(reply))
