"""Acting as a GitHub App: its installation for a repository, and that installation's short-lived tokens."""

import hashlib
from datetime import timedelta
from typing import TypeVar

from django.utils import timezone
from github import Auth
from pydantic import AwareDatetime, BaseModel, Field, RootModel

from sources.github import repository_identity
from sources.github.causes import AccessCause
from sources.github.client import lost_access
from sources.github.client.failures import BadCredentials, Suspended, entered
from sources.github.client.rate_limits import Quota, respecting
from sources.github.client.token_permissions import APP_PERMISSIONS, TokenUse, narrowed
from sources.github.client.transport import calling
from sources.github.settings import AccountSettings
from superagent.config import issued_secrets
from superagent.config.causes import Cause
from superagent.config.fields import Address
from superagent.config.text import Text
from superagent.core.ports.failures import Gone, Refused, RetryLater

M = TypeVar("M", bound=BaseModel)

# A kept token is used only while it lasts this long, which is enough for the slowest fetch or push.
LEAST_LIFE = timedelta(minutes=15)


class _Profile(BaseModel):
    slug: Text


class _Page(BaseModel):
    html_url: Address


class _Installation(BaseModel):
    id: int
    permissions: dict[str, str] = APP_PERMISSIONS
    suspended_at: str | None = None


class _Token(BaseModel):
    token: str = Field(pattern=r"^[!-~]+$")
    expires_at: AwareDatetime = Field(default_factory=lambda: timezone.now() + timedelta(hours=1))


class App:
    def __init__(self, account: AccountSettings) -> None:
        self._account = account

    def slug(self) -> str:
        return self._call(_Profile, "GET", "/app").slug

    def page(self) -> str:
        return self._call(_Page, "GET", "/app").html_url

    def token(self, purpose: TokenUse) -> str:
        """Returns a token that opens the repository of the account's Source, and nothing else."""
        name = self._name(purpose)
        if kept := issued_secrets.valid_for(name, LEAST_LIFE):
            return kept
        made = self._new_token(purpose)
        issued_secrets.keep(name, made.token, made.expires_at)
        return made.token

    def forget_tokens(self) -> None:
        issued_secrets.retire(*map(self._name, TokenUse))

    def installation_token(self, installation: int) -> str:
        """Returns a token that can only list an installation's repositories. It is used once and not kept."""
        path = f"/app/installations/{installation}/access_tokens"
        return self._call(_Token, "POST", path, permissions={"metadata": "read"}).token

    def installations(self) -> list[int]:
        found: list[_Installation] = []
        while len(found) % 100 == 0:
            path = f"/app/installations?per_page=100&page={len(found) // 100 + 1}"
            if not (page := self._call(RootModel[list[_Installation]], "GET", path).root):
                break
            found += page
        return [each.id for each in found if not each.suspended_at]

    def _name(self, purpose: TokenUse) -> str:
        account = self._account
        whose = f"{account.api_url} {account.app_id} {account.private_key.get_secret_value()} {account.repository}"
        return f"github:{account.source}:{purpose}:{hashlib.sha256(whose.encode()).hexdigest()[:16]}"

    def _new_token(self, purpose: TokenUse) -> _Token:
        account = self._account
        known = repository_identity.of(account.source, account.api_url, account.repository)
        name = known.name if known else account.repository
        only: dict[str, object] = {"repository_ids": [known.id]} if known else {"repositories": [name.split("/")[1]]}
        # The name may have gone to another repository, in another installation.
        for place in [f"/repos/{name}", *([f"/repositories/{known.id}"] if known else [])]:
            try:
                installation = self._call(_Installation, "GET", f"{place}/installation")
                if not installation.suspended_at:
                    path = f"/app/installations/{installation.id}/access_tokens"
                    permissions = narrowed(purpose, installation.permissions)
                    return self._call(_Token, "POST", path, permissions=permissions, **only)
            except Suspended:
                pass
            except (Gone, Refused) as error:
                said = str(error)
                continue
            what = AccessCause.APP_SUSPENDED(account=account.name, owner=name.split("/")[0])
            raise RetryLater(lost_access.record_loss(account.source, what, AccessCause.UNSUSPEND()))
        what = AccessCause.APP_NOT_INSTALLED(account=account.name, name=name)
        remedy = AccessCause.INSTALL_THE_APP(source=account.source)
        raise RetryLater(lost_access.record_loss(account.source, what, Cause(remedy, said)))

    def _call(self, shape: type[M], method: str, path: str, **fields: object) -> M:
        """Calls GitHub as the App itself. Making a token twice does no harm, so no such call counts as a write."""
        account = self._account
        auth = Auth.AppAuth(str(account.app_id), entered(account.private_key))
        try:
            with respecting(account, Quota.CORE), calling(account.api_url, auth, writes=False) as requester:
                return shape.model_validate(requester.requestJsonAndCheck(method, path, input=fields or None)[1])
        except BadCredentials as error:
            what, remedy = AccessCause.BAD_APP(account=account.name), AccessCause.CHECK_THE_APP()
            said = lost_access.record_loss(account.source, what, remedy) if account.source else Cause(what, remedy)
            raise RetryLater(said) from error
