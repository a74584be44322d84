"""The web role, which serves the webhooks, the panel and the API."""

from superagent.cli.roles.gunicorn_server import Server
from superagent.cli.roles.web_port import announce, listen
from superagent.wsgi import application


def run(host: str, port: int, fd: int | None) -> None:
    if fd is None:
        listener = listen(host, port)
        announce(host, listener)
        fd = listener.detach()
    Server(application, fd).run()
