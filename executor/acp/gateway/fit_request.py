"""Fitting an agent's request to its reservation, and to what the model has shown of its limits."""

import json
from typing import Any

from executor.acp.gateway.rewrite_request import ModelCall
from executor.acp.gateway.upstream import Upstream
from executor.acp.gateway.wire_formats import CHAT
from executor.llm.limits import Limits
from executor.llm.message_order import BRIDGE
from executor.llm.providers.connect import is_claude

SMALLEST_THINKING_BUDGET = 1024  # that Anthropic takes


def fitted(call: ModelCall, upstream: Upstream, limits: Limits, most_output: int) -> str:
    """Returns the body to send."""
    body, is_chat = json.loads(call.body), call.wire is CHAT
    body[limits.output_key if is_chat and limits.output_key else upstream.limit_key(call.wire)] = most_output
    match body.get("thinking"):
        case {"budget_tokens": int(budget), **rest} if budget >= most_output:  # which the provider would refuse
            budget = most_output * 3 // 4
            body["thinking"] = {**rest, "budget_tokens": budget}
            if budget < SMALLEST_THINKING_BUDGET:
                del body["thinking"]
    if not limits.can_force_tool and body.get("tool_choice") not in ("none", {"type": "none"}):
        body.pop("tool_choice", None)
    if is_chat and isinstance(messages := body.get("messages"), list) and messages:
        if not limits.takes_any_order:
            body["messages"] = messages = _taking_turns(messages)
        if is_claude(upstream.settings) and limits.takes_cache_marks and '"cache_control":' not in call.body:
            messages[-1] = _marked_for_cache(messages[-1])
    return json.dumps(body, ensure_ascii=False, separators=(",", ":"))


def _taking_turns(messages: list[Any]) -> list[Any]:
    ordered: list[Any] = []
    for message in messages:
        match ordered[-1:], message:
            case [{"role": "tool" | "user"}], {"role": "user"}:
                ordered.append({"role": "assistant", "content": BRIDGE})
        ordered.append(message)
    return ordered


def _marked_for_cache(message: object) -> object:
    mark = {"cache_control": {"type": "ephemeral"}}
    match message:
        case {"content": str(text), **rest} if text:
            return {**rest, "content": [{"type": "text", "text": text, **mark}]}
        case {"content": [*earlier, dict(last)], **rest}:
            return {**rest, "content": [*earlier, last | mark]}
    return message
