"""The people of a group that an allowed list is synced from."""

from pydantic import BaseModel

from sources.github.client.agent_login import login_of
from sources.github.client.api import Api
from sources.github.client.token_permissions import Purpose
from sources.github.payloads.objects import User, actor_of, is_account
from sources.github.settings import settings_of
from superagent.core.ports.events import Actor


class _Rights(BaseModel):
    push: bool


class _Collaborator(User):
    # Required: a list that does not say who may write is a failed sync, not an empty one.
    permissions: _Rights


def members(source: str, group: str) -> list[Actor]:
    settings, account = settings_of(source)
    api, login = Api(account, Purpose.MEMBERS), login_of(source, account)
    users: list[User]
    if group == "writers":
        everyone = api.pages(_Collaborator, f"/repos/{settings.repository}/collaborators")
        users = [each for each in everyone if each.permissions.push]
    else:
        organization, slug = group.removeprefix("team:").split("/")
        users = list(api.pages(User, f"/orgs/{organization}/teams/{slug}/members"))
    return [actor_of(user) for user in users if not is_account(user, login)]
