"""GitHub's failures that callers tell apart. Only `transport` reads GitHub's words, and it raises these types."""

from pydantic import SecretStr

from superagent.core.ports.failures import Refused, RetryLater


class RateLimited(RetryLater):
    """A rate limit of the account is spent."""


class BadCredentials(RetryLater):
    """GitHub does not accept the token, or the App's key."""


class NotAccessible(Refused):
    """The token lacks a permission that the call needs."""


class NotAccessibleToApp(NotAccessible):
    """An App's token lacks a permission, which a new token may have."""


class Suspended(Refused):
    """The App's installation is suspended."""


class NothingToWaitFor(Refused):
    """Auto-merge cannot be enabled, because the pull request can be merged at once."""


class NotMergeableYet(Refused):
    """A check has yet to pass, or the head has just moved. Either ends with a change that brings another try."""


class NoAutoMerge(Refused):
    """The repository, or the base branch, has no auto-merge."""


class QueueRequired(Refused):
    """The base branch takes a merge only through its merge queue."""


class StillRunning(Refused):
    """A job cannot be run again before its workflow run has ended."""


class DraftRefused(Refused):
    """GitHub objects to a draft. Some plans have no draft pull requests in private repositories."""


def entered(credential: SecretStr) -> str:
    """Returns an account's token or private key, which is empty only after it was forgotten with the secret key."""
    if not credential:
        raise RetryLater("The GitHub account's token or private key must be entered again.")
    return credential.get_secret_value()
