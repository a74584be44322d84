"""What each provider says for each cause of refusal. A cause that a provider lacks here gets OpenAI's words."""

from superagent.demo.standins.exchange import Json

INVALID = "invalid_request_error"
ALIBABA_INVALID = "<400> InternalError.Algo.InvalidParameter: "
TOO_MUCH_OUTPUT = (
    "max_tokens is too large: {output}. This model supports at most {limit} completion tokens, whereas you provided "
    "{output}."
)
TOO_MUCH_TOGETHER = (
    "This model's maximum context length is {limit} tokens. However, you requested {total} tokens ({prompt} in the "
    "messages, {output} in the completion). Please reduce the length of the messages or completion."
)
QUOTA = "You exceeded your current quota, please check your plan and billing details."


class Error:
    """The message and the other fields of the body are templates for `str.format`."""

    def __init__(self, status: int, message: str, /, **fields: object) -> None:
        self.status = status
        self.message = message
        self.fields: Json = fields


def _google_quota(period: str) -> Error:
    violation = {"quotaId": f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"}
    return Error(
        429, QUOTA, details=[{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]}]
    )


def _alibaba(status: int, code: str, message: str) -> Error:
    return Error(status, message, type=code, code=code)


def _alibaba_invalid(message: str) -> Error:
    return Error(400, ALIBABA_INVALID + message, code="invalid_parameter_error")


