"""Each provider's errors: their statuses, their words and the body around them."""

from typing import Any

from superagent.demo.standins.exchange import Json, Refusal, Response
from superagent.demo.standins.model.error_table import ERRORS
from superagent.demo.standins.model.script import Call, Wire, new_id

TOO_LARGE = Response(
    413,
    b"<html>\r\n<head><title>413 Request Entity Too Large</title></head>\r\n<body>\r\n"
    b"<center><h1>413 Request Entity Too Large</h1></center>\r\n<hr><center>nginx</center>\r\n</body>\r\n</html>\r\n",
    {"Content-Type": "text/html"},
)

TYPES = {
    401: "authentication_error",
    403: "permission_error",
    404: "not_found_error",
    429: "rate_limit_error",
    529: "overloaded_error",
}
GOOGLE_STATUSES = {
    400: "INVALID_ARGUMENT",
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    429: "RESOURCE_EXHAUSTED",
    503: "UNAVAILABLE",
}
BEDROCK_TYPES = {
    400: "ValidationException",
    403: "AccessDeniedException",
    404: "ResourceNotFoundException",
    429: "ThrottlingException",
    503: "ServiceUnavailableException",
}
VLLM_TYPES = {400: "BadRequestError", 404: "NotFoundError", 503: "ServiceUnavailableError"}


def refusal(provider: str, cause: str, retry_after: int | None = None, **facts: object) -> Refusal:
    """Returns the provider's error for a cause, or OpenAI's if the provider has none of its own."""
    error = ERRORS.get(provider, {}).get(cause) or ERRORS["openai"][cause]
    fields = _filled(error.fields, facts)
    headers = {}
    if retry_after is not None and provider == "google":
        wait = {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": f"{retry_after}s"}
        fields["details"] = [*fields.get("details", []), wait]
    elif retry_after is not None:
        headers["Retry-After"] = str(retry_after)
    if provider == "llama.cpp" and cause == "context":
        fields |= {"n_prompt_tokens": facts["prompt"], "n_ctx": facts["limit"]}
    return Refusal(error.status, error.message.format(**facts), headers=headers, details=fields)


def context_cause(call: Call) -> str:
    """OpenAI's Responses, and Bedrock for models other than Claude, name no numbers when a prompt is too long."""
    on_responses = call.wire == "responses" and call.provider in ("", "openai", "azure")
    is_vague = on_responses or (call.wire == "bedrock" and "anthropic." not in call.model)
    return "context_without_numbers" if is_vague else "context"


def word(provider: str, wire: Wire | None, refusal: Refusal) -> Response:
    headers = refusal.headers
    if provider == "bedrock":
        headers = {**headers, "x-amzn-ErrorType": BEDROCK_TYPES.get(refusal.status, "InternalServerException")}
    return Response.of(_body(provider, wire, refusal), refusal.status, headers)


def _body(provider: str, wire: Wire | None, refusal: Refusal) -> Json:
    status, message, fields = refusal.status, refusal.message, refusal.details
    kind = TYPES.get(status, "api_error" if status >= 500 else "invalid_request_error")
    error = {"type": kind, "message": message, **fields}
    full = {"param": None, "code": None, **error}
    if provider == "anthropic" or wire == "anthropic":
        return {"type": "error", "error": error}
    if (provider, status) == ("vllm", 401):
        return {"error": message}
    if (provider, status) == ("mistral", 401):
        return {"message": message, "request_id": new_id("request")}
    numbered = {"code": status, "message": message}
    bodies: dict[str, Json] = {
        "google": {"error": {**numbered, "status": GOOGLE_STATUSES.get(status, "INTERNAL"), **fields}},
        "bedrock": {"message": message},
        "openrouter": {"error": {**numbered, **fields}},
        "azure": {"error": full if status == 400 or "type" in fields else {**numbered, "code": str(status), **fields}},
        "alibaba": {"error": full, "request_id": new_id("request")},
        "moonshot": {"error": error},
        "mistral": {"object": "error", **full},
        "llama.cpp": {"error": {**error, **numbered}},
        "vllm": {"error": {**full, **numbered, "type": VLLM_TYPES.get(status, "InternalServerError")}},
    }
    return bodies.get(provider, {"error": full})


def _filled(value: Any, facts: Json) -> Any:
    if isinstance(value, dict):
        return {name: _filled(each, facts) for name, each in value.items()}
    return value.format(**facts) if isinstance(value, str) else value
