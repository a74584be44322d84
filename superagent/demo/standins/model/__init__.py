"""A stand-in for a model provider, which answers from a script."""

from superagent.demo.standins.model.script import Call, Reply, Script, ToolCall, Usage, in_order, say, tool, tools
from superagent.demo.standins.model.service import ScriptedModel

__all__ = ["Call", "Reply", "Script", "ScriptedModel", "ToolCall", "Usage", "in_order", "say", "tool", "tools"]
