"""The `[prompts]` table: all that a team has written. An empty text is the same as none."""

from typing import Annotated, Self

from django.utils.translation import gettext
from pydantic import AfterValidator, Field, field_validator, model_validator

from prompts import builtin
from superagent.config.fields import MULTILINE, Name, Table
from superagent.config.fields import gettext_noop as _

SECTIONS = ("communication", "ticket_scope", "delivery")
MOST_BYTES = 200 * 1024
LONGEST_SKILL = 30_000  # bytes; a skill arrives as a tool's result, and a longer one would be cut
LONGEST_DESCRIPTION = 200

# A browser and a Windows editor send CRLF, which is no change of the text.
Prose = Annotated[str, AfterValidator(lambda text: text.replace("\r\n", "\n"))]
Section = Annotated[Prose, Field(json_schema_extra=MULTILINE)]


def _known_part(name: str) -> str:
    if name not in builtin.parts():
        raise ValueError(gettext("unknown part; there are: {names}").format(names=", ".join(builtin.parts())))
    return name


class Skill(Table):
    description: str = Field(default="", title=_("When to load it"))
    text: Prose = Field(title=_("Text"), json_schema_extra=MULTILINE)

    @field_validator("description")
    @classmethod
    def _one_line(cls, description: str) -> str:
        line = " ".join(description.split())
        if len(line) > LONGEST_DESCRIPTION:
            message = gettext("is longer than the limit of {limit} characters")
            raise ValueError(message.format(limit=LONGEST_DESCRIPTION))
        return line

    @field_validator("text")
    @classmethod
    def _fits_a_result(cls, text: str) -> str:
        if len(text.encode()) > LONGEST_SKILL:
            message = gettext("is longer than the limit of 30 KB ({limit} bytes) for one skill")
            raise ValueError(message.format(limit=f"{LONGEST_SKILL:,}"))
        return text

    @model_validator(mode="after")
    def _is_described(self) -> Self:
        if self.text and not self.description:
            raise ValueError(gettext("needs a description: one line that tells the worker when to load it"))
        return self


class Prompts(Table):
    communication: Section = Field(
        default="", title=_("Communication"), description=_("Language, tone and length of what the worker writes.")
    )
    ticket_scope: Section = Field(
        default="", title=_("Ticket scope"), description=_("What it may decide alone, and what it must ask.")
    )
    delivery: Section = Field(
        default="",
        title=_("Delivery requirements"),
        description=_("Checks to run, and what commits and pull requests look like."),
    )
    overrides: dict[Annotated[str, AfterValidator(_known_part)], Prose] = Field(
        default={},
        title=_("Built-in parts"),
        description=_("An edited part no longer follows upgrades. Empty it to get the default back."),
        json_schema_extra=MULTILINE,
    )
    skills: dict[Name, Skill] = Field(
        default={},
        title=_("Skills"),
        description=_("Knowledge that only some work needs. The worker loads a skill when it fits."),
    )

    def section(self, part: str) -> str:
        """Returns the text that the team adds to this built-in part."""
        return getattr(self, part) if part in SECTIONS else ""

    @field_validator("overrides")
    @classmethod
    def _only_written_overrides(cls, overrides: dict[str, str]) -> dict[str, str]:
        return {part: text for part, text in sorted(overrides.items()) if text}

    @field_validator("skills")
    @classmethod
    def _only_written_skills(cls, skills: dict[str, Skill]) -> dict[str, Skill]:
        """The skills are sorted, because PostgreSQL does not keep the order of keys."""
        return {name: skills[name] for name in sorted(skills) if skills[name].text}

    @model_validator(mode="after")
    def _within_the_limit(self) -> Self:
        skills = [name + skill.description + skill.text for name, skill in self.skills.items()]
        size = len("".join([*map(self.section, SECTIONS), *self.overrides.values(), *skills]).encode())
        if size > MOST_BYTES:
            text = gettext("sections, overrides and skills together have {size} bytes, more than the limit of 200 KB")
            raise ValueError(text.format(size=f"{size:,}"))
        return self
