"""The web role, which serves the webhooks, the panel and the API."""

import socket

from superagent.cli.roles.web_port import announce, listen
from superagent.cli.roles.web_server.server import serve
from superagent.wsgi import application


def run(host: str, port: int, fd: int | None) -> None:
    if fd is None:
        listener = listen(host, port)
        announce(host, listener)
    else:
        listener = socket.socket(fileno=fd)
    serve(application, listener)
