"""Making a GitHub App from a manifest, and where to install it. PyGithub is loaded only when called for."""

import re
from dataclasses import dataclass
from urllib.parse import quote, urlsplit

from pydantic import BaseModel

from sources.github.client.token_permissions import APP_PERMISSIONS
from sources.github.settings import AccountSettings
from sources.github.setup.webhook_reach import can_reach
from sources.github.webhook.head_events import CHECK_EVENTS
from sources.github.webhook.routing import ABOUT_PEOPLE
from sources.github.webhook.translate import REQUEST_EVENTS
from superagent.config.fields import OptionalAddress
from superagent.config.text import Text

PUBLIC = "https://github.com"
# github.com, or a company's own part of GitHub's cloud, under any of the names that a person may give for it.
_CLOUD = re.compile(r"(?:api\.|www\.)?(github\.com|[^.]+\.ghe\.com)\.?")
EVENTS = (*REQUEST_EVENTS, *CHECK_EVENTS, "status", "push", "repository")


class Conversion(BaseModel):
    id: int
    slug: Text
    pem: str
    html_url: OptionalAddress = ""
    webhook_secret: str | None = None


@dataclass(frozen=True)
class Registration:
    account: str
    organization: str
    server: str

    @property
    def api_url(self) -> str:
        return f"https://api.{host}" if (host := _cloud_host(self.server)) else f"{self.server}/api/v3"

    def webhook(self, home: str) -> str | None:
        """Returns the webhook's address, or None if this server cannot reach it and would refuse the manifest."""
        is_reached = can_reach(home, from_internet=bool(_cloud_host(self.server)))
        return f"{home}/webhooks/github/{self.account}/" if is_reached else None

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
        return {"api_url": self.api_url, "login": app.slug, "app_page": app.html_url, "token": "", **keys}


def site_of(server: str) -> str:
    """Returns the address of the web pages of the server that a person has named."""
    return f"https://{host}" if (host := _cloud_host(server)) else server.rstrip("/").lower()


def _cloud_host(server: str) -> str | None:
    found = _CLOUD.fullmatch(urlsplit(server).hostname or "")
    return found[1] if found else None


def install_address(account: AccountSettings) -> str:
    """Each kind of server has its own path for an App, so GitHub is asked unless the page of this slug is stored."""
    from sources.github.client.app import App

    is_stored = account.app_page.endswith(f"/{account.login}")
    return f"{account.app_page if is_stored else App(account).page()}/installations/new"
