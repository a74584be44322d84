"""Where DeepSeek's chat endpoint departs from OpenAI's."""

from superagent.demo.standins.exchange import Refusal
from superagent.demo.standins.model.script import Call

REASONING = "Let me think about the next step."


def serves(call: Call) -> bool:
    return call.model.startswith("deepseek")


def thinks(call: Call) -> bool:
    """Thinking is on unless the request turns it off."""
    disabled = (call.body.get("thinking") or {}).get("type") == "disabled"
    return serves(call) and not disabled and call.body.get("reasoning_effort") != "none"


def check(call: Call) -> None:
    if serves(call) and (call.body.get("response_format") or {}).get("type") == "json_schema":
        raise Refusal(400, "This response_format type is unavailable now")
    if not thinks(call):
        return
    if call.body.get("tool_choice") not in (None, "auto", "none"):
        raise Refusal(400, "Thinking mode does not support this tool_choice")
    if any(each.get("tool_calls") and each.get("reasoning_content") is None for each in call.body["messages"]):
        raise Refusal(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
