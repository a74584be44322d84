"""The `[policy]` table."""

from enum import StrEnum
from typing import Annotated, Literal

from pydantic import AfterValidator, Field, field_validator

from superagent.config.fields import AnyCase, Dormant, Name, Table, Words


class Mode(StrEnum):
    OFF = "off"
    OBSERVE = "observe"
    AUTO = "auto"


class Rule(Table):
    id: Name
    name: str = Field(min_length=1)
    instruction: str = Field(min_length=1)
    enabled: bool = True


DEFAULT_RULES = (
    Rule(
        id="copy",
        name="Copy fixes",
        instruction="Someone asks to reword the product or its documentation, and states the new wording.",
    ),
    Rule(
        id="visual",
        name="Visual fixes",
        instruction=(
            "Someone asks to fix how something looks, and the right look is either stated or already the standard "
            "elsewhere in the project."
        ),
    ),
)


class AdmissionRow(Table):
    """What happens, in one receiving scope, to messages other than a listed person's addressed ones."""

    listed_unaddressed: Annotated[Literal["inferred", "ignore"], AnyCase] = "inferred"
    unlisted_addressed: Annotated[Literal["explicit", "inferred", "ignore"], AnyCase] = "ignore"
    unlisted_unaddressed: Annotated[Literal["inferred", "ignore"], AnyCase] = "ignore"


def handle(name: str) -> str:
    """The one spelling in which names are listed and compared."""
    return name.removeprefix("@").lower()


Handles = Annotated[tuple[str, ...], Words, AfterValidator(lambda names: tuple(sorted({*map(handle, names)} - {""})))]


class SourcePolicy(Table):
    allowed: Handles = ()
    bots: Handles = ()
    admission: dict[str, AdmissionRow] = {}
    unlisted_followups: Annotated[Literal["deliver", "withhold"] | None, AnyCase] = None
    mode: Annotated[Mode | None, AnyCase] = None
    sync: Annotated[str, Dormant] = Field("", pattern=r"^(|writers|team:[^/\s]+/\S+|chat:\S+)$")

    def row(self, scope: str) -> AdmissionRow:
        return self.admission.get(scope, AdmissionRow())

    def withholds(self, *, private: bool) -> bool:
        return self.unlisted_followups == "withhold" if self.unlisted_followups else not private


class Policy(Table):
    mode: Annotated[Mode, AnyCase] = Mode.OBSERVE
    rules: Annotated[tuple[Rule, ...], Dormant] = DEFAULT_RULES
    sources: dict[str, SourcePolicy] = {}

    @field_validator("rules")
    @classmethod
    def _ids_differ(cls, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
        ids = [rule.id for rule in rules]
        if repeated := [name for name in ids if ids.count(name) > 1]:
            raise ValueError(f"two rules have the id {repeated[0]!r}")
        return rules

    def of(self, source: str) -> SourcePolicy:
        """A Source without a table allows nobody."""
        return self.sources.get(source, SourcePolicy())

    def mode_of(self, source: str) -> Mode:
        return self.of(source).mode or self.mode
