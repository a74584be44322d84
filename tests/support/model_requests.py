"""These are small requests for the model stand-in, as pydantic-ai and as Chat Completions have them."""

from pydantic_ai.messages import ModelRequest, SystemPromptPart, ToolReturnPart, UserPromptPart
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.tools import ToolDefinition

SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}, "required": ["command"]}
SHELL = ModelRequestParameters(function_tools=[ToolDefinition(name="shell", parameters_json_schema=SCHEMA)])
PROMPT = ModelRequest(parts=[SystemPromptPart("Be brief."), UserPromptPart("Look around.")])

USER = {"role": "user", "content": "Hello"}
CALLS = {"role": "assistant", "tool_calls": [{"id": "a", "function": {"name": "shell", "arguments": "{}"}}]}
RESULT = {"role": "tool", "tool_call_id": "a", "content": "ok"}


def results(response, *texts):
    pairs = zip(response.tool_calls, texts, strict=True)
    return ModelRequest(parts=[ToolReturnPart(call.tool_name, text, call.tool_call_id) for call, text in pairs])
