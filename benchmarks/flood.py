"""Sending webhooks as fast as they are answered. The sender shares the server's cores, so it does next to nothing."""

import selectors
import socket
import time
from collections.abc import Sequence

from superagent.demo.standins.github import Delivery

Address = tuple[str, int]

AT_ONCE = 8
ANSWER_SECONDS = 60


def on_the_wire(delivery: Delivery) -> bytes:
    """Returns the delivery as an HTTP request that closes its connection, since GitHub opens one for each delivery."""
    headers = delivery.headers | {"Host": "127.0.0.1", "Connection": "close", "Content-Length": len(delivery.body)}
    lines = ["POST /webhooks/github/main/ HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items())]
    return "\r\n".join([*lines, "", ""]).encode() + delivery.body


def flood(address: Address, requests: Sequence[bytes], expected: bytes) -> float:
    """Send the requests, and return the rate per second. Every answer must be a 200 with `expected` in its body."""
    unsent, answers = list(reversed(requests)), []
    with selectors.DefaultSelector() as waiting:
        started = time.perf_counter()
        while len(answers) < len(requests):
            while unsent and len(waiting.get_map()) < AT_ONCE:
                connection = socket.socket()
                connection.connect(address)
                connection.sendall(unsent.pop())
                waiting.register(connection, selectors.EVENT_READ, (connection, bytearray()))
            if not (ready := waiting.select(ANSWER_SECONDS)):
                raise TimeoutError(f"No webhook was answered for {ANSWER_SECONDS} s.")
            for key, _ in ready:
                connection, answer = key.data
                if piece := connection.recv(65536):
                    answer += piece
                else:
                    waiting.unregister(connection)
                    connection.close()
                    answers.append(answer)
        seconds = time.perf_counter() - started
    for answer in answers:
        head, _, body = answer.partition(b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 200 ") or expected not in body:
            raise RuntimeError(f"A webhook was not answered with {expected!r}: {bytes(answer)!r}")
    return len(requests) / seconds
