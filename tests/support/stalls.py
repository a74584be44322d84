"""The ways in which a client can keep a server waiting."""

import socket

POST = b"POST /path HTTP/1.1\r\nHost: x\r\n"
STALLS = {
    "before the first byte": b"",
    "in the request line": b"POST /pa",
    "in the headers": POST + b"X-Padding: a",
    "in a body": POST + b"Content-Length: 100000\r\n\r\na",
    "in a chunk": POST + b"Transfer-Encoding: chunked\r\n\r\nffff\r\na",
    "after being asked for the body": POST + b"Expect: 100-continue\r\nContent-Length: 100000\r\n\r\n",
    "in a refused body": POST + b"Content-Length: 30000000\r\n\r\na",
    "between two requests": b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\n",
}


def connect(port, sending=b""):
    client = socket.create_connection(("127.0.0.1", port), timeout=30)
    client.sendall(sending)
    return client
