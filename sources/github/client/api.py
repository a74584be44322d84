"""Calls to GitHub for one Source. Replies become models, and failures are the four that the ports know.

Callers see none of this: reads are conditional; an App's tokens are made and renewed; a spent rate limit makes every
process wait; and a path under the Source's repository goes to that repository, whatever it is called now.
"""

import re
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, Self, TypeVar
from urllib.parse import urlencode

import requests
from github import Auth
from github.Requester import Requester
from pydantic import BaseModel, TypeAdapter

from sources.github import repository_identity
from sources.github.causes import AccessCause
from sources.github.client import etags, lost_access, rate_limits
from sources.github.client.app import App
from sources.github.client.failures import BadCredentials, NotAccessibleToApp, entered
from sources.github.client.rate_limits import Quota
from sources.github.client.token_permissions import TokenUse
from sources.github.client.transport import calling, parsing_reply
from sources.github.settings import AccountSettings
from superagent.config.causes import Cause
from superagent.core.ports.failures import Gone, Refused, RetryLater

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")

PAGE_SIZE = 100
# How long one Api trusts that a name still means the Source's repository.
TRUSTED_SECONDS = 10


class _Identity(BaseModel):
    id: int | None = None
    full_name: str = ""


class Api:
    def __init__(self, account: AccountSettings, purpose: TokenUse = TokenUse.API) -> None:
        """`account` must come from `settings_of`, so that it knows its Source and repository."""
        self._account = account
        self.path = f"/repos/{account.repository}"  # the path of the Source's repository
        self._purpose = purpose
        self._app = App(account) if account.app_id else None
        self._located: tuple[float, str] | None = None
        self._locator = self

    @classmethod
    def for_merging(cls, account: AccountSettings) -> Self | None:
        """Returns the Api of the second account, or None if there is no `merge_token`."""
        if not account.merge_token.get_secret_value():
            return None
        api = cls(account.model_copy(update={"token": account.merge_token, "app_id": None}))
        api._locator = cls(account)  # what the second account cannot see is not lost to the Source
        return api

    def get(self, shape: type[M], path: str, **query: str) -> M:
        is_repository = path.lower() == self.path.lower() and self._locator is self
        body = self._locate() if is_repository else self._read(self._address(path, query)).body
        with parsing_reply(writes=False):
            return shape.model_validate(body)

    def find(self, shape: type[M], path: str) -> M | None:
        """Like `get`, but returns None for what does not exist or may not be read."""
        with suppress(Gone, Refused):
            return self.get(shape, path)
        return None

    def pages(self, shape: type[M], path: str, *, within: str = "", **query: str) -> Iterator[M]:
        """`within` names the list's key, where GitHub wraps it in an object."""
        page: TypeAdapter[list[M]] = TypeAdapter(list[shape])  # type: ignore[valid-type]
        address: str | None = self._address(path, query | {"per_page": str(PAGE_SIZE)})
        while address:
            reply = self._read(address)
            with parsing_reply(writes=False):
                is_wrapped = within and isinstance(reply.body, dict)
                items = page.validate_python(reply.body.get(within) if is_wrapped else reply.body)
            yield from items
            address = reply.next_page

    def write(self, shape: type[M], method: str, path: str, **fields: object) -> M:
        reply = self.tell(method, path, **fields)
        with parsing_reply(writes=True):
            return shape.model_validate(reply)

    def tell(self, method: str, path: str, **fields: object) -> object:
        """Makes a write without parsing the reply, so that a reply of an odd shape is no reason to repeat the write."""

        def send(address: str) -> Any:
            return self._call(lambda to, _: to.requestJsonAndCheck(method, address, input=fields)[1], writes=True)

        if _is_redirect(reply := send(tried := self._address(path, {}))):
            self._locator._located = None
            if (moved := self._address(path, {})) == tried or _is_redirect(reply := send(moved)):
                raise Refused(f"GitHub did not take the write ({reply['message']}). Was the repository renamed?")
        return reply

    def graphql(self, shape: type[M], document: str, **variables: object) -> M:
        """Returns the `data` of a query. Any error in the reply fails the call."""
        data = self._graphql(document, variables, writes=False)
        with parsing_reply(writes=False):
            return shape.model_validate(data)

    def mutate(self, name: str, **fields: object) -> None:
        """Runs a GraphQL mutation, and drops its result."""
        shape = f"{name[0].upper()}{name[1:]}Input!"
        document = f"mutation Mutation($input: {shape}) {{ {name}(input: $input) {{ clientMutationId }} }}"
        self._graphql(document, {"input": fields}, writes=True)

    def location(self, path: str) -> str | None:
        """Returns the address to which GitHub redirects, as for a job's log. Fetch that address without the token."""
        address = self._address(path, {})
        return self._call(lambda to, _: to.requestJsonAndCheck("GET", address)[0].get("location"), writes=False)

    def token(self, purpose: TokenUse | None = None) -> str:
        """Returns a token for git or a download. An App's token may last only 15 minutes, so ask again each time."""
        return self._app.token(purpose or self._purpose) if self._app else entered(self._account.token)

    def repository_name(self) -> str:
        """Returns the present name of the Source's repository, for a query or a filter. A path needs no such care."""
        locator = self._locator
        if not locator._located or time.monotonic() - locator._located[0] > TRUSTED_SECONDS:
            locator._locate()
        assert locator._located
        return locator._located[1]

    def _address(self, path: str, query: dict[str, str]) -> str:
        if own := re.match(rf"{re.escape(self.path)}(?=/|$)", path, re.IGNORECASE):
            path = f"/repos/{self.repository_name()}{path[own.end() :]}"
        return f"{path}?{urlencode(query)}" if query else path

    def _locate(self) -> Any:
        try:
            return self._find_repository()
        except (Gone, Refused):
            if not self._app:
                raise
        # The token may be of an installation that has lost the repository to another. If none has it, asking for a
        # new token says so.
        self._app.forget_tokens()
        return self._find_repository()

    def _find_repository(self) -> Any:
        """Reads the Source's repository and verifies its id: a name that was given up may be someone else's by now."""
        account = self._account
        known = repository_identity.of(account.source, account.api_url, account.repository)
        name = known.name if known else account.repository
        what, remedy = AccessCause.UNREACHABLE(source=account.source, name=name), AccessCause.GIVE_ACCESS()
        for address in [f"/repos/{name}", *([f"/repositories/{known.id}"] if known else [])]:
            try:
                body = self._read(address).body
            except (Gone, Refused) as error:
                failure = error
                continue
            with parsing_reply(writes=False):
                found = _Identity.model_validate(body)
            if known and found.id not in {known.id, None}:
                what, remedy = AccessCause.REPLACED(name=name, source=account.source), AccessCause.MAKE_NEW_SOURCE()
                failure = Gone(what)
                continue
            former, name, known_as = name, found.full_name or name, account.repository
            if self._app and known and _owner(former) != _owner(name):
                self._app.forget_tokens()  # the former owner's tokens can still read a public repository, but not write
            if found.id is not None:
                known_as = repository_identity.record(account.source, account.api_url, known_as, found.id, name)
            lost_access.clear_loss(account.source)
            self._located = time.monotonic(), name
            return body | {"known_as": known_as}
        raise type(failure)(Cause(lost_access.record_loss(account.source, what, remedy), failure)) from failure

    def _read(self, address: str) -> etags.CachedReply:
        def ask(requester: Requester, token: str) -> etags.CachedReply:
            entry = etags.CacheEntry(self._account.name, token, f"{self._account.api_url} {address}")
            kept = entry.read()
            condition = {"If-None-Match": kept.etag} if kept else None
            headers, body = requester.requestJsonAndCheck("GET", address, headers=condition)
            if kept and body is None:
                return kept
            links = requests.utils.parse_header_links(headers.get("link", ""))
            following = next((link["url"] for link in links if link.get("rel") == "next"), None)
            reply = etags.CachedReply(body=body, etag=headers.get("etag", ""), next_page=following)
            # A last page that is full keeps its ETag when another page appears behind it.
            if following or not (isinstance(body, list) and len(body) == PAGE_SIZE):
                entry.keep(reply)
            return reply

        return self._call(ask, writes=False, quota=Quota.SEARCH if address.startswith("/search/") else Quota.CORE)

    def _graphql(self, document: str, variables: dict[str, object], *, writes: bool) -> object:
        def ask(requester: Requester, _: str) -> object:
            try:
                return requester.graphql_query(document, variables)[1].get("data")
            except (TypeError, AttributeError) as error:
                raise ValueError("not a GraphQL reply") from error

        return self._call(ask, writes=writes, quota=Quota.GRAPHQL)

    def _call(self, ask: Callable[[Requester, str], T], *, writes: bool, quota: Quota = Quota.CORE) -> T:
        def attempt() -> T:
            with rate_limits.respecting(self._account, quota):
                token = self.token(TokenUse.MUTATE if writes and quota is Quota.GRAPHQL else None)
                with calling(self._account.api_url, Auth.Token(token), writes=writes) as requester:
                    return ask(requester, token)

        try:
            return attempt()
        except BadCredentials as error:
            if not self._app:
                raise self._revoked(error) from error
        except NotAccessibleToApp:
            if not (self._app and writes):
                raise
        # The token was revoked, or its installation has changed. GitHub did nothing, so a write is safe to repeat.
        self._app.forget_tokens()
        return attempt()

    def _revoked(self, error: BadCredentials) -> RetryLater:
        account = self._account
        if self._locator is not self:
            return RetryLater(Cause(AccessCause.BAD_MERGE_TOKEN(account=account.name), error))
        what = AccessCause.BAD_TOKEN(account=account.name)
        return RetryLater(Cause(lost_access.record_loss(account.source, what, AccessCause.RENEW_TOKEN()), error))


def _owner(repository: str) -> str:
    return repository.partition("/")[0].lower()


def _is_redirect(reply: object) -> bool:
    """PyGithub neither follows nor raises the 307 with which a renamed repository answers a write."""
    return isinstance(reply, dict) and not reply.keys() & {"id", "sha", "merged"} and "message" in reply
