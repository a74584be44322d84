"""The people of a group that an allowed list is synced from."""

from pydantic import AliasPath, Field

from sources.github.client.api import Api
from sources.github.client.token_permissions import TokenUse
from sources.github.connect import look_up_login
from sources.github.payloads.objects import User, actor_of, is_account
from sources.github.settings import settings_of
from superagent.core.ports.events import Actor


class _Collaborator(User):
    # The field is required: a list that does not say who may write is a failed sync, not an empty one.
    can_push: bool = Field(validation_alias=AliasPath("permissions", "push"))


def members(source: str, group: str) -> list[Actor]:
    _, account = settings_of(source)
    # Not the stored login, which is still the former token's until the Source has connected again.
    api, login = Api(account, TokenUse.MEMBERS), account.login or look_up_login(account)
    users: list[User]
    if group == "writers":
        users = [each for each in api.pages(_Collaborator, f"{api.path}/collaborators") if each.can_push]
    else:
        organization, slug = group.removeprefix("team:").split("/")
        users = list(api.pages(User, f"/orgs/{organization}/teams/{slug}/members"))
    return [actor_of(user) for user in users if not is_account(user, login)]
