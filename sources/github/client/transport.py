"""One exchange with GitHub. Every failure becomes one of the four that the ports know."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import requests
from github import Auth, Github, GithubException
from github.Requester import Requester

from sources.github.causes import AccessCause
from sources.github.client import failures
from superagent.config.causes import Cause
from superagent.config.text import shorten, storable
from superagent.core.ports.failures import Gone, OutcomeUnknown, OutsideError, Refused, RetryLater
from superagent.network_failures import explain, explain_status
from superagent.work.lease import require_held

# GitHub itself gives up on a request after 10 s.
TIMEOUT_SECONDS = 15
# GitHub gives these refusals no code, so they are told by its words. The first pattern that is found decides.
REFUSALS: dict[str, type[OutsideError]] = {
    "not accessible by integration": failures.NotAccessibleToApp,
    "not accessible": failures.NotAccessible,
    "suspended": failures.Suspended,
    "(clean|has_hooks) status": failures.NothingToWaitFor,
    "(?i)auto.?merge is not allowed|branch rules not configured": failures.NoAutoMerge,
    "through the merge queue": failures.QueueRequired,
    "(?i)unstable status|required status check|head branch was modified": failures.NotMergeableYet,
    "Base branch was modified": RetryLater,
    "already running|in progress": failures.StillRunning,
    "(?i)draft": failures.DraftRefused,
}


@contextmanager
def calling(api_url: str, auth: Auth.Auth | None, *, writes: bool) -> Iterator[Requester]:
    # A client is not thread-safe, so each call has its own. PyGithub's default retry re-sends POSTs.
    client = Github(
        auth=auth,
        base_url=api_url,
        timeout=TIMEOUT_SECONDS,
        retry=None,
        seconds_between_requests=None,
        seconds_between_writes=None,
    )
    unsure = OutcomeUnknown if writes else RetryLater
    if writes:
        require_held()
    try:
        with parsing_reply(writes=writes), client:
            yield client.requester
    except GithubException as error:
        if obstacle := explain_status(error.status, api_url):
            raise RetryLater(Cause(AccessCause.GITHUB_DOWN(), obstacle)) from error
        raise _failure(error, unsure) from error
    except requests.RequestException as error:
        detail = explain(error, api_url) or f"No reply came from {api_url} ({type(error).__name__})."
        raise unsure(Cause(AccessCause.GITHUB_DOWN(), detail)) from error
    except (AssertionError, RuntimeError) as error:  # how PyGithub declines a link or a redirect to another host
        raise unsure(f"GitHub pointed to an address outside {api_url}. Check the account's api_url.") from error


@contextmanager
def parsing_reply(*, writes: bool) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise (OutcomeUnknown if writes else RetryLater)("GitHub's reply was not what its API describes.") from error


def _failure(error: GithubException, unsure: type[OutsideError]) -> OutsideError:
    headers = error.headers or {}
    said = shorten(storable(_explanation(error.data)), 300)
    reason = f"GitHub answered {error.status}: {said}"
    # GraphQL reports a spent limit with a 200, which PyGithub turns into a 400.
    named = "rate limit" in said.lower() and error.status in {400, 403}
    spent = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0"
    if error.status == 429 or named or (error.status == 403 and spent):
        return failures.RateLimited(reason, _seconds_until_allowed(headers))
    if error.status == 401:
        return failures.BadCredentials(reason)
    if error.status in {404, 410}:
        return Gone(f"{reason}. It was deleted, or the agent's account has no access to it.")
    if error.status >= 500 and error.status != 501:  # with a 501 the server lacks this, and no retry will change that
        return unsure(Cause(AccessCause.GITHUB_DOWN(), reason))
    return next((refusal for pattern, refusal in REFUSALS.items() if re.search(pattern, said)), Refused)(reason)


def _explanation(data: Any) -> str:
    if not isinstance(data, dict):
        return str(data)
    details = map(_detail, data.get("errors") or [])
    return "; ".join(str(part) for part in [data.get("message"), *details] if part)


def _detail(error: object) -> object:
    """An error without a message has only words such as the resource, the field and `invalid`."""
    return error.get("message") or " ".join(map(str, error.values())) if isinstance(error, dict) else error


def _seconds_until_allowed(headers: Mapping[str, str]) -> float:
    if (after := headers.get("retry-after", "")).isdecimal():
        return max(int(after), 1)
    if headers.get("x-ratelimit-remaining") == "0" and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        return max(int(reset) - time.time(), 1)
    return 60
