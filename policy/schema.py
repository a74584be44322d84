"""The `[policy]` table."""

from enum import StrEnum
from typing import Annotated, Literal, Self

from django.utils.translation import gettext
from pydantic import AfterValidator, Field, field_validator

from superagent.config.fields import COMPUTED, MULTILINE, AnyCase, Name, Table, Words, explained
from superagent.config.fields import gettext_noop as _

VISUAL_RULE = "visual"  # work under it needs screens


class Mode(StrEnum):
    OFF = "off"
    OBSERVE = "observe"
    AUTO = "auto"


class Rule(Table):
    id: Name = Field(title=_("ID"))
    name: str = Field(min_length=1, title=_("Name"))
    instruction: str = Field(min_length=1, title=_("When it applies"), json_schema_extra=MULTILINE)
    enabled: bool = Field(default=True, title=_("Switched on"))


DEFAULT_RULES = (
    Rule(
        id="copy",
        name="Copy fixes",
        instruction="Someone asks to reword the product or its documentation, and states the new wording.",
    ),
    Rule(
        id=VISUAL_RULE,
        name="Visual fixes",
        instruction=(
            "Someone asks to fix how something looks, and the right look is either stated or already the standard "
            "elsewhere in the project."
        ),
    ),
)


Unaddressed = Annotated[Literal["inferred", "ignore"], AnyCase]


class AdmissionRow(Table):
    """What happens, in one receiving scope, to messages other than a listed person's addressed ones."""

    listed_unaddressed: Unaddressed = Field(default="inferred", title=_("Listed, not addressing the agent"))
    unlisted_addressed: Annotated[Literal["explicit", "inferred", "ignore"], AnyCase] = Field(
        default="ignore", title=_("Unlisted, addressing the agent")
    )
    unlisted_unaddressed: Unaddressed = Field(default="ignore", title=_("Unlisted, not addressing the agent"))


def handle(name: str) -> str:
    """Returns the name in the one spelling in which names are listed and compared."""
    return name.removeprefix("@").lower()


Handles = Annotated[tuple[str, ...], Words, AfterValidator(lambda names: tuple(sorted({*map(handle, names)} - {""})))]


class SourcePolicy(Table):
    allowed: Handles = Field(
        default=(),
        title=_("Allowed people"),
        description=_("They may start work. GitHub logins or Feishu IDs, separated by commas, spaces or new lines."),
    )
    sync: str = Field(
        default="",
        title=_("Also allow a group"),
        description=_("On GitHub, writers or team:ORG/SLUG. On Feishu, chat:ID."),
    )
    synced: dict[str, str] = Field(default={}, json_schema_extra=COMPUTED)  # the group at the last sync: names by id
    bots: Handles = Field(
        default=(), title=_("Bots"), description=_("Their messages may be judged by the rules, but are never requests.")
    )
    mode: Annotated[Mode | None, AnyCase] = Field(
        default=None, title=_("Mode for this Source"), description=_("If not set, the Policy's mode.")
    )
    unlisted_followups: Annotated[Literal["deliver", "withhold"] | None, AnyCase] = Field(
        default=None,
        title=_("Follow-ups from unlisted senders"),
        description=_("Whether the worker reads them. If not set, they are withheld in a public repository."),
    )
    admission: dict[str, AdmissionRow] = Field(
        default={},
        title=_("Admission table"),
        description=_(
            "A listed person who addresses the agent always makes a request. For other messages, explicit is a "
            "request too, and inferred leaves it to the rules. Messages that do not address the agent count only "
            "where the Source receives everything."
        ),
    )

    def row(self, scope: str) -> AdmissionRow:
        return self.admission.get(scope, AdmissionRow())

    def withholds(self, *, private: bool) -> bool:
        return self.unlisted_followups == "withhold" if self.unlisted_followups else not private


class Policy(Table):
    mode: Annotated[Mode, AnyCase] = Field(
        default=Mode.OBSERVE,
        title=_("Mode"),
        description=_("What becomes of work that nobody asked the agent for. Requests are served in every mode."),
        json_schema_extra=explained(
            off=_("Only requests count."),
            observe=_("Records what it would accept, and starts nothing."),
            auto=_("Starts work that matches a rule."),
        ),
    )
    rules: tuple[Rule, ...] = Field(
        default=DEFAULT_RULES,
        title=_("Rules"),
        description=_("The kinds of work that may start unasked. Keep each narrow."),
    )
    sources: dict[str, SourcePolicy] = {}

    @field_validator("rules")
    @classmethod
    def _ids_differ(cls, rules: tuple[Rule, ...]) -> tuple[Rule, ...]:
        ids = [rule.id for rule in rules]
        if repeated := [name for name in ids if ids.count(name) > 1]:
            raise ValueError(gettext("two rules have the id {id}").format(id=repr(repeated[0])))
        return rules

    @property
    def enabled_rules(self) -> tuple[Rule, ...]:
        return tuple(rule for rule in self.rules if rule.enabled)

    def of(self, source: str) -> SourcePolicy:
        """Returns the Source's part of the Policy. A Source without a table allows nobody."""
        return self.sources.get(source, SourcePolicy())

    def with_synced(self, source: str, people: dict[str, str]) -> Self:
        lists = self.of(source).model_copy(update={"synced": people})
        return self.model_copy(update={"sources": self.sources | {source: lists}})

    def mode_of(self, source: str) -> Mode:
        return self.of(source).mode or self.mode
