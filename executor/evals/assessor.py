"""The model's part of an Eval. Whatever it answers, only one well-formed call of the offered tool gets out."""

from collections.abc import Sequence
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_ai import ModelResponse
from pydantic_ai.tools import ToolDefinition

from executor.evals import answer_schemas, question
from executor.llm import outages
from executor.llm.failures import Fault, ModelFailure
from executor.llm.metered_calls import Llm, open_llm
from executor.llm.prompt import Prompt
from executor.llm.reservations import Payer
from executor.llm.retry import ask_once
from executor.llm.tool_arguments import BadArguments, parse
from policy.assessment import Assessment
from policy.schema import Rule
from prompts import assembly
from superagent.config.causes import Cause
from superagent.core.ports.assessor import Action, Inquiry, InvalidAnswer, NoAnswer, Routing, Unanswerable
from superagent.core.tickets.spend_caps import Share
from superagent.work.lease import Lease

M = TypeVar("M", bound=BaseModel)


class ModelAssessor:
    def require_model(self, lease: Lease) -> None:
        outages.require_model("eval", lease)

    def route(self, inquiry: Inquiry, actions: Sequence[Action]) -> Routing:
        tool = routing_tool(inquiry, actions)
        return _ask(inquiry, assembly.routing_instructions(), tool, answer_schemas.Route, Share.ALL).routing()

    def check_for_stop(self, inquiry: Inquiry) -> Routing:
        schema = answer_schemas.route_schema(inquiry, [Action.STOP, Action.IGNORE])
        tool = _tool("route", "Say whether the message tells the agent to stop.", schema)
        return _ask(inquiry, assembly.stop_check_instructions(), tool, answer_schemas.Route, Share.ALWAYS).routing()

    def assess(self, inquiry: Inquiry, rules: Sequence[Rule]) -> Assessment:
        tool = _tool("assess", "Describe what the messages ask for.", answer_schemas.assess_schema(inquiry, rules))
        instructions = assembly.assessment_instructions([(rule.id, rule.name, rule.instruction) for rule in rules])
        return _ask(inquiry, instructions, tool, answer_schemas.Assess, Share.INFERRED).assessment()


def routing_tool(inquiry: Inquiry, actions: Sequence[Action]) -> ToolDefinition:
    return _tool("route", "Say what the requests want.", answer_schemas.route_schema(inquiry, actions))


def read_answer(response: ModelResponse, tool: ToolDefinition, shape: type[M]) -> M:
    """Raises BadArguments."""
    if [call.tool_name for call in response.tool_calls] != [tool.name]:
        raise BadArguments(f"it must be exactly one call of `{tool.name}`")
    return parse(shape, response.tool_calls[0])


def _tool(name: str, description: str, schema: dict[str, Any]) -> ToolDefinition:
    return ToolDefinition(name=name, description=description, parameters_json_schema=schema, kind="output")


def _ask(inquiry: Inquiry, instructions: str, tool: ToolDefinition, shape: type[M], share: Share) -> M:
    payer = Payer(Share.INFERRED if inquiry.budget else share, budget=inquiry.budget)
    try:
        with open_llm("eval", inquiry.lease, payer) as llm:
            return read_answer(_answer(llm, inquiry, instructions, tool), tool, shape)
    except ModelFailure as failure:
        raise (NoAnswer if failure.fault is Fault.ONLY_THIS else Unanswerable)(Cause(failure)) from failure
    except BadArguments as error:
        raise InvalidAnswer(str(error)) from error


def _answer(llm: Llm, inquiry: Inquiry, instructions: str, tool: ToolDefinition) -> ModelResponse:
    """Ask, with less of the conversation each time that it does not fit the model's context."""
    *longer, shortest = question.ROOMS
    for room in longer:
        prompt = Prompt(instructions, question.messages(inquiry, room), answer_with=tool)
        if prompt.tokens(llm.settings.name).likely + llm.most_output > llm.context_tokens:
            continue
        try:
            return ask_once(llm, prompt, inquiry.timeout_seconds)
        except ModelFailure as failure:
            if failure.fault is not Fault.TOO_LONG:
                raise
    prompt = Prompt(instructions, question.messages(inquiry, shortest), answer_with=tool)
    return ask_once(llm, prompt, inquiry.timeout_seconds)
