"""GitHub's failures that callers tell apart. Only `transport` reads GitHub's words, and it raises these types."""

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


class OptionalChecksNotGreen(Refused):
    """Auto-merge cannot be enabled while a check that is not required fails or runs."""


class DraftRefused(Refused):
    """GitHub objects to a draft. Some plans have no draft pull requests in private repositories."""
