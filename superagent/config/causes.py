"""Why something happened, stored as codes with parameters and worded only when it is shown."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from functools import cache
from importlib import import_module
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.utils.translation import gettext
from pydantic_core import core_schema

# A code with its parameters, like {"code": "stopped_by", "by": "alice"}, or words that are kept as they came.
Clause = dict[str, str] | str
NEW_LINE = "\n"


class Code(Enum):
    """The base of the lists of codes, whose modules the settings name. Each member's value is its English sentence.

    A member's name is stored, so it must never change, and no two lists may share one.
    """

    @property
    def stored(self) -> str:
        """The code as a clause holds it."""
        return self.name.lower()

    def __call__(self, **parameters: object) -> "Cause":
        return Cause({"code": self.stored} | {name: str(value) for name, value in parameters.items()})


class Cause(str):
    """One or more clauses. As a string it is their English, which logs, commands, the API and models get.

    Code asks it with `has` and never reads its words. Any string operation on it gives plain text.
    """

    clauses: list[Clause]

    def __new__(cls, *parts: object) -> Self:
        """Join Causes, plain words, stored clauses, and exceptions that were raised with any of those."""
        clauses = list(_clauses_in(parts))
        cause = super().__new__(cls, _words(clauses, str))
        cause.clauses = clauses
        return cause

    @classmethod
    def of_lines(cls, lines: Iterable[str]) -> Self:
        return cls(*[part for line in lines for part in (NEW_LINE, line)][1:])

    def has(self, code: Code) -> bool:
        return self.parameters_of(code) is not None

    def parameters_of(self, code: Code) -> dict[str, str] | None:
        coded = (each for each in self.clauses if isinstance(each, dict))
        return next((each for each in coded if each["code"] == code.stored), None)

    def includes(self, other: str) -> bool:
        """Whether this Cause has all of the other's clauses. Plain words have no code, so they are compared as text."""
        return all(each in (self.clauses if isinstance(each, dict) else self) for each in Cause(other).clauses)

    def cleaned(self, clean: Callable[[str], str]) -> "Cause":
        """Put every parameter and all plain words through a function, such as `redact`."""

        def within(clause: dict[str, str]) -> Clause:
            return {name: value if name == "code" else clean(value) for name, value in clause.items()}

        return Cause([within(each) if isinstance(each, dict) else clean(each) for each in self.clauses])

    def worded(self) -> str:
        """Returns the Cause's sentences in the active language."""
        return _words(self.clauses, gettext)

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        stored = core_schema.plain_serializer_function_ser_schema(lambda value: cls(value).clauses)
        return core_schema.no_info_plain_validator_function(cls, serialization=stored)


class CauseField(models.JSONField):
    """Stores a Cause's clauses. It takes plain text too, and is empty by default."""

    _pyi_private_set_type: str  # how django-stubs learns a field's types
    _pyi_private_get_type: Cause

    def __init__(self, **options: Any) -> None:
        options.update(default=Cause, blank=True)
        super().__init__(**options)

    def from_db_value(self, *arguments: Any) -> Cause:
        return Cause(super().from_db_value(*arguments))

    def get_prep_value(self, value: object) -> list[Clause]:
        return Cause(value).clauses


def _clauses_in(part: object) -> Iterator[Clause]:
    match part:
        case Cause():
            yield from part.clauses
        case list() | tuple():
            for each in part:
                yield from _clauses_in(each)
        case BaseException(args=[Cause() as cause]):
            yield from cause.clauses
        case dict():
            yield part
        case _ if part is not None and str(part):
            yield str(part)


def _words(clauses: list[Clause], translate: Callable[[str], str]) -> str:
    text = ""
    for clause in clauses:
        if text and clause not in (NEW_LINE, ".") and not text.endswith((NEW_LINE, "。", "：")):
            text += " "
        if isinstance(clause, str):
            text += clause
        else:  # a code that is unknown, as of a Source kind that was removed, is shown as it is
            text += translate(all_sentences().get(clause["code"], "{code}")).format_map(defaultdict(str, clause))
    return text


@cache
def all_sentences() -> dict[str, str]:
    """Returns the English sentence of each code."""
    for module in settings.CAUSE_MODULES:
        import_module(module)
    return {code.stored: code.value for codes in Code.__subclasses__() for code in codes}
