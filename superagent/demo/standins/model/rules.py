"""Where a provider's Chat Completions endpoint refuses what the others accept."""

import re
import secrets
from itertools import pairwise

from superagent.demo.standins.exchange import Refusal
from superagent.demo.standins.model.errors import refusal
from superagent.demo.standins.model.script import Call

REASONING = "Let me think about the next step."


def check(call: Call) -> None:
    match _provider(call):
        case "deepseek":
            _check_deepseek(call)
        case "moonshot" if thinks(call):
            _check_moonshot(call)
        case "alibaba" if _forces_a_tool(call) and call.body.get("enable_thinking") is not False:
            raise refusal("alibaba", "forced_tool")
        case "mistral":
            _check_mistral(call)
        case "openai" | "azure":
            _check_openai(call)


def thinks(call: Call) -> bool:
    """DeepSeek and Moonshot think unless the request turns it off, and want their reasoning sent back."""
    if (call.body.get("thinking") or {}).get("type") == "disabled":
        return False
    return call.provider == "moonshot" or (
        _provider(call) == "deepseek" and call.body.get("reasoning_effort") != "none"
    )


def mistral_id() -> str:
    return secrets.token_hex(5)[:9]


def _provider(call: Call) -> str:
    return call.provider or ("deepseek" if call.model.startswith("deepseek") else "")


def _forces_a_tool(call: Call) -> bool:
    return call.body.get("tool_choice") not in (None, "auto", "none")


def _calls_without_reasoning(call: Call) -> list[int]:
    messages = enumerate(call.body["messages"])
    return [index for index, each in messages if each.get("tool_calls") and each.get("reasoning_content") is None]


def _check_deepseek(call: Call) -> None:
    if (call.body.get("response_format") or {}).get("type") == "json_schema":
        raise Refusal(400, "This response_format type is unavailable now")
    if not thinks(call):
        return
    if _forces_a_tool(call):
        raise Refusal(400, "Thinking mode does not support this tool_choice")
    if _calls_without_reasoning(call):
        raise Refusal(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")


def _check_moonshot(call: Call) -> None:
    if _forces_a_tool(call):
        choice = "required" if call.body["tool_choice"] == "required" else "specified"
        raise refusal("moonshot", "forced_tool", choice=choice)
    if indexes := _calls_without_reasoning(call):
        raise refusal("moonshot", "no_reasoning", index=indexes[0])


def _check_mistral(call: Call) -> None:
    messages = call.body["messages"]
    for message in messages:
        if message["role"] == "assistant" and not (message.get("content") or message.get("tool_calls")):
            raise refusal("mistral", "empty_message")
        for each in message.get("tool_calls") or []:
            if not re.fullmatch("[a-zA-Z0-9]{9}", each["id"]):
                raise refusal("mistral", "call_id", id=each["id"])
    for before, after in pairwise(each["role"] for each in messages):
        if before == "tool" and after in ("user", "system"):
            raise refusal("mistral", "message_order", role=after)


def _check_openai(call: Call) -> None:
    if "codex" in call.model or call.model.endswith("-pro"):
        raise refusal(call.provider, "responses_only")
    if call.provider == "openai" and "max_tokens" in call.body and re.match(r"gpt-5|o\d", call.model):
        raise refusal("openai", "max_tokens")
