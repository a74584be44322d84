"""What shows that a webhook is Feishu's: the verification token, and with an encrypt key the cipher and signature."""

import base64
import hashlib
import hmac
import json
from collections.abc import Mapping

from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.padding import PKCS7

from sources.feishu.payloads.objects import Payload, json_object
from sources.feishu.settings import FeishuSettings
from sources.webhooks import Rejected

BLOCK_BYTES = 16


def verified_payload(body: bytes, headers: Mapping[str, str], settings: FeishuSettings) -> Payload:
    """Returns the payload or raises Rejected. An unsigned body gets the same words whatever it decrypts to."""
    key, token = settings.encrypt_key.get_secret_value(), settings.verification_token.get_secret_value()
    unsigned = bool(key) and not _is_signed(body, headers, key)
    if (payload := json_object(body)) is None and not unsigned:
        raise Rejected(400, "The body must be a JSON object.")
    if payload and "encrypt" in payload:
        payload = _decrypted(payload["encrypt"], key) if key else None
    has_token = bool(payload and token) and _same(token, _token_in(payload or {}))
    # Feishu does not sign the URL verification.
    if unsigned and not (payload and has_token and is_url_verification(payload)):
        why = "X-Lark-Signature is missing, or the event does not match the Source's encrypt_key and token."
        raise Rejected(401, why)
    if payload is None:
        raise Rejected(401, "The event cannot be decrypted. The Source's encrypt_key must be the app's.")
    if not has_token:
        raise Rejected(401, "The event's token is missing, or does not match the Source's verification_token.")
    return payload


def is_url_verification(payload: Payload) -> bool:
    return payload.get("type") == "url_verification"


def without_token(payload: Payload) -> bytes:
    """Returns the payload as JSON that is fit to be kept: the token would let whoever reads it forge events."""
    kept = {name: value for name, value in payload.items() if name != "token"}
    if isinstance(header := kept.get("header"), dict):
        kept["header"] = {name: value for name, value in header.items() if name != "token"}
    return json.dumps(kept).encode()


def decrypt(encrypted: str, key: str) -> bytes:
    """Raises ValueError if the text was not encrypted with this key."""
    data = base64.b64decode(encrypted)
    cipher = Cipher(algorithms.AES(hashlib.sha256(key.encode()).digest()), modes.CBC(data[:BLOCK_BYTES])).decryptor()
    unpadder = PKCS7(BLOCK_BYTES * 8).unpadder()
    return unpadder.update(cipher.update(data[BLOCK_BYTES:]) + cipher.finalize()) + unpadder.finalize()


def _decrypted(encrypted: object, key: str) -> Payload | None:
    try:
        return json_object(decrypt(encrypted, key)) if isinstance(encrypted, str) else None
    except ValueError:
        return None


def _is_signed(body: bytes, headers: Mapping[str, str], key: str) -> bool:
    prefix = headers.get("X-Lark-Request-Timestamp", "") + headers.get("X-Lark-Request-Nonce", "") + key
    expected = hashlib.sha256(prefix.encode(errors="replace") + body).hexdigest()
    return _same(expected, headers.get("X-Lark-Signature", ""))


def _token_in(payload: Payload) -> object:
    header = payload.get("header")
    return header.get("token") if isinstance(header, dict) else payload.get("token")


def _same(expected: str, given: object) -> bool:
    return isinstance(given, str) and hmac.compare_digest(expected.encode(), given.encode(errors="replace"))
