"""Calls to Feishu through lark-oapi. The SDK returns most errors; here they are raised as the ports' four failures."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

import requests
from pydantic import BaseModel, ValidationError

import sources.feishu.client.sdk  # noqa: F401

# isort: split
from lark_oapi.core import AccessTokenType, BaseRequest, HttpMethod, RawResponse
from lark_oapi.core.exception import ObtainAccessTokenException, UnmarshalException
from lark_oapi.core.http import Transport
from lark_oapi.core.model import Config

from sources.feishu.client import quota, tokens
from sources.feishu.payloads.objects import ItemPage, Payload, json_object
from sources.feishu.settings import FeishuSettings
from superagent.config.fields import describe_errors
from superagent.config.text import shorten, storable
from superagent.core.ports.failures import Gone, OutcomeUnknown, OutsideError, Refused, RetryLater
from superagent.network_failures import explain, explain_status

M = TypeVar("M", bound=BaseModel)
Parameters = Mapping[str, object]

TIMEOUT_SECONDS = 10
PAGE_SIZE = 50
LONGEST_WAIT_SECONDS = 3600

BAD_TOKEN = {99991661, 99991663, 99991664, 99991665}
RATE_LIMITED = {99991400, 230020, 11232, 11233}
# The bot is not in the chat; the message was recalled or deleted; the chat was dissolved.
GONE = {230002, 230011, 230019, 230110, 231003, 232009, 232011}
# The same message is still being sent.
IN_PROGRESS = 230049
NO_TOPICS = {230071, 230072}


class NoTopicHere(Refused):
    """The chat, or the message, cannot have a topic."""


class Api:
    def __init__(self, settings: FeishuSettings) -> None:
        self._settings, self._config = settings, Config()
        self._config.domain, self._config.timeout = settings.domain, TIMEOUT_SECONDS
        self._config.app_id, self._config.app_secret = settings.app_id, settings.app_secret.get_secret_value()

    def get(self, shape: type[M], path: str, ids: Mapping[str, str] | None = None, **query: object) -> M:
        """`:name` in the path stands for `ids[name]`."""
        return _parsed(shape, self._call(path, ids, query), RetryLater)

    def post(self, shape: type[M], path: str, ids: Mapping[str, str], body: Payload, **query: object) -> M:
        return _parsed(shape, self._call(path, ids, query, body), OutcomeUnknown)

    def download(self, path: str, ids: Mapping[str, str], **query: object) -> bytes:
        return bytes(self._call(path, ids, query).content)

    def pages(self, shape: type[M], path: str, ids: Mapping[str, str] | None = None, **query: object) -> Iterator[M]:
        seen: set[str] = set()
        while True:
            page = self.get(ItemPage[shape], path, ids, page_size=PAGE_SIZE, **query)  # type: ignore[valid-type]
            yield from page.items
            if not page.has_more:
                return
            if not page.page_token or page.page_token in seen:
                raise RetryLater("Feishu has more of this list, but did not say where it goes on.")
            seen.add(page.page_token)
            query["page_token"] = page.page_token

    def _call(self, path: str, ids: Parameters | None, query: Parameters, body: Payload | None = None) -> RawResponse:
        """Makes a POST if there is a body, and otherwise a GET."""
        quota.require_calls_left(self._settings)
        request, method = BaseRequest(), HttpMethod.GET if body is None else HttpMethod.POST
        request.http_method, request.uri, request.body = method, f"/open-apis/{path}", body
        request.paths, request.queries = dict(ids or {}), [(name, str(value)) for name, value in query.items()]
        request.token_types = {AccessTokenType.TENANT}
        request.headers = {"Content-Type": "application/json; charset=utf-8"}
        unsure = OutcomeUnknown if body else RetryLater
        response = self._execute(request, unsure)
        if _answer(response).get("code") in list(BAD_TOKEN):
            tokens.forget(self._config)  # the SDK would go on using it until it expires
            response = self._execute(request, unsure)
        if _answer(response).get("code") == quota.SPENT:
            raise quota.start_wait(self._settings)
        if obstacle := explain_status(response.status_code, self._config.domain):
            raise RetryLater(obstacle)
        if failure := _failure(response, unsure):
            raise failure
        return response

    def _execute(self, request: BaseRequest, unsure: type[OutsideError]) -> RawResponse:
        if not self._config.app_secret:  # it was forgotten with the secret key
            raise RetryLater("The Feishu Source's app_secret must be entered again.")
        try:
            option = tokens.authorized(self._config, request)
        except ObtainAccessTokenException as error:
            if error.code == quota.SPENT:
                raise quota.start_wait(self._settings) from error
            # The call waits as in an outage: once the secret is put right, everything goes out.
            why = f"{shorten(storable(str(error.msg)), 200)} ({error.code})"
            raise RetryLater(f"Feishu gave no token for this app_id and app_secret: {why}") from error
        except (requests.RequestException, UnmarshalException, ValueError, TypeError) as error:
            obstacle = explain(error, self._config.domain)
            raise RetryLater(obstacle or f"Feishu gave no token: {type(error).__name__}") from error
        try:
            return Transport.execute(self._config, request, option)
        except requests.RequestException as error:
            obstacle = explain(error, self._config.domain)
            raise unsure(obstacle or f"Feishu did not answer: {type(error).__name__}") from error


def _answer(response: RawResponse) -> Payload:
    return json_object(response.content) or {}


def _failure(response: RawResponse, unsure: type[OutsideError]) -> OutsideError | None:
    answer, status = _answer(response), response.status_code
    code = answer["code"] if isinstance(answer.get("code"), int) else 0
    if status < 300 and not code:
        return None
    why = f"Feishu answered {code or status}: {shorten(storable(str(answer.get('msg', ''))), 400)}".rstrip(": ")
    if status == 429 or code in RATE_LIMITED:
        reset = {name.lower(): value for name, value in response.headers.items()}.get("x-ogw-ratelimit-reset", "")
        return RetryLater(why, min(float(reset), LONGEST_WAIT_SECONDS) if reset.isdecimal() else None)
    if code in BAD_TOKEN:
        return RetryLater(why)
    if (status >= 500 and status != 501) or status == 408 or code == IN_PROGRESS:
        return unsure(why)
    if code in NO_TOPICS:
        return NoTopicHere(why)
    return Gone(why) if status == 404 or code in GONE else Refused(why)


def _parsed(shape: type[M], response: RawResponse, unsure: type[OutsideError]) -> M:
    if "code" not in (answer := _answer(response)):
        raise unsure("The answer is not Feishu's. Is the Source's domain right?")
    try:
        return shape.model_validate(answer.get("data") or answer)
    except ValidationError as error:
        raise unsure(f"Feishu's answer has an unknown shape: {storable(describe_errors(error))}") from error
