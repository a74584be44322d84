"""Binding each login, address and organization that `[sign_in]` names to one id, so that its next holder gets nothing.

GitHub is asked as soon as a name is configured. Any name that is still unbound goes to the first who signs in with it.
"""

import logging
from collections.abc import Collection

import requests
from django.db import transaction
from pydantic import BaseModel, ValidationError
from requests.auth import HTTPBasicAuth

from superagent.config import store
from superagent.ops.configuration import sign_in_providers
from superagent.ops.configuration.sign_in_providers import GitHubProvider, Provider
from superagent.ops.models import BoundName
from superagent.work.lease import Lease
from superagent.work.wake import wake

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10
RETRY_SECONDS = 300


class GitHubAccount(BaseModel):
    """A person or an organization."""

    id: int
    login: str


def of(provider: Provider) -> dict[str, str]:
    """Returns the id of each of the provider's names that has one."""
    return dict(BoundName.objects.filter(authority=provider.authority).values_list("name", "subject"))


def bind(provider: Provider, name: str, subject: str) -> None:
    """Bind a name that the provider's table has, unless it is bound already. The caller holds the store's lock."""
    if name in provider.names:
        BoundName.objects.get_or_create(authority=provider.authority, name=name, defaults={"subject": subject})


def follow(providers: Collection[Provider]) -> None:
    """Forget the names that no table has any more, and have GitHub asked about new ones."""
    named = {(provider.authority, name) for provider in providers for name in provider.names}
    gone = [row.id for row in BoundName.objects.all() if (row.authority, row.name) not in named]
    BoundName.objects.filter(id__in=gone).delete()
    for provider in providers:
        if provider.enabled and isinstance(provider, GitHubProvider) and provider.names - of(provider).keys():
            wake("identify", provider.authority)


def look_up(lease: Lease) -> float | None:
    """Ask the GitHub server that the work's key names for the ids of its unbound names."""
    if not isinstance(provider := sign_in_providers.enabled_at(lease.key), GitHubProvider):
        return None
    for name in sorted(provider.names - of(provider).keys()):
        try:
            account = _account_named(provider, name)
        except (requests.RequestException, ValidationError) as error:
            log.warning("Cannot look %s up at %s for now: %s", name, provider.url, error)
            return RETRY_SECONDS
        with transaction.atomic():
            store.lock()
            if account and (still := sign_in_providers.enabled_at(lease.key)):
                bind(still, name, str(account.id))
    return None


def _account_named(provider: GitHubProvider, name: str) -> GitHubAccount | None:
    """Returns None if there is no such account, or if the server shows it only to those who are signed in."""
    client = HTTPBasicAuth(provider.client_id.encode(), provider.client_secret.get_secret_value().encode())
    answer = requests.get(f"{provider.api}/users/{name}", auth=client, timeout=TIMEOUT_SECONDS)
    if answer.status_code in {401, 404}:
        log.warning("%s answered %d when asked for the id of %s.", provider.url, answer.status_code, name)
        return None
    answer.raise_for_status()
    return GitHubAccount.model_validate_json(answer.content)
