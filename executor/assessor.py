"""The model's part of an Eval. Whatever it answers, only an offered action with valid arguments gets out."""

from collections.abc import Sequence

from pydantic import BaseModel, Field
from pydantic_ai import ModelRequest, ModelResponse
from pydantic_ai.tools import ToolDefinition

from executor.arguments import BadArguments, parse, schema_of
from executor.llm import ModelFailure, Prompt, open_llm
from prompts.assembly import routing_instructions
from superagent.config.redaction import redact
from superagent.config.text import Text, shorten
from superagent.core.ports import Action, NoAnswer, Routing, Snapshot
from superagent.work.lease import Lease


class Route(BaseModel):
    action: str
    reason: Text = Field(description="One sentence on why.")
    title: Text = Field("", description="For accept: what is to be done, in at most ten words.")
    scope: Text = Field("", description="For accept: what was asked for, and where it ends.")


class ModelAssessor:
    def route(self, snapshot: Snapshot, actions: Sequence[Action], lease: Lease, timeout_seconds: float) -> Routing:
        schema = schema_of(Route)
        schema["properties"]["action"]["enum"] = [action.value for action in actions]
        tool = ToolDefinition(
            name="route", description="Say what the requests want.", parameters_json_schema=schema, kind="output"
        )
        question = ModelRequest.user_text_prompt(redact(snapshot.model_dump_json(indent=1)))
        try:
            with open_llm("eval", lease) as llm:
                prompt = Prompt(routing_instructions(), [question], answer_with=tool)
                return _routing(llm.ask(prompt, timeout_seconds=timeout_seconds), actions)
        except ModelFailure as failure:
            raise NoAnswer(str(failure)) from failure
        except BadArguments as error:
            raise NoAnswer(f"The model's answer was refused: {error}") from error


def _routing(response: ModelResponse, actions: Sequence[Action]) -> Routing:
    calls = response.tool_calls
    if [call.tool_name for call in calls] != ["route"]:
        raise BadArguments("it must be exactly one call of `route`")
    answer = parse(Route, calls[0])
    if answer.action not in actions:
        raise BadArguments(f"the action {shorten(answer.action, 40)!r} was not offered")
    return Routing(
        action=Action(answer.action),
        reason=shorten(answer.reason.strip(), 1_000),
        title=answer.title.strip(),
        scope=shorten(answer.scope.strip(), 4_000),
    )