ERRORS: dict[str, dict[str, Error]] = {
    "openai": {
        "rate_limit": Error(
            429,
            "Rate limit reached for {model} in organization org-example on requests per min (RPM): Limit 500, "
            "Used 500, Requested 1. Please try again in 120ms.",
            type="requests",
            code="rate_limit_exceeded",
        ),
        "overloaded": Error(503, "The engine is currently overloaded, please try again later.", type="server_error"),
        "no_credit": Error(429, QUOTA, type="insufficient_quota", code="insufficient_quota"),
        "wrong_key": Error(401, "Incorrect API key provided: sk-****.", type=INVALID, code="invalid_api_key"),
        "no_such_model": Error(
            404,
            "The model `{model}` does not exist or you do not have access to it.",
            type=INVALID,
            code="model_not_found",
        ),
        "context": Error(
            400,
            "This model's maximum context length is {limit} tokens. However, your messages resulted in {prompt} "
            "tokens. Please reduce the length of the messages.",
            param="messages",
            code="context_length_exceeded",
        ),
        "context_without_numbers": Error(
            400,
            "Your input exceeds the context window of this model. Please adjust your input and try again.",
            param="input",
            code="context_length_exceeded",
        ),
        "output": Error(400, TOO_MUCH_OUTPUT, param="max_tokens", code="invalid_value"),
        "responses_only": Error(
            404,
            "This model is only supported in v1/responses and not in v1/chat/completions.",
            type=INVALID,
            param="model",
        ),
        "max_tokens": Error(
            400,
            "Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' "
            "instead.",
            param="max_tokens",
            code="unsupported_parameter",
        ),
    },
    "anthropic": {
        "rate_limit": Error(
            429, "This request would exceed the rate limit for your organization of 50 requests per minute."
        ),
        "overloaded": Error(529, "Overloaded"),
        "no_credit": Error(
            400,
            "Your credit balance is too low to access the Anthropic API. Please go to Plans & Billing to upgrade or "
            "purchase credits.",
        ),
        "wrong_key": Error(401, "invalid x-api-key"),
        "no_such_model": Error(404, "model: {model}"),
        "context": Error(400, "prompt is too long: {prompt} tokens > {limit} maximum"),
        "output": Error(
            400, "max_tokens: {output} > {limit}, which is the maximum allowed number of output tokens for {model}"
        ),
    },
    "deepseek": {
        "rate_limit": Error(429, "Rate Limit Reached"),
        "overloaded": Error(
            503,
            "Service is too busy. We advise users to temporarily switch to alternative LLM API service providers.",
            type="service_unavailable_error",
            code="service_unavailable_error",
        ),
        "no_credit": Error(402, "Insufficient Balance", type="unknown_error", code=INVALID),
        "wrong_key": Error(401, "Authentication Fails, Your api key: **** is invalid", code=INVALID),
        "no_such_model": Error(400, "Model Not Exist", code=INVALID),
        "context": Error(400, TOO_MUCH_TOGETHER, code=INVALID),
        "output": Error(400, "Invalid max_tokens value, the valid range of max_tokens is [1, {limit}]", code=INVALID),
    },
    "openrouter": {
        "rate_limit": Error(
            429,
            "Provider returned error",
            metadata={"raw": "{model} is temporarily rate-limited upstream. Please retry shortly."},
        ),
        "overloaded": Error(502, "Provider returned error", metadata={"raw": "Overloaded"}),
        "no_credit": Error(402, "Insufficient credits. Add more using https://openrouter.ai/settings/credits"),
        "wrong_key": Error(401, "User not found."),
        "no_such_model": Error(400, "{model} is not a valid model ID"),
        "context": Error(
            400,
            "This endpoint's maximum context length is {limit} tokens. However, you requested about {total} tokens "
            "({prompt} of text input, {output} in the output). Please reduce the length of either one, or use the "
            '"middle-out" transform to compress your prompt automatically.',
        ),
        "output": Error(400, "Provider returned error", metadata={"raw": TOO_MUCH_OUTPUT}),
    },
    "google": {
        "rate_limit": _google_quota("Minute"),
        "overloaded": Error(503, "The model is overloaded. Please try again later."),
        "no_credit": _google_quota("Day"),
        "wrong_key": Error(
            400,
            "API key not valid. Please pass a valid API key.",
            details=[{"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "API_KEY_INVALID"}],
        ),
        "no_such_model": Error(
            404,
            "models/{model} is not found for API version v1beta, or is not supported for generateContent. Call "
            "ListModels to see the list of available models and their supported methods.",
        ),
        "context": Error(
            400, "The input token count ({prompt}) exceeds the maximum number of tokens allowed ({limit})."
        ),
        "output": Error(
            400,
            "Unable to submit request because it has a maxOutputTokens value of {output} but the supported range is "
            "from 1 (inclusive) to {above_limit} (exclusive). Update the value and try again.",
        ),
    },
    "azure": {
        "rate_limit": Error(
            429,
            "Your requests to {model} have exceeded the token rate limit for your current pricing tier.",
            code="RateLimitReached",
        ),
        "overloaded": Error(503, "The service is temporarily unable to process your request. Please try again later."),
        "wrong_key": Error(
            401,
            "Access denied due to invalid subscription key or wrong API endpoint. Make sure to provide a valid key "
            "for an active subscription and use a correct regional API endpoint for your resource.",
        ),
        "no_such_model": Error(
            404,
            "The API deployment for this resource does not exist. If you created the deployment within the last 5 "
            "minutes, please wait a moment and try again.",
            code="DeploymentNotFound",
        ),
    },
    "bedrock": {
        "rate_limit": Error(429, "Too many requests, please wait before trying again."),
        "overloaded": Error(503, "Bedrock is unable to process your request."),
        "no_credit": Error(
            403, "Model access is denied due to INVALID_PAYMENT_INSTRUMENT:A valid payment instrument must be provided."
        ),
        "wrong_key": Error(403, "Authentication failed: Please make sure your API Key is valid."),
        "no_such_model": Error(400, "The provided model identifier is invalid."),
        "context": Error(
            400, "The model returned the following errors: prompt is too long: {prompt} tokens > {limit} maximum"
        ),
        "context_without_numbers": Error(400, "Input is too long for requested model."),
        "output": Error(
            400,
            "The maximum tokens you requested exceeds the model limit of {limit}. Try again with a maximum tokens "
            "value that is lower than {limit}.",
        ),
    },
    "alibaba": {
        "rate_limit": _alibaba(429, "limit_requests", "You have exceeded your current request limit."),
        "overloaded": _alibaba(
            503,
            "ServiceUnavailable",
            "Too many requests. Your requests are being throttled due to system capacity limits.",
        ),
        "no_credit": _alibaba(400, "Arrearage", "Access denied, please make sure your account is in good standing."),
        "wrong_key": Error(401, "Incorrect API key provided.", type=INVALID, code="invalid_api_key"),
        "context": _alibaba_invalid("Range of input length should be [1, {limit}]"),
        "output": _alibaba_invalid("Range of max_tokens should be [1, {limit}]"),
        "forced_tool": _alibaba_invalid(
            "The tool_choice parameter does not support being set to required or object in thinking mode"
        ),
    },
    "moonshot": {
        "rate_limit": Error(
            429,
            "Your account org-example request reached organization max RPM: 20, please try again after 1 seconds",
            type="rate_limit_reached_error",
        ),
        "overloaded": Error(
            429, "The engine is currently overloaded, please try again later", type="engine_overloaded_error"
        ),
        "no_credit": Error(
            429,
            "Your account org-example is suspended due to insufficient balance, please recharge your account or "
            "check your plan and billing details",
            type="exceeded_current_quota_error",
        ),
        "wrong_key": Error(401, "Invalid Authentication", type="invalid_authentication_error"),
        "no_such_model": Error(
            404, "Not found the model {model} or Permission denied", type="resource_not_found_error"
        ),
        "context": Error(
            400, "Invalid request: Your request exceeded model token limit: {limit} (requested: {prompt})"
        ),
        "forced_tool": Error(400, "tool_choice '{choice}' is incompatible with thinking enabled"),
        "no_reasoning": Error(
            400, "thinking is enabled but reasoning_content is missing in assistant tool call message at index {index}"
        ),
    },
    "mistral": {
        "rate_limit": Error(429, "Rate limit exceeded", type="rate_limited", code="1300"),
        "overloaded": Error(
            429, "Service tier capacity exceeded for this model.", type="service_tier_capacity_exceeded", code="3505"
        ),
        "wrong_key": Error(401, "Unauthorized"),
        "no_such_model": Error(400, "Invalid model: {model}", type="invalid_model", code="1500"),
        "context": Error(
            400,
            "Prompt contains {prompt} tokens and 0 draft tokens, too large for model with {limit} maximum context "
            "length",
            type="invalid_request_invalid_args",
            code="3051",
        ),
        "message_order": Error(
            400, "Unexpected role '{role}' after role 'tool'", type="invalid_request_message_order", code="3230"
        ),
        "call_id": Error(
            400,
            "Tool call id was {id} but must be a-z, A-Z, 0-9, with a length of 9.",
            type="invalid_function_call",
            code="3280",
        ),
        "empty_message": Error(
            400,
            "Assistant message must have either content or tool_calls, but not none.",
            type="invalid_request_assistant_message",
            code="3240",
        ),
    },
    "ollama": {
        "overloaded": Error(503, "server busy, please try again.  maximum pending requests exceeded"),
        "no_such_model": Error(404, 'model "{model}" not found, try pulling it first', type="api_error"),
    },
    "llama.cpp": {
        "overloaded": Error(503, "Loading model", type="unavailable_error"),
        "wrong_key": Error(401, "Invalid API Key"),
        "context": Error(
            400,
            "request ({prompt} tokens) exceeds the available context size ({limit} tokens), try increasing it",
            type="exceed_context_size_error",
        ),
    },
    "vllm": {
        "wrong_key": Error(401, "Unauthorized"),
        "no_such_model": Error(404, "The model `{model}` does not exist."),
        "context": Error(400, TOO_MUCH_TOGETHER),
    },
}
