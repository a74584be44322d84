"""Calls to GitHub. Replies become models, and every failure becomes one of the four that the ports know."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import requests
from github import Auth, Github, GithubException
from github.Requester import Requester
from pydantic import BaseModel, TypeAdapter

from sources.github.settings import AccountSettings
from superagent.config.text import shorten, storable
from superagent.core.ports import Gone, OutcomeUnknown, OutsideError, Refused, RetryLater

M = TypeVar("M", bound=BaseModel)

# GitHub itself gives up on a request after 10 s.
TIMEOUT_SECONDS = 15


class Api:
    def __init__(self, account: AccountSettings) -> None:
        self._account = account

    def get(self, shape: type[M], path: str) -> M:
        with self._calling(writes=False) as requester:
            return shape.model_validate(requester.requestJsonAndCheck("GET", path)[1])

    def pages(self, shape: type[M], path: str, **query: str) -> Iterator[M]:
        page: TypeAdapter[list[M]] = TypeAdapter(list[shape])  # type: ignore[valid-type]
        url: str | None = path
        parameters: dict[str, str] | None = query | {"per_page": "100"}
        with self._calling(writes=False) as requester:
            while url:
                headers, items = requester.requestJsonAndCheck("GET", url, parameters)
                yield from page.validate_python(items)
                links = requests.utils.parse_header_links(headers.get("link", ""))
                url, parameters = next((link["url"] for link in links if link.get("rel") == "next"), None), None

    def write(self, shape: type[M], method: str, path: str, **fields: object) -> M:
        with self._calling(writes=True) as requester:
            _, reply = requester.requestJsonAndCheck(method, path, input=fields)
            # PyGithub neither follows nor raises the 307 with which a renamed repository answers a write.
            if isinstance(reply, dict) and "id" not in reply and "message" in reply:
                raise Refused(f"GitHub did not take the write ({reply['message']}). Was the repository renamed?")
            return shape.model_validate(reply)

    def mutate(self, name: str, **fields: object) -> None:
        with self._calling(writes=True) as requester:
            requester.graphql_named_mutation(name, fields, "clientMutationId")

    @contextmanager
    def _calling(self, *, writes: bool) -> Iterator[Requester]:
        # A client is not thread-safe, so each call has its own. PyGithub's default retry re-sends POSTs.
        client = Github(
            auth=Auth.Token(self._account.token.get_secret_value()),
            base_url=self._account.api_url,
            timeout=TIMEOUT_SECONDS,
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        )
        unsure = OutcomeUnknown if writes else RetryLater
        try:
            with client:
                yield client.requester
        except GithubException as error:
            raise _failure(error, unsure) from error
        except requests.RequestException as error:
            raise unsure(f"GitHub did not answer at {self._account.api_url} ({type(error).__name__}).") from error
        except ValueError as error:
            raise unsure("GitHub's reply was not what its API describes.") from error


def _failure(error: GithubException, unsure: type[OutsideError]) -> OutsideError:
    headers = error.headers or {}
    said = shorten(storable(_explanation(error.data)), 300)
    reason = f"GitHub answered {error.status}: {said}"
    limited = "retry-after" in headers or headers.get("x-ratelimit-remaining") == "0" or "rate limit" in said.lower()
    if error.status == 429 or (error.status == 403 and limited):
        return RetryLater(reason, _seconds_until_allowed(headers))
    if error.status == 401:
        return RetryLater(f"{reason}. Give the account a valid token.")
    if error.status in {404, 410}:
        return Gone(f"{reason}. It was deleted, or the agent's account has no access to it.")
    return unsure(reason) if error.status >= 500 else Refused(reason)


def _explanation(data: Any) -> str:
    if not isinstance(data, dict):
        return str(data)
    details = [each.get("message") or each if isinstance(each, dict) else each for each in data.get("errors") or []]
    return "; ".join(str(part) for part in [data.get("message"), *details] if part)


def _seconds_until_allowed(headers: Mapping[str, str]) -> float:
    if (after := headers.get("retry-after", "")).isdecimal():
        return int(after)
    if headers.get("x-ratelimit-remaining") == "0" and (reset := headers.get("x-ratelimit-reset", "")).isdecimal():
        return max(int(reset) - time.time(), 1)
    return 60
