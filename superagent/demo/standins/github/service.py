"""The running GitHub stand-in: who may call it, and what a test or the demo can do to it."""

import secrets
from collections.abc import Iterable
from pathlib import Path

from superagent.demo.standins.exchange import Json, Refusal, Request, Response
from superagent.demo.standins.github import access, attachments
from superagent.demo.standins.github.api import checks
from superagent.demo.standins.github.api.apps import installation_shape
from superagent.demo.standins.github.apps import PERMISSIONS, App, Installation, require_public_hook
from superagent.demo.standins.github.git import smart_http
from superagent.demo.standins.github.git.bare import Files
from superagent.demo.standins.github.repository import Repository
from superagent.demo.standins.github.site import Site, User
from superagent.demo.standins.github.webhooks import Delivery
from superagent.demo.standins.server import StandIn


class GitHub(StandIn):
    """People act from Python and wait for their event; the agent acts over HTTP and its events follow."""

    def __init__(self, root: Path, login: str = "acme-agent") -> None:
        self.token = f"ghp_{secrets.token_hex(18)}"
        self._root = root.resolve()
        self.answers: list[tuple[Request, Response]] = []
        """Each request that the API's routes answered, with its reply. Refusals and faults are left out."""
        super().__init__()
        self._site = Site(self.url, login)
        self._site.tokens[self.token] = self._site.agent
        self.quota = self._site.quota
        self.deliveries = self._site.webhooks.deliveries

    @property
    def agent(self) -> User:
        """Returns the token's account, or the App's bot once there is an App."""
        return self._site.agent

    @property
    def app(self) -> App | None:
        return self._site.app

    def create_app(self, *repositories: Repository) -> App:
        """Create an App with the agent's name, and install it on these repositories."""
        app = self._site.create_app(self.agent.login, dict(PERMISSIONS))
        if repositories:
            app.install(*repositories)
        return app

    def confirm_manifest(self, manifest: Json) -> str:
        """Confirm an App's manifest, as a person does on GitHub. Returns the code that they are sent back with."""
        if "hook_attributes" in manifest and not self._site.prefix:
            require_public_hook(manifest["hook_attributes"]["url"])
        self._site.manifests[code := secrets.token_hex(20)] = manifest
        return code

    def announce(self, installation: Installation, action: str) -> None:
        """Deliver an `installation` event, which names no repository."""
        payload = {"action": action, "installation": installation_shape(self._site, installation)}
        self._site.webhooks.send(self._site.webhooks.record("installation", payload))

    def token_for(self, user: User, *, fine_grained: bool = False) -> str:
        """Returns a new token that acts as this user. A fine-grained one cannot read check runs."""
        self._site.tokens[token := (access.FINE_GRAINED if fine_grained else "ghp_") + secrets.token_hex(18)] = user
        return token

    def become_enterprise(self) -> str:
        """Serve the API as an Enterprise Server does, and return its address."""
        self._site.prefix, self._site.app_pages = "/api/v3", "/github-apps"
        return self.url + self._site.prefix

    def put_apps_under_their_owner(self) -> None:
        """Give an App's page the path that it has on ghe.com."""
        self._site.app_pages = "/apps/acme"

    def team(self, name: str) -> list[User]:
        """Returns the list of the members of the team ORG/SLUG, to be changed in place."""
        return self._site.teams.setdefault(name.lower(), [])

    def stop(self) -> None:
        super().stop()
        self._site.webhooks.stop()

    @property
    def webhook_url(self) -> str | None:
        """Returns the address that events go to. With None they are only recorded."""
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
        """Returns every request that tried to change something, whether or not it succeeded."""
        return [
            request
            for request in self.requests
            if (smart_http.is_push(request) if smart_http.is_git(request) else request.method != "GET")
        ]

    def user(self, login: str) -> User:
        return self._site.account(login)

    def rename(self, user: User, login: str) -> None:
        self._site.rename(user, login)

    def create_repository(
        self, full_name: str, files: Files | None = None, default_branch: str = "main", private: bool = False
    ) -> Repository:
        """By default the repository holds a README; with `files={}` it has no commit."""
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

    def deliver(self, deliveries: Iterable[Delivery]) -> None:
        """Send the events that a change returned, in this order, and wait for each."""
        self._site.webhooks.send(*deliveries)

    def redeliver(self, delivery: Delivery) -> int | None:
        """Send an event again under the same GUID, and return the receiver's status."""
        self._site.webhooks.send(delivery)
        return delivery.status

    def flush(self) -> None:
        """Wait until the events of the agent's writes so far have been sent."""
        self._site.webhooks.flush()

    def respond(self, request: Request) -> Response:
        if request.path.startswith(checks.LOGS):
            return checks.serve_log(self._site, request)
        if request.path.startswith((attachments.ASSETS, attachments.STORAGE)):
            return attachments.serve(self._site, request)
        response = access.answer(self._site, request)
        if not smart_http.is_git(request):
            self.answers.append((request, response))
        return response

    def word(self, request: Request, refusal: Refusal) -> Response:
        if smart_http.is_git(request):
            return Response(refusal.status, refusal.message.encode(), {"Content-Type": "text/plain", **refusal.headers})
        footer = {"documentation_url": "https://docs.github.com/rest", "status": str(refusal.status)}
        body = {"message": refusal.message, **refusal.details, **footer}
        return Response.of(body, refusal.status, refusal.headers)
