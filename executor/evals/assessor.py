"""The model's part of an Eval. Whatever it answers, only one well-formed call of the offered tool gets out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_ai import ModelRequest, ModelResponse
from pydantic_ai.tools import ToolDefinition

from executor.evals import answer_schemas
from executor.llm import attachments
from executor.llm.context_size import count_images, without_images
from executor.llm.metered_calls import Llm, ModelFailure, Prompt, open_llm
from executor.llm.tool_arguments import BadArguments, parse
from policy.assessment import Assessment
from policy.schema import Rule
from prompts import assembly
from superagent.config.causes import Cause
from superagent.config.redaction import redact
from superagent.core.ports.assessor import Action, Inquiry, InvalidAnswer, NoAnswer, Routing
from superagent.core.tickets.spend_caps import Share

M = TypeVar("M", bound=BaseModel)


class ModelAssessor:
    def route(self, inquiry: Inquiry, actions: Sequence[Action]) -> Routing:
        tool = _tool("route", "Say what the requests want.", answer_schemas.route_schema(inquiry, actions))
        return _ask(inquiry, assembly.routing_instructions(), tool, answer_schemas.Route, Share.ALL).routing()

    def check_for_stop(self, inquiry: Inquiry) -> Routing:
        schema = answer_schemas.route_schema(inquiry, [Action.STOP, Action.IGNORE])
        tool = _tool("route", "Say whether the message tells the agent to stop.", schema)
        return _ask(inquiry, assembly.stop_check_instructions(), tool, answer_schemas.Route, Share.ALWAYS).routing()

    def assess(self, inquiry: Inquiry, rules: Sequence[Rule]) -> Assessment:
        tool = _tool("assess", "Describe what the messages ask for.", answer_schemas.assess_schema(inquiry, rules))
        instructions = assembly.assessment_instructions([(rule.id, rule.name, rule.instruction) for rule in rules])
        return _ask(inquiry, instructions, tool, answer_schemas.Assess, Share.INFERRED).assessment()


def _tool(name: str, description: str, schema: dict[str, Any]) -> ToolDefinition:
    return ToolDefinition(name=name, description=description, parameters_json_schema=schema, kind="output")


def _ask(inquiry: Inquiry, instructions: str, tool: ToolDefinition, shape: type[M], share: Share) -> M:
    question = ModelRequest.user_text_prompt(redact(inquiry.snapshot.model_dump_json(indent=1, exclude_defaults=True)))
    prompt = Prompt(instructions, [*attachments.shown(inquiry.attachments), question], answer_with=tool)
    try:
        with open_llm("eval", inquiry.lease, share=Share.INFERRED if inquiry.budget else share) as llm:
            calls = _answer(llm, prompt, inquiry).tool_calls
        if [call.tool_name for call in calls] != [tool.name]:
            raise BadArguments(f"it must be exactly one call of `{tool.name}`")
        return parse(shape, calls[0])
    except ModelFailure as failure:
        raise NoAnswer(Cause(failure)) from failure
    except BadArguments as error:
        raise InvalidAnswer(str(error)) from error


def _answer(llm: Llm, prompt: Prompt, inquiry: Inquiry) -> ModelResponse:
    ask = partial(llm.ask, timeout_seconds=inquiry.timeout_seconds, budget=inquiry.budget)
    try:
        return ask(prompt)
    except ModelFailure as failure:
        if failure.transient or not count_images(prompt.messages):
            raise
    # Not every model that cannot see images is known as such.
    return ask(replace(prompt, messages=without_images(prompt.messages)))
