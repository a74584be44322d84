"""The long connection's frames: Protocol Buffers, written out here so that the SDK is not checked against itself."""

from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from typing import Self

CONTROL, DATA = 0, 1
_SEQUENCE, _LOG, _SERVICE, _METHOD, _HEADER, _PAYLOAD = 1, 2, 3, 4, 5, 8
_KEY, _VALUE = 1, 2
_LENGTH_FOLLOWS = 2


@dataclass(frozen=True)
class Frame:
    method: int
    headers: dict[str, str]
    payload: bytes = b""

    def encode(self) -> bytes:
        numbers = {_SEQUENCE: 0, _LOG: 0, _SERVICE: 1, _METHOD: self.method}
        head = b"".join(_varint(field << 3) + _varint(value) for field, value in numbers.items())
        pairs = (_field(_KEY, key.encode()) + _field(_VALUE, value.encode()) for key, value in self.headers.items())
        return head + b"".join(_field(_HEADER, pair) for pair in pairs) + _field(_PAYLOAD, self.payload)

    @classmethod
    def decode(cls, data: bytes) -> Self:
        fields = list(_fields(data))
        pairs = [{field: text for field, _, text in _fields(pair)} for field, _, pair in fields if field == _HEADER]
        return cls(
            method=next(number for field, number, _ in fields if field == _METHOD),
            headers={pair[_KEY].decode(): pair[_VALUE].decode() for pair in pairs},
            payload=b"".join(content for field, _, content in fields if field == _PAYLOAD),
        )


def _varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + _varint(number >> 7)


def _field(field: int, content: bytes) -> bytes:
    return _varint(field << 3 | _LENGTH_FOLLOWS) + _varint(len(content)) + content


def _fields(data: bytes) -> Iterator[tuple[int, int, bytes]]:
    """Yields each field's number, its value or length, and its content."""
    stream = BytesIO(data)
    while stream.tell() < len(data):
        tag, number = _read_varint(stream), _read_varint(stream)
        yield tag >> 3, number, stream.read(number) if tag & 7 == _LENGTH_FOLLOWS else b""


def _read_varint(stream: BytesIO) -> int:
    (byte,) = stream.read(1)
    return byte if byte < 128 else byte & 127 | _read_varint(stream) << 7
