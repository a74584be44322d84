"""Connections through the company's proxy, for the clients that are given a socket."""

import re
import select
import socket
import ssl
import threading
from contextlib import ExitStack, suppress

from superagent.network import trust
from superagent.network.proxies import SOCKS, CompanyProxy, authority

CONNECT_SECONDS = 30
LONGEST_HEAD = 1 << 16
CHUNK = 1 << 16
_WOULD_BLOCK = (BlockingIOError, ssl.SSLWantReadError, ssl.SSLWantWriteError)


class ProxyUnreachable(OSError):
    pass


class TunnelRefused(OSError):
    """The message is the proxy's status, or what a SOCKS proxy said."""


def connect_to(proxy: CompanyProxy) -> socket.socket:
    """Returns a connection to the proxy itself. It is a plain socket even if the proxy speaks TLS. Raises OSError."""
    try:
        line = socket.create_connection((proxy.host, proxy.port), CONNECT_SECONDS)
        line.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        if proxy.scheme != "https":
            return line
        secured = trust.context().wrap_socket(line, server_hostname=proxy.host)
    except OSError as error:
        raise ProxyUnreachable(str(error)) from error
    # Neither asyncio nor a second layer of TLS takes a TLS socket.
    near, far = socket.socketpair()
    threading.Thread(target=_carry, args=[far, secured], name="proxy's TLS", daemon=True).start()
    near.settimeout(CONNECT_SECONDS)
    return near


def open_tunnel(proxy: CompanyProxy, host: str, port: int) -> socket.socket:
    """Returns a connection to the host, whose name only the proxy looks up. Raises OSError."""
    if proxy.scheme == SOCKS:
        return _through_socks(proxy, host, port)
    target = authority(host, port)
    headers = "".join(f"{name}: {value}\r\n" for name, value in ({"Host": target} | proxy.headers).items())
    with ExitStack() as opened:
        line = opened.enter_context(connect_to(proxy))
        line.sendall(f"CONNECT {target} HTTP/1.1\r\n{headers}\r\n".encode())
        # The libraries read ahead, and so lose the greeting of a server that speaks first.
        head = bytearray()
        while not head.endswith((b"\n\r\n", b"\n\n")) and len(head) < LONGEST_HEAD and (byte := line.recv(1)):
            head += byte
        if not (status := re.match(rb"HTTP/1\.[01] +([0-9]{3})", head)):
            raise ProxyUnreachable("It does not answer as an HTTP proxy.")
        if not status[1].startswith(b"2"):
            raise TunnelRefused(status[1].decode())
        opened.pop_all()
    return line


def _through_socks(proxy: CompanyProxy, host: str, port: int) -> socket.socket:
    import socks

    login = {"proxy_username": proxy.user, "proxy_password": proxy.password}
    where = {"proxy_type": socks.SOCKS5, "proxy_addr": proxy.host, "proxy_port": proxy.port, "proxy_rdns": True}
    try:
        with socks.create_connection((host, port), CONNECT_SECONDS, **where, **login) as made:
            line = socket.socket(fileno=made.detach())
    except OSError as error:
        said = getattr(error, "socket_err", None)
        is_refusal = isinstance(said, socks.SOCKS5Error | socks.SOCKS5AuthError)
        raise (TunnelRefused(str(said)) if is_refusal else ProxyUnreachable(str(error))) from error
    line.settimeout(CONNECT_SECONDS)
    return line


def _carry(plain: socket.socket, secured: ssl.SSLSocket) -> None:
    """Copies both ways until the proxy has finished or the client has gone. TLS allows a socket only one thread."""
    up, down, is_sending = b"", b"", True
    with plain, secured, suppress(OSError):
        plain.setblocking(False)
        secured.setblocking(False)
        while True:
            with suppress(*_WOULD_BLOCK):
                if is_sending and not up:
                    is_sending = bool(up := plain.recv(CHUNK))
                up = up[secured.send(up) :] if up else up
            with suppress(*_WOULD_BLOCK):
                if not (down := down or secured.recv(CHUNK)):
                    return
                down = down[plain.send(down) :]
                continue
            waiting = select.poll()
            waiting.register(plain, (select.POLLIN if is_sending and not up else 0) | (select.POLLOUT if down else 0))
            if wanted := (0 if down else select.POLLIN) | (select.POLLOUT if up else 0):
                waiting.register(secured, wanted)
            if dict(waiting.poll()).get(plain.fileno(), 0) & select.POLLHUP:
                return
