"""Making a GitHub App from a manifest, and seeing where it was installed. PyGithub is loaded only when called for."""

from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from pydantic import BaseModel

from sources.github.client.token_permissions import APP_PERMISSIONS
from sources.github.payloads.objects import RepositoryName
from sources.github.settings import AccountSettings
from sources.github.webhook.head_events import CHECK_EVENTS
from sources.github.webhook.routing import ABOUT_PEOPLE
from sources.github.webhook.translate import REQUEST_EVENTS
from superagent.config.text import Text

PUBLIC = "https://github.com"
EVENTS = (*REQUEST_EVENTS, *CHECK_EVENTS, "status", "push", "repository")


class Conversion(BaseModel):
    id: int
    slug: Text
    pem: str
    webhook_secret: str | None = None


class _Installed(BaseModel):
    repositories: list[RepositoryName]


@dataclass(frozen=True)
class Registration:
    account: str
    organization: str
    server: str

    @property
    def api_url(self) -> str:
        host = urlsplit(self.server).hostname or ""
        return f"https://api.{host}" if host == "github.com" or host.endswith(".ghe.com") else f"{self.server}/api/v3"

    def address(self, state: str) -> str:
        owner = f"/organizations/{self.organization}" if self.organization else ""
        return f"{self.server}{owner}/settings/apps/new?state={state}"

    def manifest(self, *, home: str, webhook: str | None, created: str, installed: str) -> dict[str, object]:
        """Returns the manifest. Only an organization has members, and GitHub refuses events without a webhook."""
        events = [*EVENTS, *(ABOUT_PEOPLE if self.organization else ())]
        return {
            "name": f"{self.organization or self.account}"[:23] + "-superagent",  # GitHub allows 34 characters
            "url": home,
            "public": False,
            "redirect_url": created,
            "setup_url": installed,
            "setup_on_update": True,
            "default_permissions": APP_PERMISSIONS | ({"members": "read"} if self.organization else {}),
            **({"hook_attributes": {"url": webhook}, "default_events": events} if webhook else {}),
        }

    def convert(self, code: str) -> dict[str, object]:
        """Exchange GitHub's one-time code for the keys of the account's table."""
        from sources.github.client.transport import calling

        with calling(self.api_url, None, writes=True) as requester:
            path = f"/app-manifests/{quote(code, safe='')}/conversions"
            app = Conversion.model_validate(requester.requestJsonAndCheck("POST", path)[1])
        keys = {"app_id": app.id, "private_key": app.pem, "webhook_secret": app.webhook_secret or ""}
        return {"api_url": self.api_url, "login": app.slug, "token": "", **keys}


def install_address(account: AccountSettings) -> str:
    if account.api_url.endswith("/api/v3"):
        return f"{account.api_url.removesuffix('/api/v3')}/github-apps/{account.login}/installations/new"
    return f"{account.api_url.replace('://api.', '://', 1)}/apps/{account.login}/installations/new"


def installed_repositories(account: AccountSettings) -> list[RepositoryName]:
    from github import Auth

    from sources.github.client.app import App
    from sources.github.client.transport import calling

    app, found = App(account), []
    for installation in app.installations():
        with calling(account.api_url, Auth.Token(app.installation_token(installation)), writes=False) as requester:
            for page in range(1, 51):
                query = {"per_page": 100, "page": page}
                reply = requester.requestJsonAndCheck("GET", "/installation/repositories", query)[1]
                found += (listed := _Installed.model_validate(reply).repositories)
                if len(listed) < 100:
                    break
    return sorted(found, key=lambda each: each.full_name.lower())
