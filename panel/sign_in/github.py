"""Signing in at GitHub: its OAuth web flow, and then its API for the account and its memberships."""

from typing import Any, Literal

from pydantic import BaseModel

from panel.sign_in.client import Client, Token
from panel.sign_in.visitor import Visitor
from superagent.ops.configuration.bound_names import GitHubAccount
from superagent.ops.configuration.sign_in_providers import GitHubProvider


class Membership(BaseModel):
    state: Literal["active", "pending"]
    organization: GitHubAccount | None = None  # a team's membership has none


class GitHubClient(Client[GitHubProvider]):
    _was_forbidden = False

    def _endpoints(self) -> dict[str, Any]:
        return {
            "authorize_url": f"{self.provider.url}/login/oauth/authorize",
            "access_token_url": f"{self.provider.url}/login/oauth/access_token",
            "api_base_url": f"{self.provider.api}/",
        }

    def _scopes(self) -> list[str]:
        return ["read:org"] if self.provider.groups else []

    def _takes_basic_authentication(self) -> bool:
        return False

    def _visitor(self, token: Token) -> Visitor:
        answer = self._app.get("user", token=token)
        answer.raise_for_status()
        account = GitHubAccount.model_validate_json(answer.content)
        wanted = sorted({each.name for each in self.provider.groups})
        organizations = {
            name: str(membership.organization.id)
            for name in sorted({group.partition("/")[0] for group in wanted})
            if (membership := self._active(f"user/memberships/orgs/{name}", token)) and membership.organization
        }
        groups = frozenset(
            group
            for group in wanted
            for name, _slash, team in [group.partition("/")]
            if name in organizations
            and (not team or self._active(f"orgs/{name}/teams/{team}/memberships/{account.login}", token))
        )
        login = account.login
        return Visitor(str(account.id), login, login.lower(), groups, organizations, self._was_forbidden)

    def _active(self, path: str, token: Token) -> Membership | None:
        """Returns the membership unless it is only an invitation. An organization that restricts apps answers 403."""
        answer = self._app.get(path, token=token)
        self._was_forbidden |= answer.status_code == 403
        if answer.status_code in {403, 404}:
            return None
        answer.raise_for_status()
        membership = Membership.model_validate_json(answer.content)
        return membership if membership.state == "active" else None
