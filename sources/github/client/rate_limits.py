"""One wait for each account whose rate limit is spent, shared by every process."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from enum import StrEnum

from django.utils import timezone

from sources.github.causes import AccessCause
from sources.github.client.failures import RateLimited
from sources.github.settings import AccountSettings
from superagent.config.causes import Cause
from superagent.core.ports.failures import RetryLater
from superagent.core.ports.source_kind import Trouble
from superagent.work import shared_waits
from superagent.work.models import Hold

# GitHub's longest window is an hour, so anything more is a wrong clock or header.
LONGEST_WAIT_SECONDS = 3660


class Quota(StrEnum):
    """Search and GraphQL have quotas of their own, and the work goes on without them."""

    CORE = "core"
    SEARCH = "search"
    GRAPHQL = "graphql"


@contextmanager
def respecting(account: AccountSettings, quota: Quota) -> Iterator[None]:
    """Wraps a call. Raises RetryLater while the account waits, and starts a wait if the call finds its quota spent."""
    if hold := shared_waits.longest(_name(account, Quota.CORE), _name(account, quota)):
        raise _waiting(account, hold)
    try:
        yield
    except RateLimited as error:
        until = timezone.now() + timedelta(seconds=min(error.seconds or 60, LONGEST_WAIT_SECONDS))
        raise _waiting(account, shared_waits.hold(_name(account, quota), until, str(error))) from error


def troubles(account: AccountSettings) -> Iterator[Trouble]:
    if hold := shared_waits.longest(_name(account, Quota.CORE)):
        remedy = AccessCause.WAITS_UNTIL(until=f"{hold.until:%H:%M:%S}")
        yield Trouble(AccessCause.RATE_LIMIT_SPENT(account=account.name), remedy)


def _name(account: AccountSettings, quota: Quota) -> str:
    """Returns the wait's name. It depends on the credential: a new token and the merge token have their own quota."""
    credential = f"{account.api_url} {account.app_id or account.token.get_secret_value()}"
    return f"github:{account.name}:{hashlib.sha256(credential.encode()).hexdigest()[:16]}:{quota}"


def _waiting(account: AccountSettings, hold: Hold) -> RetryLater:
    reason = Cause(AccessCause.RATE_LIMIT_SPENT(account=account.name), hold.reason)
    return RetryLater(reason, max((hold.until - timezone.now()).total_seconds(), 1))
