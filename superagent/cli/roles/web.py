"""The web role, which serves the webhooks, the panel and the API."""

import socket

from django.db import connection

from superagent.cli.roles.web_port import announce, listen
from superagent.cli.roles.web_server.server import serve
from superagent.core import polling
from superagent.work import database_outage
from superagent.wsgi import application


def run(host: str, port: int, fd: int | None) -> None:
    if fd is None:
        listener = listen(host, port)
        announce(host, listener)
    else:
        listener = socket.socket(fileno=fd)
    with database_outage.tolerated():
        polling.catch_up()  # no webhook was taken while this role was down
    connection.close()
    serve(application, listener)
