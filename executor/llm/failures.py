"""The one account of why a model gave no answer. `retry.py` has what is done about each kind."""

import html
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, auto

from pydantic_ai import exceptions

from executor.causes import ExecutorCause
from executor.llm import limits
from executor.llm.limits import Limits
from superagent.config.causes import Cause
from superagent.config.text import first, one_line, storable
from superagent.core.ports.model_outage import OutageCause
from superagent.network_failures import explained_within, is_explanation

LONGEST_WORDS = 460
LONGEST_READ = 20_000
TIME_TO_WORK_SECONDS = 10  # a call that is lost after this long has probably been worked on, and billed
# What providers say with a status that does not tell, mostly 400.
NO_CREDIT = re.compile(
    r"insufficient[_ ](quota|balance|credits?|funds)|exceeded_current_quota|arrearage|credit balance is too low"
    r"|billing_(error|hard_limit)|invalid_payment_instrument|budget[_ ](has been )?exceeded|over budget"
    r"|specified api usage limits|credits are depleted|spending (cap|limit)|key limit exceeded"
    r"|free tier.{0,40}exhausted"
)
WRONG_KEY = re.compile(r"api key not valid|(incorrect|invalid)[ _]api[ _]key")
NO_SUCH_MODEL = re.compile(
    r"model not exist|not a valid model|model identifier is invalid|invalid[ _]model|decommissioned|no models loaded"
)
NO_SERVER = re.compile(r"no healthy deployments|no deployments available")
# The server could not read the model's own answer, and quotes it. Another answer may do.
GARBLED = re.compile(r"pars\w+ (the )?tool call|failed to parse input|tool_use_failed|failed to call a function")


class Fault(Enum):
    BUSY = auto()  # the provider itself says that it will pass
    DOWN = auto()  # no reply, or a server's error: the provider's trouble, unless it answers a tiny request
    NO_CREDIT = auto()
    WRONG_KEY = auto()
    NO_SUCH_MODEL = auto()
    TOO_LONG = auto()  # the model's context
    LIMIT = auto()  # another limit of the model's own
    ONLY_THIS = auto()  # it failed on this request, and answers others
    REFUSED = auto()  # it will never take this request


# Each kind's sentence and remedy.
ACCOUNTS = {
    Fault.BUSY: (OutageCause.PROVIDER_DOWN, OutageCause.JUST_WAIT),
    Fault.DOWN: (OutageCause.PROVIDER_DOWN, OutageCause.JUST_WAIT),
    Fault.NO_CREDIT: (OutageCause.NO_CREDIT, OutageCause.TOP_UP),
    Fault.WRONG_KEY: (OutageCause.WRONG_KEY, OutageCause.CORRECT_THE_KEY),
    Fault.NO_SUCH_MODEL: (OutageCause.NO_SUCH_MODEL, OutageCause.CORRECT_THE_NAME),
    Fault.TOO_LONG: (ExecutorCause.CONTEXT_TOO_SMALL, ExecutorCause.ENLARGE_THE_CONTEXT),
    Fault.LIMIT: (ExecutorCause.MODEL_AT_LIMIT, ExecutorCause.RAISE_THE_LIMIT),
    Fault.ONLY_THIS: (ExecutorCause.FAILED_ON_REQUEST, ExecutorCause.TRY_IT_AGAIN),
    Fault.REFUSED: (ExecutorCause.REQUEST_REFUSED, ExecutorCause.CHANGE_THE_REQUEST),
}


class ModelFailure(Exception):
    """The call gave no answer. The message is the kind's sentence, its remedy, and then the `detail`."""

    def __init__(
        self, fault: Fault, detail: str, *, retry_after: float | None = None, stated: Limits | None = None
    ) -> None:
        self.fault, self.retry_after, self.stated = fault, retry_after, stated
        self.detail = Cause(detail).cleaned(lambda words: one_line(storable(words), LONGEST_WORDS))
        is_told_alone = self.detail.has(ExecutorCause.NO_MODEL)
        account = [OutageCause.MODEL_NOT_REACHED] if is_explanation(self.detail) else ACCOUNTS[fault]
        super().__init__(Cause([] if is_told_alone else [code() for code in account], self.detail))

    @property
    def may_pass(self) -> bool:
        return self.fault in {Fault.BUSY, Fault.DOWN}

    @property
    def may_be_outage(self) -> bool:
        """Whether it can be one that every request meets, until it passes or someone puts it right."""
        return self.may_pass or self.fault in {Fault.NO_CREDIT, Fault.WRONG_KEY, Fault.NO_SUCH_MODEL}

    @property
    def is_surely_outage(self) -> bool:
        """A 403, a 404 or a 500 can be about one request, as when a firewall dislikes its text."""
        status = (self.detail.parameters_of(ExecutorCause.MODEL_REFUSED) or {}).get("status")
        return self.fault in {Fault.BUSY, Fault.NO_CREDIT} or status == "401"

    @property
    def is_about_tokens_a_minute(self) -> bool:
        said = self.detail.parameters_of(ExecutorCause.MODEL_REFUSED) or {}
        return said.get("status") == "429" and self.fault is Fault.BUSY and "token" in said["body"].lower()

    @property
    def is_timeout(self) -> bool:
        return self.detail.has(ExecutorCause.MODEL_LATE)


