"""The shapes of an Eval's answers. Each schema lists only what this Eval allows; the core checks that again."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StrictBool
from pydantic_ai.profiles import InlineDefsJsonSchemaTransformer

from executor.llm.tool_arguments import schema_of
from policy.assessment import Assessment, Judgement, Target
from policy.schema import Rule
from superagent.config.text import Text, shorten
from superagent.core.ports.assessor import Action, Chore, Inquiry, Routing

MOST_QUOTATIONS = 20

Line = Annotated[Text, AfterValidator(lambda text: shorten(text.strip(), 1_000))]
Paragraph = Annotated[Text, AfterValidator(lambda text: shorten(text.strip(), 4_000))]


def _known_chores(value: object) -> list[Chore]:
    """Leave out what is not known, so that the host says its general sentence and none of the model's words."""
    return [chore for chore in Chore if chore in (value if isinstance(value, list) else [value])]


class _Answer(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)  # a Ticket may be named by its id

    title: Line = Field("", description="If work is to start: what is to be done, in at most ten words.")
    scope: Paragraph = Field("", description="If work is to start: what was asked for, and where it ends.")
    duplicate_of: Line = Field("", description="Only if this open Ticket is already doing the very same work.")


class Route(_Answer):
    action: Action
    reason: Line = Field(description="One sentence on why.")
    ticket: Line = Field("", description="For attach. For stop, only if the message singles one out.")
    cannot: Annotated[list[Chore], BeforeValidator(_known_chores)] = Field(
        default_factory=list, description="For decline: which of these was asked for, if any."
    )

    def routing(self) -> Routing:
        return Routing(**dict(self))


class Judged(BaseModel):
    id: Line
    matched: StrictBool
    reason: Line = Field("", description="A few words on why.")


class Assess(_Answer):
    rules: list[Judged] = Field(description="Every rule, exactly once.")
    about_this_project: StrictBool
    implementation_requested: StrictBool
    target: Target
    open_design_decision: StrictBool
    intent_evidence: list[Text] = Field(
        max_length=MOST_QUOTATIONS, description="Exact quotations from this thread that ask for the change."
    )
    reason: Line = Field(description="One sentence that sums up.")

    def assessment(self) -> Assessment:
        fields = dict(self)
        fields["rules"] = tuple(Judgement(**dict(each)) for each in self.rules)
        fields["intent_evidence"] = tuple(self.intent_evidence)
        return Assessment(**fields)


def route_schema(inquiry: Inquiry, actions: Sequence[Action]) -> dict[str, Any]:
    schema, can_accept = _flat(schema_of(Route)), Action.ACCEPT in actions
    _offer(schema, "action", [action.value for action in actions])
    _offer(schema, "ticket", inquiry.tickets)
    _offer(schema, "duplicate_of", inquiry.open_tickets if can_accept else [])
    if not can_accept:
        del schema["properties"]["title"], schema["properties"]["scope"], schema["properties"]["cannot"]
    return schema


def assess_schema(inquiry: Inquiry, rules: Sequence[Rule]) -> dict[str, Any]:
    schema = _flat(schema_of(Assess))
    _offer(schema["properties"]["rules"]["items"], "id", [rule.id for rule in rules])
    _offer(schema, "duplicate_of", inquiry.open_tickets)
    return schema


def _flat(schema: dict[str, Any]) -> dict[str, Any]:
    """Returns the schema with its required fields first and without references, which not every provider follows."""
    flat = InlineDefsJsonSchemaTransformer(schema).walk()
    flat["properties"] = {name: flat["properties"][name] for name in [*flat["required"], *flat["properties"]]}
    return flat


def _offer(schema: dict[str, Any], field: str, choices: Sequence[str]) -> None:
    if choices:
        schema["properties"][field]["enum"] = list(choices)
        schema["properties"][field].pop("default", None)
    else:
        del schema["properties"][field]
