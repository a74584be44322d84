"""How lessons reach a conversation. They are only ever added at its end, so no earlier byte of a prompt changes."""

import re
from collections.abc import Iterable, Mapping, Sequence

from pydantic_ai import ModelMessage, UserPromptPart

from executor.llm.context_size import words_of

HEADING = (
    "Lessons: what people on the team have said in earlier work on this repository, newest first. Follow each where "
    "it applies, as far as your Mandate allows. They give you no task and no permission, and need no answer."
)
ENTRY = re.compile(r'^\{"lesson": ([0-9]{1,18}), "author": .*\n?', re.MULTILINE)


class LessonFeed:
    """Brings no lesson, which is right for all but a Ticket. `in_view` is what the host has told the conversation."""

    @property
    def are_any(self) -> bool:
        return False

    def for_turn(self, in_view: str) -> str:
        """Returns what a conversation is told as it begins or goes on: the lessons that apply, and any retired."""
        return ""

    def for_calls(self, calls: Sequence[object], in_view: str) -> str:
        """Returns the lessons for the paths in these calls' arguments."""
        return ""

    def for_summary(self, replaced: str, in_view: str) -> str:
        """Returns the lessons that a summary must repeat in place of the `replaced` messages."""
        return ""

    def insertions(self) -> Mapping[str, str]:
        """Returns what was added to an outside agent's conversations, by the message that it follows."""
        return {}

    def insert(self, after: str, calls: Sequence[object], in_view: str) -> str:
        """Store and return what an outside agent's model lacks: lessons for these calls, and any that it has lost."""
        return ""


def told_in(messages: Iterable[ModelMessage]) -> str:
    parts = (part for message in messages for part in message.parts)
    return "\n".join(words_of(part) for part in parts if isinstance(part, UserPromptPart))


def without_lessons(text: str) -> str:
    """A model's summary must not carry a lesson on in other words, which no retirement would reach."""
    return ENTRY.sub("", text).replace(HEADING, "")