def late(seconds: float) -> ModelFailure:
    return ModelFailure(Fault.DOWN, ExecutorCause.MODEL_LATE(seconds=f"{seconds:g}"))


def was_turned_away(error: Exception, seconds: float) -> bool:
    """Whether a call that failed after so long cost nothing. One that was lost or garbled may have been billed."""
    if explained_within(error):
        return True
    match error:
        case exceptions.ModelTimeoutError():
            return error.phase in {"pool", "connect"}
        case exceptions.ModelConnectionError() | exceptions.ModelHTTPError(status_code=504 | 524):
            return seconds < TIME_TO_WORK_SECONDS
        case exceptions.ModelInvalidResponseError():
            return isinstance(error.body, str)  # a proxy's page
    return isinstance(error, exceptions.ModelHTTPError | exceptions.ModelRequestRejectedError | exceptions.UserError)


def failure_from(error: Exception, asked_output: int) -> ModelFailure:
    """Account for one of pydantic-ai's errors. An HTTP error that the library has not put in a category will do too."""
    if obstacle := explained_within(error):
        return ModelFailure(Fault.DOWN, obstacle)
    if not isinstance(error, exceptions.ModelHTTPError):
        words = str(error).partition("\n")[0].partition(", body:")[0]
        fault, stated = _fault_of(error, 0, first(str(error), LONGEST_READ), asked_output)
        return ModelFailure(fault, Cause(ExecutorCause.MODEL_FAILED(), words), stated=stated)
    # Only the provider's own sentences and codes are read. The rest of a body may repeat the prompt.
    said = list(dict.fromkeys(_fields(error.body, ("message", "msg", "detail", "error", "raw"))))
    codes = [each for each in _fields(error.body, ("type", "code", "param", "loc", "n_ctx")) if not each.isdigit()]
    fault, stated = _fault_of(error, error.status_code, first("; ".join(said + codes), LONGEST_READ), asked_output)
    detail = ExecutorCause.MODEL_REFUSED(status=error.status_code, body=" ".join(said or codes))
    return ModelFailure(fault, detail, retry_after=error.retry_after, stated=stated)


def _fault_of(error: Exception, status: int, words: str, asked_output: int) -> tuple[Fault, Limits | None]:
    words = words.lower()
    if GARBLED.search(words):
        return Fault.DOWN, None
    is_about_credit = status < 500 and NO_CREDIT.search(words)
    if isinstance(error, exceptions.ModelQuotaExceededError) or status == 402 or is_about_credit:
        return Fault.NO_CREDIT, None
    if isinstance(error, exceptions.ModelContextWindowExceededError) or status == 413 or _is_overflow(status, words):
        if size := limits.context_in(words):
            return Fault.TOO_LONG, Limits(context_tokens=size)
        # With a 500 the context may be full of other requests, which says nothing of its size.
        return Fault.TOO_LONG, Limits() if status == 500 else None
    for pattern, fault in ((WRONG_KEY, Fault.WRONG_KEY), (NO_SUCH_MODEL, Fault.NO_SUCH_MODEL), (NO_SERVER, Fault.BUSY)):
        if status == 400 and pattern.search(words):
            return fault, None
    # Some servers state a limit with the status 500.
    if status in {400, 404, 422, 500} and (stated := limits.stated_in(words, asked_output)):
        return Fault.LIMIT, stated
    return _fault_by_status(error, status), None


def _is_overflow(status: int, words: str) -> bool:
    if status == 429:
        return "request too large" in words
    return status in {400, 422, 500} and limits.tells_of_overflow(words)


def _fault_by_status(error: Exception, status: int) -> Fault:
    if isinstance(error, exceptions.ModelRateLimitError | exceptions.ModelUnavailableError) or status in {
        429,
        503,
        529,
    }:
        return Fault.BUSY
    if isinstance(error, exceptions.ModelAuthenticationError) or status in {401, 403}:
        return Fault.WRONG_KEY
    if isinstance(error, exceptions.ModelNotFoundError) or status in {404, 405}:
        return Fault.NO_SUCH_MODEL
    is_refusal = isinstance(error, exceptions.ModelRequestRejectedError | exceptions.UserError)
    is_bad_request = 400 <= status < 500 and status not in {408, 409, 424, 425, 499}
    return Fault.REFUSED if is_refusal or is_bad_request else Fault.DOWN


def _fields(body: object, names: tuple[str, ...], name: str = "message", depth: int = 0) -> Iterator[str]:
    """Yields the named fields of an error's body, which may be JSON within JSON, plain text or a proxy's page."""
    if isinstance(body, str) and body.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            body = json.loads(body)
    match body:
        case dict() if depth < 8:
            for key, value in body.items():
                if (inner := str(key).lower()) in {*names, "error", "errors", "metadata", "raw", "message", "detail"}:
                    yield from _fields(value, names, inner, depth + 1)
        case list() if depth < 8:
            for each in body[:10]:
                yield from _fields(each, names, name, depth + 1)
        case int() if name == "n_ctx":
            yield f"n_ctx {body}"
        case str() if name in names and body.strip():
            text = first(body, LONGEST_READ)
            page = re.match(r"\s*<(?:!doctype|html).*?<(?:title|h1)[^<>]*>([^<]*)", text, re.IGNORECASE | re.DOTALL)
            yield html.unescape(page[1]) if page else text
