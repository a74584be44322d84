"""The running stand-in: who may call it, and what a test or the demo can do to it."""

import base64
import secrets
from pathlib import Path

from superagent.demo.standins.exchange import Refusal, Request, Response
from superagent.demo.standins.github import api, smart_http
from superagent.demo.standins.github.bare import Files
from superagent.demo.standins.github.repository import Repository
from superagent.demo.standins.github.site import Site, User
from superagent.demo.standins.github.webhooks import Delivery
from superagent.demo.standins.server import StandIn


class GitHub(StandIn):
    """People act from Python and wait for their event; the agent acts over HTTP and its events follow."""

    def __init__(self, root: Path, login: str = "acme-agent") -> None:
        self.token = f"ghp_{secrets.token_hex(18)}"
        self._root = root.resolve()
        super().__init__()
        self._site = Site(self.url, login)
        self.agent = self._site.agent
        self.deliveries = self._site.webhooks.deliveries

    def stop(self) -> None:
        super().stop()
        self._site.webhooks.stop()

    @property
    def webhook_url(self) -> str | None:
        """Where events go; with None they are only recorded."""
        return self._site.webhooks.url

    @webhook_url.setter
    def webhook_url(self, url: str | None) -> None:
        self._site.webhooks.url = url

    @property
    def webhook_secret(self) -> str:
        return self._site.webhooks.secret

    @webhook_secret.setter
    def webhook_secret(self, secret: str) -> None:
        self._site.webhooks.secret = secret

    @property
    def writes(self) -> list[Request]:
        """Every attempt to change something, whether or not it succeeded."""
        return [
            request
            for request in self.requests
            if (smart_http.is_push(request) if smart_http.is_git(request) else request.method != "GET")
        ]

    def user(self, login: str) -> User:
        return self._site.account(login)

    def create_repository(
        self, full_name: str, files: Files | None = None, default_branch: str = "main", private: bool = False
    ) -> Repository:
        """By default it holds a README; with `files={}` it has no commit."""
        with self._site.lock:
            if full_name.lower() in self._site.repositories:
                raise ValueError(f"{full_name} already exists")
            repository = Repository(self._site, self._root, full_name, default_branch, private)
            if files is None:
                files = {"README.md": f"# {repository.name}\n"}
            if files:
                repository.commit(default_branch, files, "Initial commit")
            self._site.repositories[full_name.lower()] = repository
            return repository

    def redeliver(self, delivery: Delivery) -> int | None:
        """Send an event again under the same GUID, and return the receiver's status."""
        return self._site.webhooks.send(delivery)

    def flush(self) -> None:
        """Wait until the events of the agent's writes so far have been sent."""
        self._site.webhooks.flush()

    def respond(self, request: Request) -> Response:
        scheme, secret = _credentials(request)
        if smart_http.is_git(request):
            if (scheme, secret) != ("basic", self.token):
                challenge = {"WWW-Authenticate": 'Basic realm="GitHub"'}
                raise Refusal(401, "Invalid username or token.", headers=challenge)
            return smart_http.serve(self._site, request)
        if scheme not in ("token", "bearer", "basic") or secret != self.token:
            raise Refusal(401, "Bad credentials" if scheme else "Requires authentication")
        with self._site.lock:
            return api.routes.dispatch(self._site, request)

    def word(self, request: Request, refusal: Refusal) -> Response:
        if smart_http.is_git(request):
            return Response(refusal.status, refusal.message.encode(), {"Content-Type": "text/plain", **refusal.headers})
        body = {
            "message": refusal.message,
            **refusal.details,
            "documentation_url": "https://docs.github.com/rest",
            "status": str(refusal.status),
        }
        return Response.of(body, refusal.status, refusal.headers)


def _credentials(request: Request) -> tuple[str, str]:
    """The scheme in lower case, and the token or password."""
    scheme, _, value = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "basic":
        return scheme.lower(), value
    try:
        return "basic", base64.b64decode(value).decode().partition(":")[2]
    except ValueError:
        return "basic", ""
